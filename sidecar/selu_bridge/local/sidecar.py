"""Starts a sidecar for the demo, the `call` command and the tests."""

import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

import httpx

from selu_bridge.core.ports import free_port
from selu_bridge.local.daemon import Daemon
from selu_bridge.runtimes.conventions import SIDECAR_LABEL
from selu_bridge.runtimes.docker import engine
from selu_bridge.runtimes.docker.leftovers import remove_labelled
from selu_bridge.state.folder import State
from selu_bridge.state.serving import ListenInfo

_TLS = "SELU_BRIDGE_TLS"


class Sidecar:
    """A `selu-bridge serve` process on a free port of the loopback."""

    def __init__(
        self,
        folder: Path,
        capabilities: Sequence[Path],
        runtime: str,
        variables: Mapping[str, str] | None = None,
    ) -> None:
        self.state = State(folder)
        self.runtime = runtime
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = self.state.folder / "sidecar.log"
        self._capabilities = capabilities
        self._environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith(_TLS)},
            "SELU_BRIDGE_BACKUPS": "off",
            "SELU_BRIDGE_HOST": "127.0.0.1",
            "SELU_BRIDGE_LOG_FORMAT": "text",
            "SELU_BRIDGE_STOP_SECONDS": "10",
            "SELU_BRIDGE_TOKEN": self.state.token(),
            **(variables or {}),
        }
        self.token = self._environment["SELU_BRIDGE_TOKEN"]
        self.daemon: Daemon | None = None

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_error: object) -> None:
        self.stop()

    def start(self) -> None:
        command = [sys.executable, "-m", "selu_bridge", "serve", f"--state={self.state.folder}"]
        command += [f"--port={self.port}", f"--runtime={self.runtime}"]
        command += [f"--capabilities={folder}" for folder in self._capabilities]
        self.daemon = Daemon(command, self._environment, self.log, self._is_healthy)
        self.daemon.wait_until_ready()

    def stop(self) -> None:
        if self.daemon:
            self.daemon.stop()

    def delete_data(self) -> None:
        """Removes this sidecar's containers, networks and volumes from Docker."""
        if self.runtime == "docker":
            sidecar_id = self.state.sidecar_id()
            with engine.connect() as api, engine.engine_faults():
                remove_labelled(api, sidecar_id)
                for volume in api.volumes({"label": f"{SIDECAR_LABEL}={sidecar_id}"})["Volumes"]:
                    api.remove_volume(volume["Name"])

    def _is_healthy(self) -> bool:
        try:
            serving = ListenInfo.of(self.state)
            with serving.client("none", timeout=1) as api:
                # The file holds the previous run's port until this process has written it.
                return serving.port == self.port and api.get("/healthz").is_success
        except (OSError, httpx.HTTPError):
            return False
