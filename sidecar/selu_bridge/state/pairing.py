"""Builds the string that connects a site: the sidecar's address, a token and a TLS pin."""

import base64
import json
from urllib.parse import urlsplit

from selu_bridge.core.errors import BridgeError

PREFIX = "selu1_"


def pairing_string(url: str, token: str, pin: str | None = None) -> str:
    content = {"url": url, "token": token} | ({"pin": pin} if pin else {})
    packed = base64.urlsafe_b64encode(json.dumps(content, separators=(",", ":")).encode())
    return PREFIX + packed.decode().rstrip("=")


def checked_url(url: str) -> str:
    """Returns the address without blanks or a trailing slash. Raises BridgeError if invalid."""
    url = url.strip().rstrip("/")
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or not url.isascii() or any(c in "@?#" or c <= " " for c in url):
        raise BridgeError(f"{url!r} is not an address such as https://tools.example:8790.")
    return url
