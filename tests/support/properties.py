"""Property tests that try the same examples on every run, and time nothing."""

import tempfile
from pathlib import Path

from hypothesis import HealthCheck, configuration, settings
from hypothesis.internal.conjecture import providers

# It would keep its tables of characters in the working folder.
configuration.set_hypothesis_home_dir(Path(tempfile.gettempdir()) / "selu-bridge-hypothesis")
# It would draw on the constants of whichever modules other tests have imported.
providers._get_local_constants = providers.Constants


def seeded(examples):
    return settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
