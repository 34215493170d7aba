"""A real sidecar and a client of its API."""

import json
import signal
from contextlib import contextmanager
from pathlib import Path

import httpx

from selu_bridge.demo.sidecar import Sidecar
from selu_bridge.runtimes.docker import engine
from support.capabilities import PROBE, QUIRKY, build
from support.on_cluster import THEIRS, on_the_node, pods

WATCHED = Path(__file__).with_name("watched")


class Api(Sidecar):
    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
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

    def crash(self):
        self.daemon.process.send_signal(signal.SIGKILL)
        self.daemon.process.wait()
        self.daemon.stop()

    def take_stalls(self):
        """What has blocked its event loop."""
        file = self.state.folder / "stalls"
        text = file.read_text() if file.exists() else ""
        file.unlink(missing_ok=True)
        return text

    def starts(self, capability):
        return self.log.read_text().count(f" Started {capability}\n")

    def json_log(self):
        return [json.loads(line) for line in self.log.read_text().splitlines()]

    def containers(self, capability=None):
        if self.runtime == "kubernetes":
            own = pods(*THEIRS, "--selector", f"selu-bridge.sidecar={self.state.sidecar_id()}")
            of = lambda pod: pod["metadata"].get("annotations", {}).get("selu-bridge.capability")
            return [pod for pod in own if capability in (None, of(pod))]
        with engine.connect() as docker:
            return docker.containers(all=True, filters=self._filters(capability))

    def networks(self, capability=None):
        with engine.connect() as docker:
            return docker.networks(filters=self._filters(capability))

    def _filters(self, capability):
        labels = [f"selu-bridge.sidecar={self.state.sidecar_id()}"]
        return {"label": labels + ([f"selu-bridge.capability={capability}"] if capability else [])}


@contextmanager
def running_sidecar(state, folders, runtime, **variables):
    if runtime == "docker":
        build(PROBE)
        build(QUIRKY)
    if runtime == "kubernetes":
        variables = on_the_node(folders) | variables
    # Without spares unless a test asks, as each costs a start and most tests count containers.
    variables = {"PYTHONPATH": WATCHED, "SELU_BRIDGE_MAX_SPARES": 0, **variables}
    sidecar = Api(state, folders, runtime, {name: str(value) for name, value in variables.items()})
    try:
        with sidecar:
            yield sidecar
    finally:
        sidecar.delete_data()
        print(sidecar.log.read_text()[-4000:])
    stalls = sidecar.take_stalls()
    assert not stalls, stalls
