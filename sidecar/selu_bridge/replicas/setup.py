"""Builds a sidecar that is one of several replicas on Kubernetes, and lets it join and leave."""

import asyncio
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager
from pathlib import Path

from selu_bridge.api.app import create_api
from selu_bridge.application import Application
from selu_bridge.calls.access import Access
from selu_bridge.core.limits import Limits
from selu_bridge.replicas.forwarding import Forwarding
from selu_bridge.replicas.journal_files import FileStore
from selu_bridge.runtimes.kubernetes.runtime import KubernetesRuntime
from selu_bridge.runtimes.kubernetes.settings import Settings
from selu_bridge.runtimes.replicated import ReplicatedRuntime
from selu_bridge.state.folder import State
from selu_bridge.state.keyring import Keyring
from selu_bridge.state.replicas import Replicas
from selu_bridge.state.serving import ListenInfo

# A cluster goes on sending requests to a replica for a moment after it has told it to stop.
_LINGER_SECONDS = 5
# A newer scratch folder may be in use by another replica.
_ABANDONED_SCRATCH_SECONDS = 24 * 3600


@contextmanager
def set_up_replica(
    folders: Sequence[Path],
    state: State,
    keyring: Keyring,
    access: Access,
    limits: Limits,
    own: ListenInfo,
) -> Iterator[tuple[Application, Forwarding, AbstractAsyncContextManager[None]]]:
    """Yields the application, its API, and the context to be in while the API is served."""
    # A pod's name comes from its owner, and a spare has none yet.
    limits = limits.model_copy(update={"max_spares": 0})
    settings = Settings.from_environment()
    replicas = Replicas(state, str(settings.address), own.port)
    runtime = KubernetesRuntime(state.sidecar_id(), settings, replicas, limits)
    with replicas.present():
        app = Application(
            folders, state, keyring, runtime, access, limits, FileStore(state.folder / "calls")
        )
        app.site_data.clear_scratch(_ABANDONED_SCRATCH_SECONDS)
        api = Forwarding(create_api(app), app, replicas, own)
        yield app, api, _membership(app, runtime, replicas)


@asynccontextmanager
async def _membership(
    app: Application, runtime: ReplicatedRuntime, replicas: Replicas
) -> AsyncIterator[None]:
    """Joins the other replicas, and hands its sites over on exit, while the API still listens."""
    await asyncio.to_thread(replicas.arrive)
    yield
    # Finish backups and restores first, as the next replica would not hold calls for them.
    await app.site_data.finish()
    calls = asyncio.create_task(app.finish_calls())
    # If no replica can take the sites, it waits for a new one for as long as calls are running.
    while not await asyncio.to_thread(replicas.leave):
        if (await asyncio.wait([calls], timeout=0.5))[0]:
            return
    await asyncio.sleep(_LINGER_SECONDS)
    await app.finish_calls()
    await runtime.drain()
