"""Keeps recent container logs and refused hosts in memory, for wp-admin to show."""

import time
from collections import deque
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from pydantic import BaseModel, Field

from selu_bridge.core.shares import Person
from selu_bridge.runtimes.launch import Owner

KEEP_LOGS = 3
KEEP_HOSTS = 20
# The limit is per tenant, so that no tenant can push out another's history.
KEEP_HISTORIES = 200


class LogReport(BaseModel):
    """The end of one container's output."""

    user: str | None
    started_at: int
    ended_at: int | None = None
    failure: str | None = Field(None, description='Such as "exited with status 1".')
    text: str | None = Field(description="Credentials are masked. Null if it cannot be shown.")


class RefusedHost(BaseModel):
    """A host that a capability tried to reach, and was not allowed to."""

    host: str = Field(description="host:port, or a host that was only looked up.")
    private: bool = Field(description="It is allowed by name, but leads to a private address.")
    calls: int
    last_at: int


@dataclass
class _SiteHistory:
    logs: deque[LogReport] = field(default_factory=lambda: deque(maxlen=KEEP_LOGS))
    # A separate list, so that ordinary stops do not push out the log of a crash.
    failed_logs: deque[LogReport] = field(default_factory=lambda: deque(maxlen=KEEP_LOGS))
    hosts: dict[str, RefusedHost] = field(default_factory=dict)


class History:
    """A bounded history for each site and capability."""

    def __init__(self) -> None:
        self._tenants: dict[str, dict[Owner, _SiteHistory]] = {}

    def add_log(self, owner: Owner, log: LogReport) -> None:
        if log.failure:
            self._touch(owner).failed_logs.append(log)
        elif log.text:
            self._touch(owner).logs.append(log)

    def add_refusals(self, owner: Owner, refused: Iterable[str], private: Collection[str]) -> None:
        for host in refused:
            hosts = self._touch(owner).hosts
            calls = hosts.pop(host).calls + 1 if host in hosts else 1
            hosts[host] = RefusedHost(
                host=host, private=host in private, calls=calls, last_at=int(time.time())
            )
            if len(hosts) > KEEP_HOSTS:
                del hosts[next(iter(hosts))]

    def erase(self, person: Person) -> None:
        """Drops the logs of a user's own containers."""
        for owner, history in self._tenants.get(person.tenant, {}).items():
            for logs in (history.logs, history.failed_logs) if owner.site == person.site else ():
                for log in [log for log in logs if log.user == person.user]:
                    logs.remove(log)

    def logs(self, owner: Owner) -> list[LogReport]:
        history = self._get(owner)
        every = [*reversed(history.logs), *reversed(history.failed_logs)]
        return sorted(every, key=lambda log: log.ended_at or 0, reverse=True)

    def refused_hosts(self, owner: Owner) -> list[RefusedHost]:
        return list(reversed(self._get(owner).hosts.values()))

    def _get(self, owner: Owner) -> _SiteHistory:
        return self._tenants.get(owner.tenant, {}).get(owner.whole_site) or _SiteHistory()

    def _touch(self, owner: Owner) -> _SiteHistory:
        """The site's history, now marked as the most recently used."""
        histories = self._tenants.setdefault(owner.tenant, {})
        history = histories[owner.whole_site] = histories.pop(owner.whole_site, _SiteHistory())
        if len(histories) > KEEP_HISTORIES:
            del histories[next(iter(histories))]
        return history
