"""Tells a source's secrets from its other values, by their names and shapes."""

import re

from selu_bridge.core import names

# A longer value is not looked into, and counts as a secret.
MAX_PLAIN_CHARACTERS = 1000

_TELLING_WORD = r"key|token|secret|pass(?:word|wd|phrase)?|pwd|auth(?:orization)?|credential"
_TELLING_NAME = re.compile(
    rf"(?!no-)(.*-)?(\w*({_TELLING_WORD})s?|pw|pat|pin|dsn|cookie|bearer)(-.*)?"
)
# These are a number of a model's tokens.
_COUNT = re.compile(r"(.*-)?(max|min|num)-(.*-)?tokens")
_HAS_LOGIN = re.compile(
    rf"(?i:({_TELLING_WORD})\W?\s*[=:]|\bbearer\s)|://[^/\s]*@|^[\w.-]+[:/][^\s/]+@\S|^-p[A-Z]"
)
_LOOKS_RANDOM = re.compile(r"(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{6}|[a-z]{20}|\d{8}|\?\w+=", re.I)
_TO_FILL_IN = re.compile(r"<[^<>]+>|\$\{.+\}|^\$\w+$|\{\w+\}|(?<![a-z])your(?![a-z])", re.I)
_PLAIN_SHAPES = (
    r"\d{1,5}",
    # Words with commas between them, and a time zone.
    r"[a-z]+(, ?[a-z]+)*",
    r"[a-z]+/[a-z_/]+",
    # Such as us-east-1 and gpt-4o.
    r"[a-z]{2,9}(-[a-z]{2,9})?-\d{1,2}[a-z]?",
    # A host, a path and an address.
    r"[a-z\d-]+(\.[a-z\d-]+)+(:\d+)?",
    r"/\S*|https?://\S+",
)
_PLAIN = re.compile("|".join(_PLAIN_SHAPES), re.I)


def has_secret_name(name: str) -> bool:
    slug = names.slug(name[-100:])
    return bool(_TELLING_NAME.fullmatch(slug)) and not _COUNT.fullmatch(slug)


def may_be_secret(name: str, value: str) -> bool:
    if value.lower() in ("true", "false"):
        return False
    if len(value) > MAX_PLAIN_CHARACTERS or has_secret_name(name) or _HAS_LOGIN.search(value):
        return True
    is_path = value.startswith(("/", "./")) and "=" not in value
    return not is_path and bool(_LOOKS_RANDOM.search(value) or _TO_FILL_IN.search(value))


def is_plain(name: str, value: str) -> bool:
    """Whether it has one of the few shapes that secrets seldom have."""
    return not may_be_secret(name, value) and bool(_PLAIN.fullmatch(value))
