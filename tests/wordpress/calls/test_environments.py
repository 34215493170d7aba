"""Sessions, workspaces, hooks and their limits."""

import os

import pytest

from support import at_once, eventually
from support.capabilities import ENVIRONMENT, HOOKS, write_probe

WORKSPACE = {"path": "$SELU_WORKSPACE_ROOT/note"}
CACHE = {"path": "$SELU_BRIDGE_CACHE/note"}


def in_browser(site, user, tool, arguments):
    route = f"/wp-json/selu-bridge/v1/tools/{tool}"
    return site.logged_in(user).post(route, json=arguments).json()["result"]


@pytest.mark.slow
def test_a_workspace_is_one_logins_and_a_cache_one_users(site, serve, best_runtime, tmp_path):
    write_probe(tmp_path, "desk", **ENVIRONMENT, cache={"enabled": True})
    write_probe(tmp_path, "other", **ENVIRONMENT)
    serve("desk/file", "other/file", runtime=best_runtime)
    for place in (WORKSPACE, CACHE):
        site.result("customer", "desk__file", place | {"text": "mine"})

    assert site.result("customer", "desk__file", WORKSPACE) == {"text": "mine"}
    assert in_browser(site, "customer", "desk__file", CACHE) == {"text": "mine"}
    assert "failure" in in_browser(site, "customer", "desk__file", WORKSPACE)
    assert "failure" in site.result("customer", "other__file", WORKSPACE)
    for place in (WORKSPACE, CACHE):
        assert "failure" in site.result("other_customer", "desk__file", place)


def test_a_session_outlasts_mcp_sessions(site, agent):
    site.release("probe/about")
    instances = set()
    for _ in range(2):
        with agent("customer") as client:
            instances.add(client.result("probe__about")["instance"])

    assert len(instances) == 1


def test_calls_to_an_environment_run_one_at_a_time(site, serve, tmp_path):
    write_probe(tmp_path, "desk", **ENVIRONMENT)
    serve("desk/count")
    results = at_once(4, lambda _: site.result("customer", "desk__count", {"seconds": 0.3}))

    assert sorted((r["count"], r["at_once"]) for r in results) == [(1, 1), (2, 1), (3, 1), (4, 1)]


@pytest.mark.slow
def test_hooks_run_once_around_a_container_and_are_no_abilities(
    site, serve, best_runtime, tmp_path
):
    listed = [
        {"name": name, "description": "A tool.", "input_schema": {}}
        for name in ("file", "on_start")
    ]
    write_probe(tmp_path, "desk", **ENVIRONMENT, bridge=HOOKS, tools=listed)
    api = serve("desk/file", runtime=best_runtime)
    record = lambda: site.result("customer", "desk__file", {"path": "$SELU_WORKSPACE_ROOT/hooks"})[
        "text"
    ]
    assert [record(), record()] == ["start ", "start "]

    api.stop()
    api.start()

    assert record() == "start stop start "
    assert [a["name"] for a in site.admin("GET", "/abilities")["abilities"]] == ["desk/file"]
    assert api.error("desk/on_start")["code"] == "unknown_tool"


def test_a_failed_start_hook_keeps_the_tool_from_running(site, serve, tmp_path):
    write_probe(tmp_path, "desk", **ENVIRONMENT, bridge={"hooks": {"start": "absent"}})
    serve("desk/count")
    error = site.error("customer", "desk__count")

    assert error["data"]["ran"] == "no"
    assert "The start hook of desk failed" in error["message"]


def test_the_caller_is_told_when_state_is_gone(site, serve, tmp_path):
    write_probe(tmp_path, "desk", **ENVIRONMENT)
    api = serve("desk/file", "desk/misbehave")
    read = lambda user="customer": site.call(user, "desk__file", WORKSPACE).json()
    assert "notice" not in site.call("customer", "desk__file", WORKSPACE | {"text": "kept"}).json()

    assert (
        "state in memory is gone"
        in site.error("customer", "desk__misbehave", {"how": "exit"})["message"]
    )
    assert read()["notice"].endswith("is gone, except for its workspace.")
    assert read() == {"result": {"text": "kept"}}

    api.crash()
    api.start()
    assert "is gone" in read()["notice"]
    assert "notice" not in read("other_customer")


@pytest.mark.slow
def test_an_unused_workspace_expires_and_its_owner_hears_of_it(site, start_sidecar, tmp_path):
    api = start_sidecar("process", write_probe(tmp_path, "desk", **ENVIRONMENT))
    site.reset(api)
    site.release("desk/file")
    site.result("customer", "desk__file", WORKSPACE | {"text": "old"})
    api.stop()
    [marker] = api.state.folder.glob("sessions/*")
    os.utime(marker, (0, 0))
    api.start()
    eventually(lambda: not marker.read_text())
    answer = site.call("customer", "desk__file", WORKSPACE).json()

    assert "failure" in answer["result"]
    assert answer["notice"].endswith("and so is its workspace.")


@pytest.mark.slow
def test_a_volume_over_its_limit_stops_only_its_own_container(site, serve, best_runtime, tmp_path):
    write_probe(tmp_path, "desk", **ENVIRONMENT)
    serve("desk/fill", runtime=best_runtime, SELU_BRIDGE_MAX_VOLUME_MB=2)
    stopped = site.error("customer", "desk__fill", {"megabytes": 3, "seconds": 24})
    refused = site.error("customer", "desk__fill", {"megabytes": 0})

    assert [(e["code"], e["data"]["ran"]) for e in (stopped, refused)] == [
        ("selu_bridge_storage_full", "maybe"),
        ("selu_bridge_storage_full", "no"),
    ]
    assert "holds 3.0 MB, over the limit of 2 MB" in refused["message"]
    assert site.result("other_customer", "desk__fill", {"megabytes": 1}) is None
