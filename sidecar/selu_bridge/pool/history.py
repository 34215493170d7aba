"""Keeps recent container logs and refused hosts in memory, for wp-admin to show."""

import time
from collections import deque
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from pydantic import BaseModel, Field

from selu_bridge.core.shares import Person
from selu_bridge.runtimes.launch import Owner

KEEP_LOGS = 3
KEEP_CALL_LOGS = 20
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
    was_ready: bool = Field(True, exclude=True)


class CallLog(BaseModel):
    """What a container printed during a call that broke."""

    text: str | None = Field(description="Credentials are masked. Null if it cannot be shown.")
    overlapped: bool = Field(description="Other calls ran meanwhile, so lines may be theirs.")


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
    # By call id, each with the users whose lines it may hold.
    call_logs: dict[str, tuple[CallLog, Collection[str]]] = field(default_factory=dict)


class History:
    """A bounded history for each site and capability."""

    def __init__(self) -> None:
        self._tenants: dict[str, dict[Owner, _SiteHistory]] = {}

    def add_log(self, owner: Owner, log: LogReport) -> None:
        if log.failure:
            self._touch(owner).failed_logs.append(log)
        elif log.text:
            self._touch(owner).logs.append(log)

    def add_call_log(
        self, owner: Owner, call_id: str, log: CallLog, users: Collection[str]
    ) -> None:
        logs = self._touch(owner).call_logs
        logs[call_id] = (log, users)
        if len(logs) > KEEP_CALL_LOGS:
            del logs[next(iter(logs))]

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
        """Drops the logs of a user's own containers, and of calls that may hold their lines."""
        for owner, history in self._tenants.get(person.tenant, {}).items():
            if owner.site != person.site:
                continue
            for logs in (history.logs, history.failed_logs):
                for log in [log for log in logs if log.user == person.user]:
                    logs.remove(log)
            for call_id, (_, users) in list(history.call_logs.items()):
                if person.user in users:
                    del history.call_logs[call_id]

    def call_log(self, owner: Owner, call_id: str) -> CallLog | None:
        log, _ = self._get(owner).call_logs.get(call_id, (None, ()))
        return log

    def failed_start(self, owner: Owner, moment: float) -> LogReport | None:
        """The log of the owner's latest container that has failed to start since then."""
        logs = reversed(self._get(owner).failed_logs)
        own = (log for log in logs if log.user == owner.user and not log.was_ready)
        return next((log for log in own if (log.ended_at or 0) >= int(moment)), None)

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
