"""Decides which hosts a container may reach."""

from dataclasses import dataclass

from selu_bridge.egress.hosts import HostRule

# SSH, HTTP, and mail with and without TLS. A capability is unlikely to listen on these itself.
COMMON_PORTS = frozenset({22, 25, 80, 110, 143, 443, 465, 587, 993, 995})


@dataclass(frozen=True)
class Policy:
    """One container's allow and deny rules. The default allows nothing."""

    allowed: tuple[HostRule, ...] = ()
    allows_any: bool = False
    # A denial overrides every other rule.
    denied: tuple[HostRule, ...] = ()
    # From --private-host: names that may lead to a loopback, private or link-local address.
    private: tuple[HostRule, ...] = ()

    @property
    def allows_something(self) -> bool:
        return self.allows_any or bool(self.allowed)

    def permits(self, host: str, port: int) -> bool:
        return not self.denies(host, port) and (self.allows_any or self._lists(host, port))

    def denies(self, host: str, port: int) -> bool:
        return any(rule.matches(host, port) for rule in self.denied)

    def permits_private_address(self, host: str, port: int) -> bool:
        """True only for a host that is both listed and private. `allows_any` is not enough."""
        return self._lists(host, port) and any(rule.matches(host, port) for rule in self.private)

    def denies_name(self, host: str) -> bool:
        """Whether the host is denied on every port."""
        return any(rule.covers(host) and rule.port is None for rule in self.denied)

    def relayed_ports(self, host: str) -> set[int]:
        """Returns the ports on which the relay listens for a name: none, unless it is listed.

        The common ports are always included, so that a refusal on one of them is reported.
        """
        listed = {rule.port for rule in self.allowed if rule.covers(host)}
        if self.denies_name(host) or all(port and self.denies(host, port) for port in listed):
            return set()
        named = listed | {rule.port for rule in self.private if rule.covers(host)}
        return {port for port in named | COMMON_PORTS if port}

    def _lists(self, host: str, port: int) -> bool:
        return any(rule.matches(host, port) for rule in self.allowed)
