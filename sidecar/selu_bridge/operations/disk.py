"""Notices when the state folder's disk is full, and when it has room again."""

import asyncio
import logging
import os
import tempfile
from pathlib import Path

from selu_bridge.core.files import is_disk_full
from selu_bridge.operations.reports import Problem

log = logging.getLogger(__name__)

# More than the journal needs for one call.
_PROBE_BYTES = 64 * 1024
_WAIT_SECONDS = 1
_FULL = Problem(
    code="storage_full",
    message="The disk of the sidecar's state folder is full. Writing calls and new files are "
    "refused until its operator makes room.",
)


class DiskCheck:
    """Tries a small write, which unlike the free space also shows a quota or a lack of inodes."""

    def __init__(self, folder: Path) -> None:
        self.is_full = False
        self._folder = folder
        self._probe: asyncio.Task[None] | None = None

    @property
    def problems(self) -> list[Problem]:
        return [_FULL] if self.is_full else []

    async def refresh(self) -> None:
        """Waits only briefly, and runs one probe at a time, since a disk can hang."""
        if self._probe is None or self._probe.done():
            self._probe = asyncio.create_task(self._run_probe())
        await asyncio.wait([self._probe], timeout=_WAIT_SECONDS)

    async def _run_probe(self) -> None:
        is_full = await asyncio.to_thread(self._write_fails)
        if is_full and not self.is_full:
            log.error("%s", _FULL.message)
        elif self.is_full and not is_full:
            log.info("The disk of the state folder has room again.")
        self.is_full = is_full

    def _write_fails(self) -> bool:
        try:
            with tempfile.TemporaryFile(dir=self._folder) as file:
                file.write(os.urandom(_PROBE_BYTES))
        except OSError as error:
            return is_disk_full(error)
        return False
