"""The watchdog, which fails a test if its sidecar's event loop was blocked."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import eventually
from support.api import WATCHDOG
from support.capabilities import SHARED, write_probe

BLOCKING = """
import runpy, time
runpy.run_path({watch!r})
from selu_bridge.calls import checks
checks.check_identity = lambda *_: exec({work!r})
"""
SPIN = "end = time.thread_time() + 1.5\nwhile time.thread_time() < end: pass"


@pytest.mark.parametrize(("work", "named"), [("time.sleep(0)", "time.sleep"), (SPIN, "computing")])
@pytest.mark.slow
def test_the_watch_sees_a_blocked_loop(start_sidecar, tmp_path, work, named):
    code = BLOCKING.format(watch=str(WATCHDOG / "sitecustomize.py"), work=work)
    (tmp_path / "sitecustomize.py").write_text(code)
    api = start_sidecar("process", write_probe(tmp_path, "probe"), PYTHONPATH=tmp_path)
    api.result("probe/echo")

    assert f"{named} on the event loop" in eventually(api.take_stalls)


@pytest.mark.slow
def test_the_largest_arguments_and_result_do_not_block_it(start_sidecar, tmp_path):
    api = start_sidecar("process", write_probe(tmp_path, "probe"))
    many = {"items": [{"a": [1]}] * 340_000}

    assert api.result("probe/echo", many) == many
    assert api.take_stalls() == ""


def test_a_costly_pattern_holds_up_no_other_caller_on_any_path(start_sidecar, tmp_path):
    schema = {"properties": {"text": {"type": "string", "pattern": "a[ab]{5000}c"}}}
    bridge = {"background": True, "output_schema": schema}
    tools = [
        {"name": "echo", "description": "Echoes.", "input_schema": schema, "bridge": bridge},
        {"name": "count", "description": "Counts.", "input_schema": {}},
    ]
    folder = write_probe(tmp_path, "probe", tools=tools, sharing=SHARED)
    api = start_sidecar("process", folder, SELU_BRIDGE_CHECK_SECONDS=0.5)
    costly = {"text": "".join(random.Random(1).choices("ab", k=39_000))}
    api.result("probe/count")
    with ThreadPoolExecutor() as threads:
        refusals = [
            threads.submit(api.error, "probe/echo", costly, user="ann"),
            threads.submit(api.error, "probe/echo", costly, user="ann", dry_run=True),
            threads.submit(api.error, "probe/echo", costly | {"background": True}, user="ann"),
        ]
        eventually(lambda: api.http.get("/v1/queue").json()["calls"] or refusals[0].done())

        assert api.result("probe/count", user="bob")["count"] == 2
    assert {(one.result()["code"], one.result()["ran"]) for one in refusals} == {
        ("invalid_arguments", "no")
    }
    assert api.take_stalls() == ""
