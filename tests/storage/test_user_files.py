"""The limits on users' uploaded and returned files."""

import asyncio

import pytest

from selu_bridge.calls.artifacts import collect_artifacts
from selu_bridge.core.errors import CallError
from selu_bridge.core.limits import Limits
from selu_bridge.core.masking import Mask
from selu_bridge.storage.user_files import Files
from support import eventually
from support.capabilities import SHARED, write_probe

SIZE = 600 * 1024


async def content(*_):
    yield bytes(SIZE)


def test_a_result_over_the_share_is_refused_and_costs_no_earlier_file(tmp_path):
    class Source:
        download = content

    files = Files(tmp_path, Limits(max_files_mb=1)).of("tenant", "site", "ann")
    earlier = asyncio.run(files.put("a", "", content()))
    named = [{"capability_artifact_id": name} for name in "bc"]

    with pytest.raises(CallError, match="Together the files are over 1 MB") as refusal:
        asyncio.run(collect_artifacts(named, {}, Source(), files, Mask(()), 1))
    assert (refusal.value.code, refusal.value.ran) == ("too_large", "yes")
    assert {path.stem for path in tmp_path.glob("*/*")} == {earlier.path.name}


def test_at_the_total_a_file_is_refused_and_nobody_loses_one(tmp_path):
    files = Files(tmp_path, Limits(max_files_mb=1, max_all_files_mb=2))
    put = lambda user: asyncio.run(files.of("tenant", "site", user).put("a", "", content()))
    kept = [put(user) for user in ("ann", "bob", "cem")]

    with pytest.raises(CallError, match="SELU_BRIDGE_MAX_ALL_FILES_MB"):
        put("dan")
    assert {path.stem for path in tmp_path.glob("*/*")} == {file.path.name for file in kept}


def test_one_tenants_files_leave_room_for_anothers(tmp_path):
    files = Files(tmp_path, Limits(max_all_files_mb=16), has_tenants=lambda: True)
    put = lambda tenant, user: asyncio.run(files.of(tenant, "site", user).put("a", "", content()))
    for user in range(25):
        put("bakery", str(user))

    with pytest.raises(CallError, match="each tenant has a share"):
        put("bakery", "one more")
    assert put("other", "ann").size_bytes == SIZE


def test_an_attachment_that_goes_while_its_call_waits_is_named(start_sidecar, tmp_path):
    api = start_sidecar(
        "process", write_probe(tmp_path, "probe", sharing=SHARED | {"max_concurrent": 1})
    )
    who = {"site": "s", "user": "ann"}
    sent = api.http.post("/v1/files", params=who | {"filename": "a.txt"}, content=b"a").json()
    api.invoke("probe/count", {"seconds": 2}, wait_seconds=0.05, **who)
    arguments = {"attachments": [{"artifact_id": sent["artifact_id"]}]}
    api.invoke("probe/shout", arguments, call_id="late", wait_seconds=0.2, **who)
    for path in api.state.folder.glob("files/*/*"):
        path.unlink()
    eventually(lambda: api.http.get("/v1/calls/late").status_code != 202)
    error = api.http.get("/v1/calls/late").json()["error"]

    assert (error["code"], error["ran"]) == ("unknown_file", "no")
