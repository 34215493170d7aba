"""The sidecar's self-signed certificate, and the pin by which sites trust its key."""

import base64
import datetime as dt
import hashlib
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from selu_bridge.core.errors import BridgeError
from selu_bridge.core.files import write_privately
from selu_bridge.state.folder import State

_PEM = serialization.Encoding.PEM


def own_file(state: State) -> Path:
    """Returns the path of the PEM file that holds the certificate and its key."""
    return state.folder / "tls.pem"


def own_certificate(state: State) -> Path:
    """Returns the same path, after creating the certificate if there is none."""
    file = own_file(state)
    if not file.exists():
        key, now = ec.generate_private_key(ec.SECP256R1()), dt.datetime.now(dt.UTC)
        name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "Selu Bridge sidecar")])
        lifetime = (now - dt.timedelta(days=1), now + dt.timedelta(days=36500))
        builder = x509.CertificateBuilder(
            name, name, key.public_key(), x509.random_serial_number(), *lifetime
        )
        secret = key.private_bytes(
            _PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        certificate = builder.sign(key, hashes.SHA256()).public_bytes(_PEM)
        write_privately(file, (certificate + secret).decode())
    return file


def first_certificate(file: Path) -> bytes:
    """Returns a PEM file's first certificate as DER, ignoring any BOM, notes, chain and key."""
    return _read(file).public_bytes(serialization.Encoding.DER)


def _read(file: Path) -> x509.Certificate:
    try:
        return x509.load_pem_x509_certificate(file.read_bytes())
    except ValueError:
        raise BridgeError(f"{file} holds no PEM certificate. Save it as ASCII or UTF-8.") from None


def pin(certificate: Path) -> str:
    """Returns the SHA-256 of the public key in base64, the form that cURL pins."""
    key = _read(certificate).public_key()
    der = key.public_bytes(
        serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo
    )
    return base64.b64encode(hashlib.sha256(der).digest()).decode()
