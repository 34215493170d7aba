"""Runs a capability as a plain child process. It isolates nothing."""

import asyncio
import os
import re
import shlex
import shutil
import sys
import tarfile
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from ipaddress import IPv4Network
from pathlib import Path

from selu_bridge.core.names import FILES_FOLDER
from selu_bridge.core.ports import free_port
from selu_bridge.core.processes import Child
from selu_bridge.egress.gateway import Gateway
from selu_bridge.egress.policy import Policy
from selu_bridge.manifests.capability import Capability
from selu_bridge.runtimes import disk_usage
from selu_bridge.runtimes.base import RuntimeFault
from selu_bridge.runtimes.conventions import FILES_VARIABLE
from selu_bridge.runtimes.launch import Launch, Volume
from selu_bridge.runtimes.stdio import helper_script
from selu_bridge.runtimes.stdio.streams import Stdio, through_pipes

# An allow-list, so that none of the sidecar's secrets is inherited.
_INHERITED = ("HOME", "LANG", "LC_ALL", "TMPDIR", "TZ", "SSL_CERT_FILE", "SSL_CERT_DIR")
_PATH_IN_FOLDER = re.compile(rf"(?<![\w.-]){FILES_FOLDER}(?![\w.-])")


def search_path() -> str:
    """The PATH for a capability. Our own Python comes first, because it has the kit."""
    return f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}"


class ProcessInstance:
    """The process runtime's `Instance`."""

    host = "127.0.0.1"
    image_id = "process"

    def __init__(self, launch: Launch, volumes: Path, gateway: Gateway) -> None:
        self.gateway = gateway
        self.port = free_port()
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        environment |= launch.environment | gateway.environment
        environment |= {"PATH": search_path(), "PYTHONUNBUFFERED": "1"}
        for volume in launch.volumes:
            (volumes / volume.name).mkdir(parents=True, exist_ok=True)
            environment[volume.variable] = str(volumes / volume.name)
        command = launch.capability.manifest.bridge.command or []
        self._files: tempfile.TemporaryDirectory[str] | None = None
        self.stdio: Stdio | None = None
        if launch.capability.manifest.is_mcp:
            self._files = tempfile.TemporaryDirectory(prefix="selu-", ignore_cleanup_errors=True)
            folder = self._files.name
            # A process has no mounts, so what names the folder is changed to its real path.
            moved = partial(_PATH_IN_FOLDER.sub, lambda _: folder)
            settings = launch.capability.settings.schema["properties"].keys() & launch.config.keys()
            environment |= {name: moved(launch.config[name]) for name in settings}
            environment[FILES_VARIABLE] = folder
            command = self._with_helper([*command, *map(moved, launch.arguments)], folder)
            self.stdio = Stdio(self.host, self.port, gateway.secret, folder)
        else:
            environment |= {"PORT": str(self.port), "SELU_BRIDGE_LISTEN": self.host}
        readable, writable = os.pipe()
        # Each with the time when it was read.
        self._lines: deque[tuple[float, bytes]] = deque(maxlen=50)
        self._reader = threading.Thread(target=self._collect, args=[readable], daemon=True)
        self._reader.start()
        try:
            self._child = Child(command, writable, environment, launch.capability.folder)
        finally:
            os.close(writable)

    def _with_helper(self, command: list[str], folder: str) -> list[str]:
        """Starts the helper in the command's process group, so that the two end together."""
        helper = [sys.executable, "-I", "-S", helper_script.__file__]
        helper += [folder, self.host, str(self.port), "--pipes"]
        script = f'({shlex.join(helper)} &); exec "$@"'
        return ["/bin/sh", "-c", script, "sh", *through_pipes(command, folder)]

    def _collect(self, descriptor: int) -> None:
        with os.fdopen(descriptor, "rb") as output:
            while line := output.readline(2000):
                self._lines.append((time.time(), line))

    async def apply(self, policy: Policy) -> None:
        """Restricts only a capability that chooses to use the proxy."""
        self.gateway.apply(policy)

    async def settle(self) -> None:
        """A process has no limits to lower."""

    async def ending(self) -> str | None:
        status = self._child.process.poll()
        if status is None:
            return None
        return f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"

    async def log_tail(self, since: float = 0) -> str:
        if await self.ending():
            await asyncio.to_thread(self._reader.join, 0.1)
        lines = [line for read_at, line in self._lines.copy() if read_at >= since]
        own = b"".join(lines).decode(errors="replace")
        return own + (await self.stdio.log_tail(since) if self.stdio else "")

    async def stop(self) -> None:
        try:
            await asyncio.to_thread(self._child.stop, 3)
            if self._files:
                await asyncio.to_thread(self._files.cleanup)
        finally:
            await self.gateway.close()


async def _on_disk(work: Callable[[], None]) -> None:
    try:
        await asyncio.to_thread(work)
    except (OSError, tarfile.TarError) as error:
        raise RuntimeFault(f"Could not copy the data: {error}.") from error


class ProcessRuntime:
    """Starts each capability's `bridge.command`, and keeps volumes as plain folders."""

    name = "process"
    warning: str | None = (
        "The process runtime isolates nothing: capabilities run with all the rights, files and "
        "network of the sidecar, and can ignore their host rules. Use it only for code that you "
        "trust."
    )
    subnet: IPv4Network | None = None
    caps_volumes = False

    def __init__(self, volumes: Path) -> None:
        self._volumes = volumes

    async def open(self) -> None:
        """Children end with the sidecar, so nothing is ever left behind."""

    async def ping(self) -> None:
        """There is no engine."""

    async def image_id(self, capability: Capability) -> str | None:
        return ProcessInstance.image_id if capability.manifest.bridge.command else None

    async def unmet_needs(self, capability: Capability, image_id: str | None) -> list[str]:
        if image_id:
            return []
        return [
            f"The process runtime cannot start {capability.id}. Add bridge.command to its "
            "manifest, or use the docker runtime."
        ]

    async def start(self, launch: Launch) -> ProcessInstance:
        gateway = Gateway(launch.policy)
        try:
            await gateway.open(ProcessInstance.host, 0, client=ProcessInstance.host)
            return await asyncio.to_thread(ProcessInstance, launch, self._volumes, gateway)
        except BaseException as error:
            await gateway.close()
            if not isinstance(error, OSError):
                raise
            raise RuntimeFault(f"Could not start {launch.capability.id}: {error}.") from error

    async def volume_bytes(self, name: str) -> int:
        return await asyncio.to_thread(disk_usage.measure, str(self._volumes / name))

    async def remove_volume(self, name: str) -> None:
        await asyncio.to_thread(shutil.rmtree, self._volumes / name, ignore_errors=True)

    async def export_volume(self, launch: Launch, volume: Volume, tar: Path) -> None:
        def export() -> None:
            (self._volumes / volume.name).mkdir(parents=True, exist_ok=True)
            with tarfile.open(tar, "w") as archive:
                archive.add(self._volumes / volume.name, volume.path.lstrip("/"))

        await _on_disk(export)

    async def import_volume(self, launch: Launch, volume: Volume, tar: Path) -> None:
        def fill() -> None:
            draft = tar.with_suffix(".files")
            with tarfile.open(tar) as archive:
                archive.extraction_filter = lambda entry, _: entry
                archive.extractall(draft)  # noqa: S202 - checked by the caller
            top = draft / volume.path.lstrip("/")
            top.mkdir(parents=True, exist_ok=True)
            shutil.move(top, self._volumes / volume.name)

        await _on_disk(fill)

    async def close(self) -> None:
        """Nothing is held between instances."""
