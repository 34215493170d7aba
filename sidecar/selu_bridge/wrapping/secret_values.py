"""Tells a source's secrets from its other values, by their names and shapes."""

import re

from selu_bridge.core import names

# A longer value is not looked into, and counts as a secret.
MAX_PLAIN_CHARACTERS = 1000

_TELLING_WORD = r"key|token|secret|pass(?:word|wd|phrase)?|pwd|auth(?:orization)?|credential"
_OF_A_DATABASE = r"dsn|connection-string|(database|db|postgres\w*|mysql|mongo\w*|redis)-ur[il]"
_TELLING_NAME = re.compile(
    rf"(?!no-)(.*-)?(\w*({_TELLING_WORD})s?|pw|pat|pin|cookie|bearer|{_OF_A_DATABASE})(-.*)?"
)
# Its value chooses or counts something, as with AUTH_TYPE and MAX_TOKENS.
_NAME_OF_A_CHOICE = re.compile(
    r"(.*-)?(type|mode|method|name|model|driver|encoding|format|(max|min|num)-(.*-)?tokens)"
)
_CHOICE = re.compile(r"(?!.*\w{25})[\w./:-]+")
# They give a password or a key, unless a port or a path follows.
_TELLING_FLAGS = ("-p", "-k")
_HAS_LOGIN = re.compile(
    rf"(?i:({_TELLING_WORD})\W?\s*[=:]|\bbearer\s)|://[^/\s]*@|^[\w.-]+[:/][^\s/]+@\S|^-p[A-Z]"
)
_SECRET_SHAPES = (
    # Letters mixed with digits, and a long run of either.
    r"(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{6}|[a-z]{20}|\d{8}",
    # A password's punctuation, an address's query and the prefixes of well-known keys.
    r"[a-z\d][!#$^&*]|\?\w+=|^([spr]k|gh[pousr]|xox[a-z]|glpat)[-_]",
)
_LOOKS_SECRET = re.compile("|".join(_SECRET_SHAPES), re.I)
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
    return bool(_TELLING_NAME.fullmatch(slug)) and not _NAME_OF_A_CHOICE.fullmatch(slug)


def _is_choice(name: str, value: str) -> bool:
    return bool(_NAME_OF_A_CHOICE.fullmatch(names.slug(name[-100:])) and _CHOICE.fullmatch(value))


def may_be_secret(name: str, value: str) -> bool:
    if value.lower() in ("true", "false"):
        return False
    if len(value) > MAX_PLAIN_CHARACTERS or has_secret_name(name) or _HAS_LOGIN.search(value):
        return True
    if value.startswith(("/", "./")) and "=" not in value:
        return False
    if _TO_FILL_IN.search(value) or (name in _TELLING_FLAGS and not value.isdigit()):
        return True
    return bool(_LOOKS_SECRET.search(value)) and not _is_choice(name, value)


def is_plain(name: str, value: str) -> bool:
    """Whether it has one of the few shapes that secrets seldom have."""
    if may_be_secret(name, value):
        return False
    return bool(_PLAIN.fullmatch(value)) or _is_choice(name, value)
