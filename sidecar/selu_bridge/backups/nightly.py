"""Makes the backup each night, tries a failed one again, and records how it went."""

import datetime as dt
import logging
import threading
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress

from pydantic import BaseModel, Field

from selu_bridge.backups.index import Gap, Index
from selu_bridge.backups.schedule import INCOMPLETE, Schedule
from selu_bridge.backups.writer import Writer
from selu_bridge.core.errors import BridgeError
from selu_bridge.core.files import is_disk_full, read_model, stamp, write_privately
from selu_bridge.local import api_client
from selu_bridge.operations.reports import TenantBackups
from selu_bridge.pool import volume_owners
from selu_bridge.state.folder import State
from selu_bridge.state.tenants import DEFAULT

log = logging.getLogger(__name__)
# It would log each request of a backup.
logging.getLogger("httpx").setLevel(logging.WARNING)

RETRY_SECONDS = 1800
_POLL_SECONDS = 1
_MAX_CAUSES = 3


class _Record(BaseModel):
    """backups.json, which the replicas of a sidecar share."""

    # The night that was last tried, or that needed no backup.
    night: dt.date | None = None
    # Set while that night's backup is not complete.
    retry_at: int | None = None
    tenants: dict[str, TenantBackups] = Field(default_factory=dict)


class _StoppedError(Exception):
    """The sidecar is stopping, so the backup is left to its next start."""


class NightlyBackups:
    """Runs in a thread of its own, and gives `publish` each tenant's report when it changes."""

    def __init__(
        self, state: State, schedule: Schedule, publish: Callable[[dict[str, TenantBackups]], None]
    ) -> None:
        self._state = state
        self._schedule = schedule
        self._publish = publish
        self._file = state.folder / "backups.json"
        self._stamp: object = None
        # Kept in memory too, as the file cannot be written on a full disk.
        self._record = _Record()
        self._has_tried = False
        self._stopping = threading.Event()
        self._read()
        if self._record.night is None and not volume_owners.read_all(state.folder):
            self._save(_Record(night=schedule.last_night(time.time())))
        publish(self._record.tenants)

    @asynccontextmanager
    async def running(self, inside: AbstractAsyncContextManager[None]) -> AsyncIterator[None]:
        """Enters `inside` first and leaves it last, since it may be what makes the API work."""
        async with inside:
            threading.Thread(target=self._follow_clock, name="backups", daemon=True).start()
            try:
                yield
            finally:
                self._stopping.set()

    def _follow_clock(self) -> None:
        while not self._stopping.wait(_POLL_SECONDS):
            # A state folder that cannot be read is reported by the sidecar's other polls.
            with suppress(OSError, _StoppedError):
                self.run_if_due(time.time())

    def run_if_due(self, now: float) -> None:
        """Of several replicas, the one that gets the lock makes the backup."""
        if self._is_due(now):
            with suppress(BlockingIOError), self._state.locked("backups", wait=False):
                if self._is_due(now):
                    self._has_tried = True
                    self._run(self._schedule.last_night(now), int(now))

    def _is_due(self, now: float) -> bool:
        self._read()
        night, retry_at = self._record.night, self._record.retry_at
        if night != self._schedule.last_night(now):
            return True
        # A restart tries again at once, since it is how a wrong flag is mended.
        return retry_at is not None and (now >= retry_at or not self._has_tried)

    def _run(self, night: dt.date, now: int) -> None:
        reports, tenants = dict(self._record.tenants), [DEFAULT, *self._record.tenants]
        # Those who have this night's backup learn nothing of the tries that others need.
        is_retry = night == self._record.night
        done = {name for name, report in reports.items() if is_retry and not report.failure}
        try:
            tenants = api_client.tenant_names(self._state)
            index = self._back_up(night)
            failures, saved_at = index.failures, index.created_at
        except Exception as error:
            self._raise_if_stopping()
            is_foreseen = isinstance(error, BridgeError | OSError)
            log.error("The nightly backup broke off: %s", error, exc_info=not is_foreseen)
            failures, saved_at = [Gap(tenant=n, cause=self._cause(error)) for n in tenants], None
        for name in set(tenants) - done:
            last_at = reports.get(name, TenantBackups()).last_at
            if gaps := [gap for gap in failures if gap.tenant == name]:
                causes = " ".join(gap.cause for gap in gaps)
                log.error("The backup of the tenant %s failed. %s", name, causes)
                reports[name] = TenantBackups(
                    last_at=last_at,
                    failed_at=now,
                    failure=_text(gaps),
                    failed_sites=_by_site(gaps),
                    others_at=saved_at,
                )
            else:
                reports[name] = TenantBackups(last_at=saved_at)
        retry_at = now + RETRY_SECONDS if failures else None
        self._save(
            _Record(night=night, retry_at=retry_at, tenants={n: reports[n] for n in tenants})
        )

    def _back_up(self, night: dt.date) -> Index:
        self._schedule.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder = self._schedule.folder(night)
        # It is there already if the sidecar was restored from it.
        if index := Index.of(folder):
            return index
        draft = folder.with_name(folder.name + INCOMPLETE)
        writer = Writer(self._state, draft)
        try:
            for _ in writer.write(self._schedule.newest_before(night)):
                self._raise_if_stopping()
            self._raise_if_stopping()
            if not writer.index.failures:
                draft.rename(folder)
                log.info("The nightly backup is in %s", folder)
        finally:
            try:
                self._schedule.prune(night)
            except OSError as error:
                log.warning("Could not delete an old backup: %s", error)
        return writer.index

    def _raise_if_stopping(self) -> None:
        if self._stopping.is_set():
            raise _StoppedError

    def _cause(self, error: Exception) -> str:
        """Every tenant is shown this, so it leaves out the error's own text, which may name one."""
        if not isinstance(error, OSError):
            return "The backup broke off. The sidecar's operator finds the cause in its log."
        remedy = (
            "make room there, or lower --keep-backups"
            if is_disk_full(error)
            else "let the sidecar's user read its state folder and write there"
        )
        return (
            f"The backup could not be written to {self._schedule.root}: {error.strerror}. "
            f"The sidecar's operator can {remedy}, or name another folder with serve --backups."
        )

    def _read(self) -> None:
        """Follows the file, which another replica may have written. A damaged one is ignored."""
        if (current := stamp(self._file)) != self._stamp:
            self._stamp = current
            with suppress(BridgeError):
                self._record = read_model(_Record, self._file, "") or _Record()
            self._publish(self._record.tenants)

    def _save(self, record: _Record) -> None:
        self._record = record
        try:
            write_privately(self._file, record.model_dump_json(indent=2))
        except OSError as error:
            log.warning("Could not record how the backup went: %s", error)
        self._publish(record.tenants)


def _by_site(gaps: list[Gap]) -> dict[str, str]:
    """Empty if a failure concerns all sites."""
    sites = {gap.site: _text([own for own in gaps if own.site == gap.site]) for gap in gaps}
    return {} if None in sites else {site: text for site, text in sites.items() if site}


def _text(gaps: list[Gap]) -> str:
    causes = [gap.cause for gap in gaps]
    more = [f"{len(causes) - _MAX_CAUSES} more failed."] if len(causes) > _MAX_CAUSES else []
    retry = f"Once that is mended, it is made up within {RETRY_SECONDS // 60} minutes."
    return " ".join([*causes[:_MAX_CAUSES], *more, retry])
