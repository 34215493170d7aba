"""Starts short-lived helper pods, and sends them the requests of `helper_script`."""

import asyncio
import io
import json
import secrets
import shutil
import socket
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from selu_bridge.runtimes.base import RuntimeFault
from selu_bridge.runtimes.kubernetes import helper_script, pod_status, spec
from selu_bridge.runtimes.kubernetes.cluster import POLL_SECONDS, Cluster
from selu_bridge.runtimes.launch import Volume

_CODE = Path(helper_script.__file__).read_text()
_START_SECONDS = 120
_LISTEN_SECONDS = 20
_IDLE_SECONDS = 300


@dataclass(frozen=True)
class Helper:
    """A client of one running helper pod."""

    host: str
    secret: str

    async def reaches(self, *targets: tuple[str, int]) -> list[bool]:
        """Returns, for each host and port, whether the pod can connect to it."""
        answer = io.BytesIO()
        await asyncio.to_thread(self._run, ["dial", targets], io.BytesIO(), answer)
        return list(json.loads(answer.getvalue()))

    async def pack(self, folder: str, tar: Path) -> None:
        with await asyncio.to_thread(tar.open, "w+b") as file:
            await asyncio.to_thread(self._run, ["pack", folder], io.BytesIO(), file)

    async def unpack(self, folder: str, tar: Path) -> None:
        with await asyncio.to_thread(tar.open, "rb") as file:
            await asyncio.to_thread(self._run, ["unpack", folder], file, io.BytesIO())

    def _run(self, request: object, body: BinaryIO, answer: BinaryIO) -> None:
        try:
            with self._connect() as connection, connection.makefile("rwb") as stream:
                stream.write(f"{self.secret}\n{json.dumps(request)}\n".encode())
                shutil.copyfileobj(body, stream)
                stream.flush()
                connection.shutdown(socket.SHUT_WR)
                shutil.copyfileobj(stream, answer)
        except OSError as error:
            raise RuntimeFault(f"The sidecar cannot work with its helper pod: {error}.") from error
        end = answer.seek(max(answer.tell() - len(self.secret), 0))
        if answer.read() != self.secret.encode():
            raise RuntimeFault("The helper pod broke off. A volume may be full, or unreadable.")
        answer.truncate(end)

    def _connect(self) -> socket.socket:
        deadline = time.monotonic() + _LISTEN_SECONDS
        while (
            not helper_script.connects(self.host, helper_script.PORT)
            and time.monotonic() < deadline
        ):
            time.sleep(POLL_SECONDS)
        connection = socket.create_connection(
            (self.host, helper_script.PORT), helper_script.DIAL_SECONDS
        )
        connection.settimeout(_IDLE_SECONDS)
        return connection


@asynccontextmanager
async def helper_pod(
    cluster: Cluster, image: str, name: str, labels: dict[str, str], volumes: list[Volume]
) -> AsyncIterator[Helper]:
    secret = secrets.token_hex(24)
    wanted = spec.helper_pod(name, labels, image, _CODE, secret, volumes)
    if (pod := await cluster.create("pod", wanted)) is None:
        raise RuntimeFault(f"The pod {name} is in the way of a helper. Try again.")
    try:
        running = await pod_status.wait_for_start(cluster, "A helper pod", pod, _START_SECONDS)
        yield Helper(running["status"]["podIP"], secret)
    finally:
        await cluster.remove("pod", pod)
