"""Certificate files in the encodings that editors save."""

import ssl

import pytest

from selu_bridge.core.errors import BridgeError
from selu_bridge.state import tls
from selu_bridge.state.folder import State
from selu_bridge.state.serving import ListenInfo


def test_a_certificate_saved_on_windows_is_the_same_certificate(tmp_path):
    clean, saved = tls.own_certificate(State(tmp_path / "state")), tmp_path / "saved.pem"
    certificate = clean.read_text().partition("-----BEGIN PRIVATE")[0]
    text = clean.read_bytes().replace(b"\n", b"\r\n")
    saved.write_bytes(b"\xef\xbb\xbffriendlyName: Gr\xfcn\r\n" + text)

    assert tls.pin(saved) == tls.pin(clean)
    assert tls.first_certificate(saved) == ssl.PEM_cert_to_DER_cert(certificate)
    # Neither end may raise.
    ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(saved)
    ListenInfo(certificate=saved).client("a token").close()
    saved.write_text(text.decode(), "utf-16")
    with pytest.raises(BridgeError, match="Save it as ASCII or UTF-8"):
        tls.pin(saved)
