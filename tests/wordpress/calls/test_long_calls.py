"""Calls that outlast a PHP request, and results too large to return inline."""

import json

import pytest

from support import at_once, eventually
from support.capabilities import SHARED, write_probe
from support.network.servers import http_server

SLOW = {
    "name": "count",
    "description": "Counts.",
    "input_schema": {},
    "bridge": {"background": True},
}


@pytest.fixture
def api(site, start_sidecar, tmp_path):
    write_probe(tmp_path, "slow", tools=[SLOW, SLOW | {"name": "echo"}], sharing=SHARED)
    write_probe(tmp_path, "hasty", tools=[SLOW], bridge={"timeout_seconds": 2})
    api = start_sidecar("process", tmp_path, SELU_BRIDGE_MAX_WAITING=2)
    site.reset(api)
    site.release("slow/count", "slow/echo", "hasty/count")
    return api


def state(site, pending, user="customer"):
    return site.call(user, "selu-bridge__get_call", {"id": pending["id"]}).json()


def outcome(site, pending):
    return site.wait_for_outcome("customer", {"pending": pending})


@pytest.mark.usefixtures("api")
def test_a_call_past_phps_limit_becomes_a_job_whose_result_or_time_out_is_its_owners(site):
    with site.plugin("define( 'SELU_BRIDGE_WAIT_SECONDS', 1 );"):
        finishing, timing_out = (
            site.call("customer", f"{name}__count", {"seconds": 4}).json()["pending"]
            for name in ("slow", "hasty")
        )

    assert f"selu-bridge__get_call with the id {finishing['id']}" in finishing["message"]
    assert outcome(site, finishing)["result"]["count"] == 1
    assert (outcome(site, timing_out)["code"], state(site, timing_out)["data"]["ran"]) == (
        "selu_bridge_timeout",
        "maybe",
    )
    assert state(site, finishing, "admin")["code"] == "selu_bridge_unknown_call"
    assert [call["state"] for call in site.calls()] == ["done", "failed"]


def test_get_call_does_not_say_that_a_call_never_ran_when_the_database_fails(site):
    site.release("probe/count")
    site.result("customer", "probe__count")
    [call] = site.calls()
    broken = (
        "add_filter( 'query', fn ( $q ) => str_replace( 'wp_selu_bridge_calls', 'absent', $q ) );"
    )
    with site.plugin(broken):
        error = state(site, call)

    assert (error["code"], error["data"]["ran"]) == ("selu_bridge_not_recorded", "maybe")
    assert "absent" in site.take_debug_log()


def test_a_finished_job_survives_a_restart_and_an_unfinished_one_is_maybe(site, api):
    start = lambda seconds: site.call(
        "customer", "slow__count", {"seconds": seconds, "background": True}
    ).json()["pending"]
    finished, unfinished = start(0), start(60)
    eventually(lambda: api.http.get(f"/v1/calls/{finished['id']}").status_code == 200)
    api.crash()
    assert "cannot reach" in state(site, finished)["message"]
    api.start()

    assert state(site, finished)["state"] == "done"
    assert (state(site, unfinished)["code"], site.calls()[1]["ran"]) == (
        "selu_bridge_interrupted",
        "maybe",
    )


@pytest.mark.usefixtures("api")
def test_slow_tools_hold_only_a_few_php_workers(site):
    site.result("customer", "slow__count")
    answers = at_once(6, lambda _: site.call("customer", "slow__count", {"seconds": 6}).json())

    assert sorted(next(iter(answer)) for answer in answers) == ["pending"] * 4 + ["result"] * 2


def run_unwatched(site, api, tool="slow__count"):
    """A job that ends without WordPress hearing of it."""
    pending = site.call("customer", tool, {"background": True}).json()["pending"]
    eventually(lambda: api.http.get(f"/v1/calls/{pending['id']}").status_code == 200)
    return pending


def test_a_jobs_window_runs_from_its_end_and_ends_with_another_write(site, api):
    site.release("slow/count", deduplicate_seconds=600)
    again = lambda: site.call("customer", "slow__count").json()
    run_unwatched(site, api)
    assert (again()["repeat"], again()["result"]["count"]) == (True, 1)

    run_unwatched(site, api, "slow__echo")
    run_unwatched(site, api)
    site.result("customer", "slow__echo")
    assert again()["result"]["count"] == 3

    site.result("customer", "slow__echo")
    run_unwatched(site, api)
    site.age_calls(minutes=11)
    assert again()["result"]["count"] == 5


def test_a_failure_to_ask_about_a_job_is_not_its_outcome(site, api):
    pending = run_unwatched(site, api)
    trouble = json.dumps({"error": {"code": "internal_error", "message": "Disk.", "ran": "no"}})
    with http_server(lambda _: (500, {}, trouble.encode())) as url:
        site.point_at(url)
        error = state(site, pending)
    site.point_at(api.url, api.token)

    assert (error["data"]["ran"], error["data"]["call_id"]) == ("maybe", pending["id"])
    assert state(site, pending)["result"]["count"] == 1


def test_over_mcp_a_large_result_becomes_a_private_download(site, agent):
    site.release("probe/echo")
    large = {"text": "x" * 80_000}
    with agent("customer") as client:
        answer = client.ask("call_tool", "probe__echo", large).structured_content
        site.admin("POST", "/settings", {"max_result_bytes": 90_000})
        assert client.result("probe__echo", large) == large
    route = f"/files/{answer['result']['artifact']['artifact_id']}"

    assert len(json.dumps(answer)) < 1000
    assert "80,011 bytes" in answer["notice"]
    assert site.ours("customer", "GET", route).json() == large
    assert site.ours("other_customer", "GET", route).status_code == 404
