"""Settings for property tests: a fixed seed, and no time limit.

Hypothesis also draws on the constants of imported modules, so a test that runs alone can get
other examples than it gets in the whole suite.
"""

import os
import tempfile
from pathlib import Path

from hypothesis import HealthCheck, configuration, given, settings

# Keeps Hypothesis's caches out of the working folder.
configuration.set_hypothesis_home_dir(Path(tempfile.gettempdir()) / "selu-bridge-hypothesis")

_FACTOR = int(os.environ.get("EXAMPLES_FACTOR", "1"))


def seeded(examples):
    return settings(
        max_examples=examples * _FACTOR,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


def batches(strategy, examples, size=500):
    """Lists of seeded examples, for a test that hands many to one PHP process."""
    drawn = []

    @seeded(examples)
    @given(strategy)
    def draw(example):
        drawn.append(example)

    draw()
    return [drawn[start : start + size] for start in range(0, len(drawn), size)]
