"""The export inspector's tools, called as plain functions."""

import pytest

from support.examples import Inspector


@pytest.fixture
def inspector(tmp_path, monkeypatch):
    monkeypatch.setenv("SELU_WORKSPACE_ROOT", str(tmp_path))
    return Inspector(tmp_path)
