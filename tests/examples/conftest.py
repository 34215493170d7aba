"""The examples' tools, called as plain functions."""

import pytest

from support.examples import Inspector
from support.workshop import Workshop


@pytest.fixture
def inspector(tmp_path, monkeypatch):
    monkeypatch.setenv("SELU_WORKSPACE_ROOT", str(tmp_path))
    return Inspector(tmp_path)


@pytest.fixture
def workshop(tmp_path):
    return Workshop(tmp_path)
