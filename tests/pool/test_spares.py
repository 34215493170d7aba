"""Spares: containers that are started before a user needs one."""

import json

import pytest

from support import eventually
from support.capabilities import ENVIRONMENT, PROBE, SHARED, write_probe


@pytest.fixture
def serve(start_sidecar, tmp_path):
    return lambda runtime="process", **more: start_sidecar(
        runtime, tmp_path, **{"SELU_BRIDGE_MAX_SPARES": 8, **more}
    )


def users(api, site="default"):
    containers = api.http.get("/v1/status", params={"site": site}).json()["containers"]
    return sorted(one["user"] or one["state"] for one in containers if one["state"] != "stopping")


@pytest.mark.slow
def test_a_new_user_gets_a_spare_that_has_served_no_one(serve, runtime, tmp_path):
    if runtime == "kubernetes":
        pytest.skip("a cluster has no spares")
    write_probe(tmp_path, "probe")
    api = serve(runtime)
    first = api.result("probe/count", session="a")
    eventually(lambda: api.starts("probe") == 2)
    assert users(api) == ["a", "spare"]

    second = api.result("probe/count", session="b")
    about = api.result("probe/about", session="b")

    assert second["count"] == 1
    assert first["instance"] != second["instance"] == about["instance"]
    assert about["session"] == "b" != about["environment"]["SELU_SESSION_ID"]
    assert users(api) == ["a", "b", "spare"]
    eventually(lambda: api.starts("probe") > 2)
    assert api.starts("probe") == 3
    api.stop()
    assert runtime != "docker" or api.containers() == api.networks() == []


def test_a_spare_stays_with_its_site_and_tells_a_returning_user_of_their_loss(serve, tmp_path):
    write_probe(tmp_path, "probe")
    api = serve()
    api.result("probe/count", session="a")
    assert api.result("probe/about", site="other")["environment"]["SELU_SESSION_ID"] == "default"
    api.http.post("/v1/capabilities/probe/stop")
    assert users(api) == []

    api.result("probe/count", session="b")
    answer = api.invoke("probe/about", session="a").json()

    assert answer["result"]["environment"]["SELU_SESSION_ID"] != "a"
    assert "its state from earlier calls is gone" in answer["meta"]["notice"]


def test_none_is_kept_of_what_is_shared_or_mounts_a_volume(serve, tmp_path):
    write_probe(tmp_path, "shared", sharing=SHARED)
    write_probe(tmp_path, "mounting", **ENVIRONMENT)
    api = serve()
    for name in ("shared", "mounting"):
        api.result(f"{name}/count")

    assert users(api) == ["default", "idle"]


def test_a_spare_with_an_old_credential_in_its_environment_is_not_used(serve, tmp_path):
    tools = [{"name": "about", "description": "Describes the process."}]
    command = {"command": ["python", str(PROBE / "main.py")]}
    guide = {"name": "probe", "tools": tools, "env": [{"name": "KEY"}], "bridge": command}
    (tmp_path / "manifest.yaml").write_text(json.dumps(guide))
    api = serve()
    ask = lambda session, key: api.result("probe/about", session=session, config={"KEY": key})
    ask("a", "the-first-value")
    eventually(lambda: api.starts("probe") == 2)

    # A known user's call replaces their own container, and the spare too.
    ask("a", "the-second-value")
    eventually(lambda: api.starts("probe") == 4)

    assert ask("b", "the-second-value")["environment"]["SELU_SESSION_ID"] != "b"
    assert ask("c", "the-third-value")["environment"]["SELU_SESSION_ID"] == "c"


@pytest.mark.slow
def test_a_call_that_outlasts_an_update_leaves_no_spare_of_the_old_manifest(serve, tmp_path):
    write_probe(tmp_path, "probe", sharing={"idle_timeout_seconds": 600})
    api = serve()
    old = api.result("probe/about")
    api.invoke("probe/count", {"seconds": 3}, wait_seconds=0.1)
    command = ["env", "REVISION=new", "python", str(PROBE / "main.py")]
    write_probe(tmp_path, "probe", bridge={"command": command})
    api.catalog()

    assert api.result("probe/about")["instance"] != old["instance"]
    assert api.result("probe/about", session="next")["environment"]["REVISION"] == "new"


@pytest.mark.slow
def test_at_the_cap_a_spare_goes_first_and_is_not_started_again(serve, tmp_path):
    for name in ("one", "two"):
        write_probe(tmp_path, name)
    api = serve(SELU_BRIDGE_MAX_CONTAINERS=2)
    api.result("one/count", session="a")
    api.result("two/count", session="b")

    assert api.result("one/count", session="a")["count"] == 2
    assert users(api) == ["a", "b"]


@pytest.mark.slow
def test_a_spare_goes_when_nobody_calls(serve, tmp_path):
    write_probe(tmp_path, "probe", sharing={"idle_timeout_seconds": 1})
    api = serve()
    eventually(lambda: api.result("probe/count") and "spare" in users(api))

    eventually(lambda: users(api) == api.containers() == [])
