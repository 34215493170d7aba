"""Settings for property tests: a fixed seed, and no time limit.

Hypothesis also draws on the constants of imported modules, so a test that runs alone can get
other examples than it gets in the whole suite.
"""

import tempfile
from pathlib import Path

from hypothesis import HealthCheck, configuration, settings

# Keeps Hypothesis's caches out of the working folder.
configuration.set_hypothesis_home_dir(Path(tempfile.gettempdir()) / "selu-bridge-hypothesis")


def seeded(examples):
    return settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
