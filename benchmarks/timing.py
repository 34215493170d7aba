"""Times several pieces of work in alternation, so that the machine's load affects all alike."""

import random
import statistics
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import TypeVar

K = TypeVar("K")
# Does the work once, and returns its figure.
Sample = Callable[[], Awaitable[float]]
HEADING = "| Work | Figure | Baseline | Its figure | Ratio |\n|---|---|---|---|---|"


@dataclass(frozen=True)
class Row:
    """One line of the table: a measurement beside its baseline."""

    work: str
    baseline: str
    figure: float
    baseline_figure: float
    unit: str = "ms"

    def __str__(self) -> str:
        own, other = (
            f"{value:,.{2 if value < 10 else 1 if value < 200 else 0}f} {self.unit}"
            for value in (self.figure, self.baseline_figure)
        )
        ratio = self.figure / self.baseline_figure
        return f"| {self.work} | {own} | {self.baseline} | {other} | {ratio:.2f} |"


def since(began: float) -> float:
    return (time.perf_counter() - began) * 1000


async def medians(samples: Mapping[K, Sample], rounds: int) -> dict[K, float]:
    """Runs the samples in a new order each round, after a tenth as many rounds to warm up."""
    figures: dict[K, list[float]] = {name: [] for name in samples}
    shuffle, warm_up = random.Random(1), rounds // 10 + 1  # noqa: S311 - only an order
    for _ in range(warm_up + rounds):
        for name in shuffle.sample(list(samples), len(samples)):
            figures[name].append(await samples[name]())
    return {name: statistics.median(values[warm_up:]) for name, values in figures.items()}
