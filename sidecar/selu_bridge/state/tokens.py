"""Makes and hashes the bearer tokens of the sidecar's API."""

import hashlib
import os
import secrets


def given_token() -> str:
    return os.environ.get("SELU_BRIDGE_TOKEN", "").strip()


def new_token() -> str:
    return secrets.token_urlsafe(32)


def token_digest(token: str | bytes) -> str:
    return hashlib.sha256(os.fsencode(token)).hexdigest()
