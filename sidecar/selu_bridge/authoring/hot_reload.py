"""`serve --reload`: rebuilds and restarts a capability whenever its folder is edited."""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

import watchfiles

from selu_bridge.application import Application
from selu_bridge.authoring.build import prepare
from selu_bridge.core.errors import BridgeError
from selu_bridge.images.builder import Builder
from selu_bridge.manifests.loader import load_catalog

log = logging.getLogger(__name__)


@asynccontextmanager
async def reloading_on_edits(app: Application, folders: Sequence[Path]) -> AsyncIterator[None]:
    task = asyncio.create_task(_follow_edits(app, folders))
    try:
        yield
    finally:
        task.cancel()


async def _follow_edits(app: Application, folders: Sequence[Path]) -> None:
    roots = [folder.resolve() for folder in folders]
    # The first, empty round shows that the watch has begun, so no edit during a build is missed.
    rounds = watchfiles.awatch(*roots, yield_on_timeout=True, rust_timeout=200)
    await anext(rounds)
    await _reload(app, folders, None)
    async for changes in rounds:
        paths = {Path(path) for _, path in changes}
        if edited := {path for path in paths if not path.is_relative_to(app.state.folder)}:
            await _reload(app, folders, edited)


async def _reload(app: Application, folders: Sequence[Path], edited: set[Path] | None) -> None:
    catalog = await asyncio.to_thread(load_catalog, folders, app.limits)
    for problem in catalog.problems if edited else []:
        log.warning("%s", problem)
    builder = Builder(log.info)
    for name, capability in catalog.capabilities.items():
        folder = capability.folder.resolve()
        if edited is None or any(path.is_relative_to(folder) for path in edited):
            try:
                await asyncio.to_thread(prepare, capability, app.runtime.name, builder)
                await app.catalog.reload()
                if installed := app.catalog.registry.installed.get(name):
                    await app.control.stop_on_every_site(installed.installation)
                log.info("Reloaded %s", name)
            except (BridgeError, OSError) as error:
                log.error("Could not reload %s. %s", name, error)
