"""Measures work in a Python process of its own."""

import ctypes
import multiprocessing
import os
import re
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import NamedTuple

ROUNDS = 2
# Stops what a setup has started, once its work is measured.
STARTED = ExitStack()

Work = Callable[[], object]
# Creates an input of the given size in the working folder, and returns the work to measure.
Setup = Callable[[int], Work]
# The milliseconds of the best round, and the MiB that the work added at its peak.
Cost = tuple[float, float]


class Row(NamedTuple):
    name: str
    cost: Callable[[int], Cost]
    usual_size: int


def in_python(name: str, setup: Setup, usual_size: int) -> Row:
    return Row(name, partial(_in_new_process, setup), usual_size)


def scratch() -> Path:
    return Path(tempfile.mkdtemp(dir=Path.cwd()))


def _resident(kind: str) -> float:
    return int(re.findall(rf"{kind}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def _cpu_seconds() -> float:
    """Of this process, and of a sidecar that it has started."""
    children = Path("/proc/thread-self/children").read_text().split()
    stats = (Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in children)
    ticks = sum(int(fields[11]) + int(fields[12]) for fields in stats)
    return time.process_time() + ticks / os.sysconf("SC_CLK_TCK")


def _measure(work: Work) -> Cost:
    Path("/proc/self/clear_refs").write_text("5")
    before, seconds, peaks = _resident("VmRSS"), [], []
    for _ in range(ROUNDS):
        began = _cpu_seconds()
        work()
        seconds.append(_cpu_seconds() - began)
        peaks.append(_resident("VmHWM") - before)
    return min(seconds) * 1000, peaks[0]


def _prepare_and_measure(setup: Setup, size: int, folder: str) -> Cost:
    os.chdir(folder)
    with STARTED:
        setup(1)()
    with STARTED:
        work = setup(size)
        # Frees unused memory, or the work would reuse it and its peak would look lower.
        ctypes.CDLL(None).malloc_trim(0)
        return _measure(work)


def _in_new_process(setup: Setup, size: int) -> Cost:
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as process,
    ):
        return process.submit(_prepare_and_measure, setup, size, folder).result()
