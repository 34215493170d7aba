"""Starts child processes that end when this process does."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO

# Runs the command beside a watcher that reads a pipe from this process. When this process ends,
# even by SIGKILL, the pipe closes and the watcher kills the command's process group.
_WATCHER_SCRIPT = (
    "exec 3<&0 </dev/null; "
    "(trap '' TERM INT; read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & "
    'exec "$@" 3<&-'
)


class Child:
    """A command that runs in a process group of its own."""

    def __init__(
        self,
        command: Sequence[str | Path],
        output: IO[bytes] | int,
        environment: Mapping[str, str],
        folder: Path | None = None,
    ) -> None:
        self.process = subprocess.Popen(
            ["/bin/sh", "-c", _WATCHER_SCRIPT, "sh", *command],
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=subprocess.STDOUT,
            env=environment,
            cwd=folder,
            start_new_session=True,
        )

    def stop(self, grace_seconds: float) -> None:
        """Sends SIGTERM, and kills the whole group once the command ends or the time is up."""
        if self.process.stdin is None or self.process.stdin.closed:
            return
        self.process.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(grace_seconds)
        # The watcher keeps the group alive, so its id cannot have been reused.
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self.process.stdin.close()
