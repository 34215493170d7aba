"""A certificate that the sidecar makes for itself. Sites trust its key, by a pin."""

import base64
import datetime as dt
import hashlib
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from selu_bridge.errors import BridgeError
from selu_bridge.state import State, write_privately

_PEM = serialization.Encoding.PEM


def own_file(state: State) -> Path:
    """The certificate, and then its key."""
    return state.folder / "tls.pem"


def own_certificate(state: State) -> Path:
    file = own_file(state)
    if not file.exists():
        key, now = ec.generate_private_key(ec.SECP256R1()), dt.datetime.now(dt.UTC)
        name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "Selu Bridge sidecar")])
        lifetime = (now - dt.timedelta(days=1), now + dt.timedelta(days=36500))
        draft = x509.CertificateBuilder(
            name, name, key.public_key(), x509.random_serial_number(), *lifetime
        )
        secret = key.private_bytes(
            _PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        certificate = draft.sign(key, hashes.SHA256()).public_bytes(_PEM)
        write_privately(file, (certificate + secret).decode())
    return file


def first_certificate(file: Path) -> bytes:
    """As DER. A PEM file may have a BOM, notes in any encoding, a chain and the key."""
    return _read(file).public_bytes(serialization.Encoding.DER)


def _read(file: Path) -> x509.Certificate:
    try:
        return x509.load_pem_x509_certificate(file.read_bytes())
    except ValueError:
        raise BridgeError(f"{file} holds no PEM certificate. Save it as ASCII or UTF-8.") from None


def pin(certificate: Path) -> str:
    """As cURL takes it: the SHA-256 of the public key, in base64."""
    key = _read(certificate).public_key()
    der = key.public_bytes(
        serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo
    )
    return base64.b64encode(hashlib.sha256(der).digest()).decode()
