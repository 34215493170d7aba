"""One tenant's sync or install touches no other tenant."""

import asyncio
import threading
from types import SimpleNamespace

import pytest
import yaml

from selu_bridge.catalog import loading
from selu_bridge.core.threads import offload_long
from selu_bridge.pool import backoff
from selu_bridge.runtimes.base import NotReady
from selu_bridge.state.packages import Origin, Package
from support.fakes import TOOLS, fake_sidecar, until

pytestmark = pytest.mark.anyio


def install(state, tenant, capability_id):
    key = f"{len(state.packages()):016x}"
    folder = state.packages_folder / key / key
    folder.mkdir(parents=True)
    manifest = {"id": capability_id, "image": "fake", "tools": TOOLS}
    (folder / "manifest.yaml").write_text(yaml.safe_dump(manifest))
    package = Package(
        name=capability_id,
        key=key,
        revision=key,
        source="a test",
        fingerprint="",
        capabilities=[capability_id],
        installed_by=Origin(tenant=tenant, site="default", site_url=""),
    )
    state.save_packages([*state.packages(), package])
    return folder


async def synced(app, tenant):
    catalog = (await app.http(tenant).get("/v1/catalog")).json()
    return [capability["id"] for capability in catalog["capabilities"]]


async def test_another_tenants_manifests_are_not_read(tmp_path, monkeypatch):
    async with fake_sidecar(tmp_path, tenants=["bakery"]) as app:
        bakerys = install(app.state, "bakery", "oven")
        assert await synced(app, "bakery") == ["fake", "oven"]
        read, load = [], loading.load_catalog
        monkeypatch.setattr(
            loading, "load_catalog", lambda *given: read.extend(given[0]) or load(*given)
        )
        own = install(app.state, "default", "notes")

        assert await synced(app, "default") == ["fake", "notes"]
        await app.catalog.refresh_all()
        assert (own in read, bakerys in read) == (True, False)
        assert list(app.catalog.registry.of("bakery")) == ["fake", "oven"]


async def test_a_tenants_long_installs_leave_threads_for_the_others(tmp_path):
    may_end = threading.Event()
    async with fake_sidecar(tmp_path, tenants=["bakery"]) as app, asyncio.timeout(60):
        installs = [asyncio.create_task(offload_long("bakery", may_end.wait)) for _ in range(40)]
        try:
            assert (await synced(app, "default"), await app.container_of()) == (["fake"], 0)
            assert await offload_long("default", lambda: "installed") == "installed"
        finally:
            may_end.set()
        await asyncio.gather(*installs)


async def test_a_tenants_slow_load_holds_up_no_other(tmp_path):
    async with fake_sidecar(tmp_path, tenants=["bakery"]) as app:
        is_loading, may_go_on = asyncio.Event(), asyncio.Event()

        async def unmet_needs(capability, _image_id):
            if capability.id == "oven":
                is_loading.set()
                await may_go_on.wait()
            return []

        app.runtime.unmet_needs = unmet_needs
        install(app.state, "bakery", "oven")
        slow = asyncio.create_task(synced(app, "bakery"))
        await until(is_loading.is_set)

        async with asyncio.timeout(60):
            assert (await synced(app, "default"), await app.container_of()) == (["fake"], 0)
        may_go_on.set()
        assert await slow == ["fake", "oven"]


async def test_a_sync_ends_only_its_own_sites_back_off_and_a_rebuild_all(tmp_path, monkeypatch):
    monkeypatch.setattr(backoff, "time", SimpleNamespace(monotonic=lambda: 0))
    callers = [{}, {"site": "other"}, {"tenant": "bakery"}]
    async with fake_sidecar(tmp_path) as app:
        start = app.runtime.start

        async def fail(_launch):
            raise NotReady("No database.")

        app.runtime.start = fail
        for who in callers * 3:
            await app.error(**who)
        app.runtime.start = start
        await synced(app, "default")

        assert ["result" in await app.call(**who) for who in callers] == [True, False, False]
        app.runtime.image = "second-image"
        await synced(app, "default")
        assert ["result" in await app.call(**who) for who in callers] == [True] * 3
