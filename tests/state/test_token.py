"""The sidecar's API token."""

import stat

import httpx
import pytest

from selu_bridge.state.folder import State
from support.capabilities import SHARED, write_probe


@pytest.fixture
def folder(tmp_path):
    return write_probe(tmp_path / "capabilities", "probe", sharing=SHARED, bridge={"storage": True})


@pytest.mark.parametrize("given", ["", "   "])
def test_an_empty_token_does_not_switch_the_token_off(start_sidecar, folder, given):
    api = start_sidecar("process", folder, SELU_BRIDGE_TOKEN=given)
    stored = api.state.token_file.read_text().strip()
    status = lambda value: (
        httpx.get(
            f"{api.url}/v1/catalog", headers={"Authorization": value}, trust_env=False
        ).status_code
    )

    assert (status("Bearer"), status(f"Bearer {stored}")) == (401, 200)
    assert stored not in api.log.read_text()


def test_the_token_is_made_once_and_kept_private(tmp_path, monkeypatch):
    monkeypatch.delenv("SELU_BRIDGE_TOKEN", raising=False)
    token = State(tmp_path).token()

    assert len(token) > 40
    assert State(tmp_path).token() == token
    assert stat.S_IMODE((tmp_path / "token").stat().st_mode) == 0o600
