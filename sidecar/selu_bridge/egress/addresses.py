"""Resolves host names, and tells public addresses from private ones."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from selu_bridge.egress.hosts import canonical_host

Address = IPv4Address | IPv6Address

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
_ISATAP_MARKS = (b"\x00\x00\x5e\xfe", b"\x02\x00\x5e\xfe")
# Not public, although `is_global` says so in some or all versions of Python.
_SPECIAL = [
    ip_network("168.63.129.16/32"),  # Azure's host agent
    ip_network("192.0.0.0/24"),
    ip_network("192.88.99.0/24"),
    ip_network("224.0.0.0/4"),
    ip_network("2001::/23"),  # holds Teredo
    ip_network("2002::/16"),  # 6to4
    ip_network("3fff::/20"),
]


def resolve(host: str) -> list[Address]:
    """Returns the host's distinct addresses. Blocks, and raises OSError."""
    found = socket.getaddrinfo(host, None, 0, socket.SOCK_STREAM)
    texts = dict.fromkeys(str(entry[4][0]).partition("%")[0] for entry in found)
    return [ip_address(canonical_host(text)) for text in texts]


def is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address):
        embedded = IPv4Address(address.packed[12:])
        if address.ipv4_mapped or address in _NAT64:
            return is_public(embedded)
        if address.packed[8:12] in _ISATAP_MARKS and not is_public(embedded):
            return False
        if address not in _GLOBAL_UNICAST:
            return False
    return address.is_global and not any(address in network for network in _SPECIAL)
