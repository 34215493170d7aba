"""A sidecar whose state folder is on a disk that is really full."""

import contextlib
import subprocess

import pytest

from selu_bridge.calls.journal_store import store_failed
from selu_bridge.replicas.journal_files import FileStore
from support import eventually
from support.api import running_sidecar
from support.capabilities import SHARED, write_probe
from support.fakes import fake_sidecar


@pytest.fixture
def small_disk(tmp_path):
    folder = tmp_path / "disk"
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", folder]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("It needs the right to mount a tmpfs.")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def fill(disk):
    with contextlib.suppress(OSError), (disk / "filler").open("ab", buffering=0) as file:
        while True:
            file.write(bytes(4096))


@pytest.mark.integration
def test_it_is_named_everywhere_and_clears_by_itself(small_disk, tmp_path, cli_main):
    folder = tmp_path / "served"
    write_probe(folder, "probe")
    write_probe(folder, "notes", sharing=SHARED, bridge={"storage": True})
    with running_sidecar(small_disk, [folder], "process") as api:
        scraper = {"Authorization": f"Bearer {api.state.metrics_token()}"}
        health = lambda: api.http.get("/healthz").raise_for_status().json()
        metrics = lambda: api.http.get("/metrics", headers=scraper).text
        status = lambda: cli_main("status", "--state", small_disk)
        # The probe's own few bytes may have been in use while the disk was filled.
        eventually(lambda: fill(small_disk) or health()["status"] != "ok")
        fill(small_disk)

        assert health() == {"status": "degraded", "problems": ["storage_full"]}
        assert api.http.get("/v1/status").json()["problems"][0]["code"] == "storage_full"
        assert "selu_bridge_storage_full 1.0" in metrics()
        assert (status().returncode, "is full" in status().stderr) == (1, True)
        refusal = api.error("probe/count", call_id="a")
        assert (refusal["status"], refusal["code"], refusal["ran"]) == (507, "storage_full", "no")
        assert api.http.post("/v1/files", content=b"a").status_code == 507
        assert api.http.post("/v1/capabilities/notes/data", content=b"a").status_code == 507
        assert api.result("probe/typed", {"count": 1}) == {"count": 1}

        (small_disk / "filler").unlink()
        eventually(lambda: health() == {"status": "ok"})
        assert api.http.get("/v1/status").json()["problems"] == []
        assert "selu_bridge_storage_full 0.0" in metrics()
        assert status().returncode == 0
        assert api.result("probe/count", call_id="a")["count"] == 1


@pytest.mark.anyio
@pytest.mark.parametrize("is_restarted", [False, True])
async def test_a_refusal_that_could_not_be_stored_does_not_block_the_repeat(tmp_path, is_restarted):
    class FillsAfterTheClaim(FileStore):
        is_full = True

        async def write(self, key, record):
            if self.is_full:
                raise store_failed(OSError(), is_full=True)
            await super().write(key, record)

    store = FillsAfterTheClaim(tmp_path / "journal")
    async with fake_sidecar(tmp_path, store=store) as app:
        assert (await app.error(call_id="a", pin="old"))["ran"] == "no"
        store.is_full = False
        if not is_restarted:
            assert await app.container_of(call_id="a") == 0
            return
    async with fake_sidecar(tmp_path, store=store) as restarted:
        assert await restarted.container_of(call_id="a") == 0
