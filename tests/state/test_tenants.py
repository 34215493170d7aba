"""Tenants of one sidecar cannot reach each other's calls, files or data."""

import base64
import json

import pytest

from support.capabilities import SHARED, write_probe

NOTE = {"path": "$SELU_BRIDGE_DATA/note"}


@pytest.fixture
def folder(tmp_path):
    write_probe(tmp_path / "served", "notes", bridge={"storage": True}, sharing=SHARED)
    write_probe(tmp_path / "served", "reader", bridge={"site_access": True})
    return tmp_path / "served"


def add_tenant(cli_main, api, name, *options):
    """Returns the headers with its token."""
    state = ("--state", api.state.folder)
    assert cli_main("tenant", "add", name, *options, *state).returncode == 0
    packed = cli_main("pair", name, *state).stdout.strip().removeprefix("selu1_")
    return {
        "Authorization": f"Bearer {json.loads(base64.urlsafe_b64decode(packed + '=='))['token']}"
    }


def test_a_tenants_token_opens_only_what_is_its_own(start_sidecar, best_runtime, cli_main, folder):
    api = start_sidecar(
        best_runtime, folder, SELU_BRIDGE_SITE_URL="http://ours.test", SELU_BRIDGE_ALLOW_INSTALL=1
    )
    other = add_tenant(cli_main, api, "bakery", "--site-url", "http://theirs.test")
    api.result("notes/file", NOTE | {"text": "ours"}, call_id="one")
    file = api.http.post("/v1/files", params={"user": "1", "filename": "a"}, content=b"a").json()
    get = lambda route: api.http.get(route, headers=other)
    call = lambda tool, **body: api.http.post(f"/v1/invoke/{tool}", json=body, headers=other)

    assert get("/v1/status").json()["containers"] == get("/v1/data").json()["data"] == []
    assert get("/v1/calls/one").status_code == 404
    assert get(f"/v1/files/{file['artifact_id']}?user=1").status_code == 404
    assert get("/metrics").status_code == 401
    assert "failure" in call("notes/file", arguments=NOTE).json()["result"]
    assert call("reader/echo", site_url="http://ours.test", dry_run=True).status_code == 403
    assert call("reader/echo", site_url="http://theirs.test", dry_run=True).status_code == 200
    assert (
        api.http.post("/v1/packages/install", json={"staged": "x"}, headers=other).status_code
        == 403
    )
    api.http.delete("/v1/capabilities/notes/data", headers=other).raise_for_status()
    assert api.result("notes/file", NOTE) == {"text": "ours"}

    add_tenant(cli_main, api, "bakery", "--allow-install")
    assert get("/v1/status").json()["may_install"] == (best_runtime == "docker")
    state = ("--state", api.state.folder)
    assert "bakery  may install" in cli_main("tenant", "list", *state).stdout
    assert cli_main("tenant", "remove", "bakery", *state).returncode == 0
    assert get("/v1/status").status_code == 401
    assert "--restore" in cli_main("tenant", "add", "bakery", *state).stderr
