"""The watchdog, which fails a test if its sidecar's event loop was blocked."""

import pytest

from support import eventually
from support.api import WATCHDOG
from support.capabilities import write_probe

BLOCKING = """
import runpy, time
runpy.run_path({watch!r})
from selu_bridge.calls import checks
checks.check_identity = lambda *_: exec({work!r})
"""
SPIN = "end = time.thread_time() + 1.5\nwhile time.thread_time() < end: pass"


@pytest.mark.parametrize(("work", "named"), [("time.sleep(0)", "time.sleep"), (SPIN, "computing")])
def test_the_watch_sees_a_blocked_loop(start_sidecar, tmp_path, work, named):
    code = BLOCKING.format(watch=str(WATCHDOG / "sitecustomize.py"), work=work)
    (tmp_path / "sitecustomize.py").write_text(code)
    api = start_sidecar("process", write_probe(tmp_path, "probe"), PYTHONPATH=tmp_path)
    api.result("probe/echo")

    assert f"{named} on the event loop" in eventually(api.take_stalls)


def test_the_largest_arguments_and_result_do_not_block_it(start_sidecar, tmp_path):
    api = start_sidecar("process", write_probe(tmp_path, "probe"))
    many = {"items": [{"a": [1]}] * 340_000}

    assert api.result("probe/echo", many) == many
    assert api.take_stalls() == ""
