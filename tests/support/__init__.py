"""What the tests share: paths, waiting, and the helpers in this package's modules."""

import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support.api", "support.selection", "support.wordpress")

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "tests/fixtures"
WORKSHOP = ROOT / "capabilities/bike-workshop"


def eventually(condition, seconds=60):
    """Polls until `condition` returns a true value, and returns it. The limit only ends a hang."""
    deadline, pause = time.monotonic() + seconds, 0.02
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(pause)
        pause = min(pause * 1.5, 0.2)
    return outcome


def at_once(count, work):
    """Calls `work(0)` to `work(count - 1)`, each in a thread, and returns the results."""
    with ThreadPoolExecutor(count) as threads:
        return list(threads.map(work, range(count)))
