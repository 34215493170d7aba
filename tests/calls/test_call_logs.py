"""Who may read the log of a call that broke, and for how long it is kept."""

import pytest

from selu_bridge.pool.history import KEEP_CALL_LOGS
from selu_bridge.protocols.base import RequestCrashedError, RequestFailedError
from selu_bridge.runtimes.kubernetes.cluster import lines_since
from support.capabilities import SHARED
from support.fakes import fake_sidecar

pytestmark = pytest.mark.anyio


async def crash(app, call_id, **body):
    app.runtime.failures.append(RequestCrashedError("Broke.", "yes"))
    return await app.call(call_id=call_id, **body)


async def log_of(app, call_id, tenant="default", site="default"):
    async with app.http(tenant) as http:
        response = await http.get(f"/v1/capabilities/fake/logs/{call_id}", params={"site": site})
    return None if response.status_code == 404 else response.raise_for_status().json()


async def test_only_a_crash_leaves_a_log_and_only_for_its_own_site(tmp_path):
    async with fake_sidecar(tmp_path, tenants=["other"]) as app:
        app.runtime.output = "Traceback"
        await app.call(call_id="works")
        app.runtime.failures.append(RequestFailedError("Closed.", "yes"))
        refusal, broken = await app.call(call_id="refuses"), await crash(app, "breaks")

        assert (refusal["error"]["code"], "crashed" in refusal["meta"]) == ("tool_error", False)
        assert (broken["error"]["code"], broken["meta"]["crashed"]) == ("tool_error", True)
        assert "Traceback" not in str(broken)
        assert await log_of(app, "breaks") == {"text": "Traceback", "overlapped": False}
        assert [await log_of(app, name) for name in ("works", "refuses")] == [None, None]
        assert await log_of(app, "breaks", site="another") is None
        assert await log_of(app, "breaks", tenant="other") is None


async def test_an_overlap_is_named_and_deleting_either_user_drops_the_log(tmp_path):
    async with fake_sidecar(tmp_path, {"sharing": SHARED}) as app, app.http() as http:
        await crash(app, "alone", user="ann")
        held = await app.hold(user="ben")
        await crash(app, "together", user="ann")
        app.runtime.release.set()
        await held
        assert (await log_of(app, "together"))["overlapped"]

        await http.delete("/v1/users?user=ben")
        assert await log_of(app, "together") is None
        assert not (await log_of(app, "alone"))["overlapped"]
        await http.delete("/v1/users?user=ann")
        assert await log_of(app, "alone") is None


async def test_logs_are_bounded_in_number_and_in_size(tmp_path):
    async with fake_sidecar(tmp_path) as app:
        app.runtime.output = "x" * 100_000 + "the end"
        for number in range(KEEP_CALL_LOGS + 1):
            await crash(app, str(number))
        text = (await log_of(app, "1"))["text"]

        assert await log_of(app, "0") is None
        assert (len(text), text[-7:]) == (8000, "the end")


def test_a_pods_lines_are_chosen_by_their_time_in_any_zone():
    log = (
        "1970-01-01T00:00:10.100000000Z before\n"
        "1970-01-01T01:00:10.300000000+01:00   indented\n"
        "1970-01-01T00:00:11.000000000Z \n"
        "1970-01-01T00:00:1"
    )

    assert lines_since(log, 10.2) == "  indented\n\n"
