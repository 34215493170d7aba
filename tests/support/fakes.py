"""A whole sidecar inside the test's process, on a fake runtime and a fake tool client."""

import asyncio
import json
from contextlib import asynccontextmanager

import httpx
import yaml

from selu_bridge.api.app import create_api
from selu_bridge.api.authentication import Authentication
from selu_bridge.application import Application
from selu_bridge.calls.access import Access
from selu_bridge.calls.invoker import Target
from selu_bridge.calls.journal_sqlite import SqliteStore
from selu_bridge.calls.request import CallRequest
from selu_bridge.core.limits import Limits
from selu_bridge.egress.gateway import Gateway
from selu_bridge.protocols.base import ConnectionLostError, Reply
from selu_bridge.state.folder import State
from selu_bridge.state.keyring import Keyring
from selu_bridge.state.tenants import Tenants

TOOLS = [
    {"name": "write", "description": "Writes.", "input_schema": {}},
    {"name": "read", "description": "Reads.", "input_schema": {}, "bridge": {"read_only": True}},
]
ONE_AT_A_TIME = {"sharing": {"mode": "shared", "max_concurrent": 1}}


async def until(condition):
    """Waits for something that must happen. The limit is generous: it times nothing."""
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.001)


class FakeContainer:
    """Both an `Instance` and its `ToolClient`. A tool answers with the container's number."""

    host = "fake"

    def __init__(self, runtime, launch):
        self.runtime = runtime
        self.launch = launch
        self.image_id = launch.image_id
        self.port = len(runtime.started)
        self.gateway = Gateway(launch.policy)
        self.exit = None
        self.is_stopped = False
        self.invocations = []
        self.uploads = []

    @property
    def tools_called(self):
        return [invocation.tool for invocation in self.invocations]

    async def apply(self, policy):
        self.gateway.apply(policy)

    async def settle(self):
        pass

    async def ending(self):
        return self.exit

    async def log_tail(self, since=0):
        return self.runtime.output

    async def stop(self):
        await self.runtime.may_stop.wait()
        self.is_stopped = True
        self.exit = self.exit or "was removed"

    @property
    def is_connected(self):
        return not (self.exit or self.is_stopped)

    async def is_listening(self):
        return True

    async def why_unready(self, timeout):
        return self.runtime.unready

    async def reconnect(self, timeout):
        return self.is_connected

    async def list_tools(self, invocation, timeout):
        return Reply(json.dumps(TOOLS).encode())

    async def invoke(self, invocation, timeout):
        """With the argument `hold`, it answers only once the runtime's `release` is set."""
        self.invocations.append(invocation)
        if self.runtime.failures:
            raise self.runtime.failures.pop(0)
        while b"hold" in invocation.arguments and not self.runtime.release.is_set():
            if not self.is_connected:
                raise ConnectionLostError
            await asyncio.sleep(0.001)
        return self.runtime.reply or Reply(b"%d" % self.port)

    async def upload(self, upload, timeout):
        self.uploads.append(b"".join([chunk async for chunk in upload.chunks]))
        return str(len(self.uploads) - 1)

    async def download(self, artifact_id, timeout):
        yield self.uploads[int(artifact_id)].upper()

    async def close(self):
        pass


class FakeRuntime:
    """Starts fake containers. A test sets its attributes to choose how they behave."""

    name = "fake"
    warning = subnet = None
    caps_volumes = True

    def __init__(self):
        self.started = []
        self.removed_volumes = []
        self.image = "first-image"
        self.output = ""
        self.reply = None
        # What a health check says, and the errors that the next invocations raise.
        self.unready = None
        self.failures = []
        self.release, self.may_start, self.may_stop = (asyncio.Event() for _ in range(3))
        self.may_start.set()
        self.may_stop.set()

    @property
    def running(self):
        return [container.port for container in self.started if not container.is_stopped]

    @property
    def invocations(self):
        return sum(len(container.invocations) for container in self.started)

    async def open(self):
        pass

    async def close(self):
        pass

    async def ping(self):
        pass

    async def volume_bytes(self, name):
        return 0

    async def remove_volume(self, name):
        self.removed_volumes.append(name)

    async def image_id(self, capability):
        return self.image

    async def unmet_needs(self, capability, image_id):
        return []

    async def start(self, launch):
        await self.may_start.wait()
        self.started.append(FakeContainer(self, launch))
        return self.started[-1]

    def client(self, capability, instance, limits):
        return instance


class FakeSidecar(Application):
    def http(self, tenant="default"):
        """A client of its API, with the tenant's token."""
        api = Authentication(create_api(self), Keyring(self.state, False, []), None)
        headers = {"Authorization": f"Bearer {Tenants(self.state).token(tenant)}"}
        return httpx.AsyncClient(
            transport=httpx.ASGITransport(api), base_url="http://sidecar", headers=headers
        )

    async def outcome(self, call_id, tenant="default"):
        """The JSON of a call's answer, once it has ended."""
        await until(lambda: all(call.call_id != call_id for call in self.open_calls))
        return json.loads((await self.journal.outcome((tenant, call_id))).body)

    async def call(self, tool="write", arguments=None, tenant="default", **body):
        """The JSON of the answer."""
        request = CallRequest(arguments=arguments or {}, **body)
        outcome = await self.invoker.invoke(tenant, Target("fake", tool), request, 0)
        return json.loads(outcome.body)

    async def container_of(self, **body):
        """The number of the container that answers a call."""
        return (await self.call(**body))["result"]

    async def error(self, *arguments, **body):
        return (await self.call(*arguments, **body))["error"]

    async def hold(self, **body):
        """Returns the task of a call that has reached its tool, which holds back its answer."""
        before = self.runtime.invocations
        task = asyncio.create_task(self.call(arguments={"hold": True}, **body))
        await until(lambda: self.runtime.invocations > before)
        return task


@asynccontextmanager
async def fake_sidecar(folder, manifest=None, store=None, tenants=(), **limits):
    """Serves the capability `fake`. A second one on the same folder is that sidecar restarted."""
    manifest = {"id": "fake", "image": "fake", "tools": TOOLS, **(manifest or {})}
    (folder / "manifest.yaml").write_text(yaml.safe_dump(manifest))
    state, runtime = State(folder / "state"), FakeRuntime()
    store = store or SqliteStore(state.folder / "calls.sqlite3")
    limits = Limits(**{"max_spares": 0, **limits})
    access = Access(lambda _: [], [])
    for tenant in tenants:
        Tenants(state).add(tenant, may_install=False, site_urls=[], restore=False)
    keyring = Keyring(state, False, [])
    app = FakeSidecar([folder], state, keyring, runtime, access, limits, store, runtime.client)
    await app.open()
    try:
        yield app
    finally:
        for event in (runtime.may_start, runtime.may_stop):
            event.set()
        await app.close()
    assert runtime.running == []
