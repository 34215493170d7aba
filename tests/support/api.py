"""Starts a real sidecar for a test, with shortcuts for its HTTP API."""

import json
import re
import signal
from collections import defaultdict
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from selu_bridge.local.sidecar import Sidecar
from selu_bridge.runtimes.docker import engine
from support.capabilities import build_images
from support.on_cluster import CAPABILITY_NAMESPACE, on_the_node, pods

WATCHDOG = Path(__file__).with_name("watchdog")


class Api(Sidecar):
    """A sidecar process, with shortcuts for its routes and a view of its containers."""

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self._seen = defaultdict(set)
        self.http = httpx.Client(
            base_url=self.url,
            headers={"Authorization": f"Bearer {self.token}"},
            timeout=120,
            trust_env=False,
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=0),
        )

    def catalog(self):
        return self.http.get("/v1/catalog").raise_for_status().json()

    def invoke(self, tool, arguments=None, **body):
        return self.http.post(f"/v1/invoke/{tool}", json={"arguments": arguments or {}, **body})

    def result(self, tool, arguments=None, **body):
        response = self.invoke(tool, arguments, **body)
        assert response.status_code == 200, response.text
        return response.json()["result"]

    def error(self, tool, arguments=None, **body):
        response = self.invoke(tool, arguments, **body)
        assert response.status_code >= 400, response.text
        return response.json()["error"] | {"status": response.status_code}

    def call_log(self, capability, call_id):
        response = self.http.get(f"/v1/capabilities/{capability}/logs/{call_id}")
        return None if response.status_code == 404 else response.raise_for_status().json()

    def crash(self):
        self.daemon.process.send_signal(signal.SIGKILL)
        self.daemon.process.wait()
        self.daemon.stop()

    def take_stalls(self):
        """Returns and clears the watchdog's notes of what blocked the event loop."""
        file = self.state.folder / "stalls"
        text = file.read_text() if file.exists() else ""
        file.unlink(missing_ok=True)
        return text

    def starts(self, capability):
        """How many different containers the capability has had, now and when last asked.

        It misses a container that came and went between two questions.
        """
        for one in self.containers(capability):
            self._seen[capability].add(one.get("Id") or one["metadata"]["uid"])
        return len(self._seen[capability])

    def forget_starts(self):
        self._seen.clear()

    def json_log(self):
        return [json.loads(line) for line in self.log.read_text().splitlines()]

    def containers(self, capability=None):
        """Asks the runtime rather than the sidecar: Docker, the cluster, or the process table."""
        if self.runtime == "process":
            own = _capability_processes(self.daemon.process.pid)
            return [one for one in own if capability in (None, one["capability"])]
        if self.runtime == "kubernetes":
            own = pods(
                *CAPABILITY_NAMESPACE,
                "--selector",
                f"selu-bridge.sidecar={self.state.sidecar_id()}",
            )
            of = lambda pod: pod["metadata"].get("annotations", {}).get("selu-bridge.capability")
            return [pod for pod in own if capability in (None, of(pod))]
        with engine.connect() as docker:
            return docker.containers(all=True, filters=self._filters(capability))

    def networks(self):
        """Their names, without the one that a running sidecar keeps ready."""
        with engine.connect() as docker:
            names = {one["Name"] for one in docker.networks(filters=self._filters(None))}
        unused = sorted(names - set(self.networks_in_use()))
        return sorted(names - set(unused[:1] if self.daemon.process.poll() is None else []))

    def networks_in_use(self):
        return sorted(n for one in self.containers() for n in one["NetworkSettings"]["Networks"])

    def _filters(self, capability):
        labels = [f"selu-bridge.sidecar={self.state.sidecar_id()}"]
        return {"label": labels + ([f"selu-bridge.capability={capability}"] if capability else [])}


def _capability_processes(parent):
    for process in Path("/proc").glob("[0-9]*"):
        # A process can end while it is read.
        with suppress(OSError):
            if int((process / "stat").read_bytes().rpartition(b")")[2].split()[1]) == parent:
                variables = (process / "environ").read_bytes()
                if found := re.search(rb"SELU_CAPABILITY_ID=([^\0]+)", variables):
                    yield {"Id": process.name, "capability": found[1].decode()}


@contextmanager
def running_sidecar(state, folders, runtime, **variables):
    """Yields an `Api`. At the end it fails if the sidecar's event loop was ever blocked."""
    if runtime == "docker":
        build_images(folders)
    elif runtime == "kubernetes":
        variables = on_the_node(folders) | variables
    # No spares unless a test asks for them: each costs a start, and many tests count containers.
    variables = {"PYTHONPATH": WATCHDOG, "SELU_BRIDGE_MAX_SPARES": 0, **variables}
    sidecar = Api(state, folders, runtime, {name: str(value) for name, value in variables.items()})
    try:
        with sidecar:
            yield sidecar
    finally:
        sidecar.delete_data()
        print(sidecar.log.read_text()[-4000:])
    stalls = sidecar.take_stalls()
    assert not stalls, stalls
