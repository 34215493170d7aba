"""Reading the SELU_BRIDGE_* environment variables."""

import os

from selu_bridge.core.environment import trim_variables


def test_only_our_variables_are_trimmed(monkeypatch):
    monkeypatch.setenv("SELU_BRIDGE_RUNTIME", " process\xa0\r")
    monkeypatch.setenv("ANOTHER", " a ")
    trim_variables()

    assert (os.environ["SELU_BRIDGE_RUNTIME"], os.environ["ANOTHER"]) == ("process", " a ")
