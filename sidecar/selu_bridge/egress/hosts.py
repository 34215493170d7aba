"""Parses and matches host rules in Selu's syntax: `host`, `host:port` and `*.domain[:port]`."""

import contextlib
import re
import socket
from dataclasses import dataclass
from ipaddress import IPv6Address, ip_address
from typing import Self

_RULE = re.compile(r"(\*\.)?(\[[0-9a-f:.]+\]|[^\s:/*@\[\]?#\\]+)(?::([0-9]{1,5}))?", re.IGNORECASE)
_NAME = re.compile(r"[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*")


def canonical_host(host: str) -> str:
    """Normalizes a name or address, so that a rule cannot be evaded by another spelling."""
    if ":" in host and "%" not in host:
        address = IPv6Address(host.removeprefix("[").removesuffix("]"))
        return str(address.ipv4_mapped or address)
    name = host.encode("idna").decode().lower().removesuffix(".")
    if len(name) > 253 or not _NAME.fullmatch(name):
        raise ValueError(f"{host!r} is not a host name")
    # Resolvers read 127.1, 0x7f000001 and 2130706433 as addresses.
    with contextlib.suppress(OSError):
        return socket.inet_ntoa(socket.inet_aton(name))
    return name


def is_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True


@dataclass(frozen=True)
class HostRule:
    """A host or wildcard domain, with an optional port, as used in allow and deny lists."""

    host: str
    # None for every port.
    port: int | None = None
    # A wildcard matches subdomains at any depth, but not the domain itself.
    is_wildcard: bool = False

    @classmethod
    def parse(cls, text: str) -> Self:
        found = _RULE.fullmatch(text.strip())
        try:
            if not found or (found[3] and not 0 < int(found[3]) < 65536):
                raise ValueError
            host = canonical_host(found[2])
            if found[1] and is_address(host):
                raise ValueError
        except ValueError:
            raise ValueError(
                f"{text!r} is not a host rule. Write host, host:port or *.domain, with no scheme "
                "or path"
            ) from None
        return cls(host, int(found[3]) if found[3] else None, bool(found[1]))

    def covers(self, host: str) -> bool:
        """Whether the rule names this canonical host, on whichever port."""
        return host.endswith(f".{self.host}") if self.is_wildcard else host == self.host

    def matches(self, host: str, port: int) -> bool:
        return self.covers(host) and self.port in (None, port)

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{'*.' if self.is_wildcard else ''}{host}{f':{self.port}' if self.port else ''}"
