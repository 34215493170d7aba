"""The ledger, which has one row for each call and refusal."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from selu_bridge.demo.mcp_clients import over_adapter
from support import eventually
from support.agents import connected

STORED = "return $GLOBALS['wpdb']->get_results( 'SELECT * FROM wp_selu_bridge_calls' );"
CORE = "/wp-abilities/v1/abilities"
# Reads the table itself, because the routes would first close any open row.
STATES = "return $GLOBALS['wpdb']->get_results( 'SELECT state, was_pending FROM wp_selu_bridge_calls ORDER BY id' );"


def summary(site, *keys):
    return [tuple(call[key] for key in keys) for call in site.calls()]


def test_a_row_says_who_how_what_and_how_it_ended(site, sidecar):
    site.release("probe/misbehave")
    error = site.error("customer", "probe__misbehave", {"how": "refuse", "secret": "my address"})
    [call] = site.calls()
    [probe] = [c for c in sidecar.catalog()["capabilities"] if c["id"] == "probe"]

    assert call["id"] == error["data"]["call_id"]
    assert call["user"] == site.php("return username_exists( 'customer' );")
    assert call["credential"].startswith("password:")
    assert (call["route"], call["ability"], call["image_id"]) == (
        "tool-route",
        "probe/misbehave",
        probe["image_id"],
    )
    assert (call["state"], call["code"], call["ran"]) == ("failed", "tool_error", "yes")
    assert call["duration_ms"] > 0
    assert "my address" not in str(site.php(STORED))
    assert "Not today" not in str(site.php(STORED))


def test_each_call_and_refusal_has_one_row_on_every_route(site):
    site.release("probe/echo", "probe/about")
    run = "return wp_get_ability( 'probe/count' )->execute();"
    site.php(run, "admin")
    site.php(run, "customer")
    site.php("return wp_get_ability( 'probe/count' )->check_permissions();", "customer")
    site.rest("customer", "GET", f"{CORE}/probe/about/run")
    site.rest("subscriber", "POST", f"{CORE}/probe/echo/run", {})
    site.rest("admin", "POST", f"{CORE}/probe/count/run", {})
    site.call("admin", "probe__dial")
    site.ours("customer", "POST", "/tools/probe__echo", [1])
    site.call(None, "probe__echo")

    assert summary(site, "route", "ability", "state", "ran") == [
        ("php", "probe/count", "done", "yes"),
        ("php", "probe/count", "refused", "no"),
        ("core-rest", "probe/about", "done", "yes"),
        ("core-rest", "probe/echo", "refused", "no"),
        ("core-rest", "probe/count", "refused", "no"),
        ("tool-route", "probe/dial", "refused", "no"),
        ("tool-route", "probe/echo", "refused", "no"),
        ("tool-route", "probe/echo", "refused", "no"),
    ]


def test_mcp_calls_and_refusals_are_recorded(site, agent):
    site.release("probe/echo")
    site.release("probe/count", roles=["administrator"])
    with agent("customer") as client:
        client.result("probe__echo")
        client.error("probe__count")

    assert [(route[:3], state) for route, state in summary(site, "route", "state")] == [
        ("mcp", "done"),
        ("mcp", "refused"),
    ]


@pytest.mark.usefixtures("adapter")
def test_a_try_at_an_internal_tool_through_the_default_server_is_recorded(site):
    with connected(over_adapter(site, site.users["admin"], "mcp-adapter-default-server")) as client:
        client.error(
            "mcp-adapter-execute-ability", {"ability_name": "probe/count", "parameters": {}}
        )

    assert summary(site, "ability", "state") == [("probe/count", "refused")]
    assert "PHP " not in site.take_debug_log()


def test_anonymous_callers_cannot_fill_it(site):
    site.release("probe/echo")
    for _ in range(6):
        site.rest(None, "POST", f"{CORE}/probe/echo/run", {})

    assert 1 <= len(site.calls()) <= 2


def test_a_write_that_cannot_be_recorded_is_not_sent(site):
    site.release("probe/count")
    before = site.result("customer", "probe__count")["count"]
    broken = "add_filter( 'query', fn ( $q ) => str_replace( 'INTO wp_selu_bridge_calls', 'INTO absent', $q ) );"
    with site.plugin(broken):
        error = site.error("customer", "probe__count")

    assert (error["code"], error["data"]["ran"]) == ("selu_bridge_not_recorded", "no")
    assert site.result("customer", "probe__count")["count"] == before + 1
    assert "absent" in site.take_debug_log()


def test_a_row_left_open_by_a_dead_worker_is_settled_from_the_sidecar(site, sidecar, tmp_path):
    site.release("probe/count")
    before = site.result("customer", "probe__count")["count"]
    note_pid = f"add_action( 'wp_before_execute_ability', fn () => file_put_contents( '{tmp_path}/pid', getmypid() ) );"
    with site.plugin(note_pid), ThreadPoolExecutor() as threads:
        call = threads.submit(site.call, "customer", "probe__count", {"seconds": 3})
        [row] = eventually(lambda: [r for r in site.php(STORED) if r["state"] == "running"])
        eventually(lambda: sidecar.http.get(f"/v1/calls/{row['call_id']}").status_code != 404)
        os.kill(int((tmp_path / "pid").read_text()), signal.SIGKILL)
    assert call.result().status_code == 502

    site.age_calls(minutes=1)

    def is_done_after_upkeep():
        site.php("do_action( 'selu_bridge_upkeep' );")
        return site.php(STORED)[-1]["state"] == "done"

    eventually(is_done_after_upkeep)
    assert site.calls()[-1]["answer"]["result"]["count"] == before + 1
    assert site.php("return wp_get_schedule( 'selu_bridge_upkeep' );") == "hourly"


def test_payloads_are_kept_only_while_an_administrator_opts_in(site):
    site.release("probe/echo")
    site.admin("POST", "/settings", {"keep_payloads": True})
    site.result("customer", "probe__echo", {"a": "ü 🚲"})
    assert summary(site, "arguments", "answer") == [({"a": "ü 🚲"}, {"result": {"a": "ü 🚲"}})]

    site.admin("POST", "/settings", {"keep_payloads": False})
    assert summary(site, "arguments", "answer") == [(None, None)]


def test_rows_go_after_the_retention_time(site):
    site.release("probe/echo")
    site.result("customer", "probe__echo")
    site.age_calls(days=3)
    site.result("customer", "probe__echo")
    assert len(site.calls()) == 2

    site.admin("POST", "/settings", {"retention_days": 2})
    assert len(site.calls()) == 1
    refusal = site.ours("admin", "POST", "/settings", {"retention_days": 0}).json()
    assert "retention_days: got 0" in refusal["message"]


def test_wordpresss_export_and_erasure_cover_it(site):
    site.release("probe/echo")
    site.admin("POST", "/settings", {"keep_payloads": True})
    for user in ("customer", "other_customer"):
        site.result(user, "probe__echo", {"of": f"<i>{user}"})
    use = "return apply_filters( $values['hook'], [] )['selu-bridge']['callback']( 'customer@shop.example', 1 );"

    [item] = site.php(use, hook="wp_privacy_personal_data_exporters")["data"]
    assert {"name": "arguments", "value": "{&quot;of&quot;:&quot;&lt;i&gt;customer&quot;}"} in item[
        "data"
    ]
    assert site.php(use, hook="wp_privacy_personal_data_erasers")["items_removed"]
    assert summary(site, "arguments") == [({"of": "<i>other_customer"},)]


@pytest.mark.slow
def test_large_waiting_calls_do_not_exhaust_the_lists_or_the_upkeep(site):
    site.release("probe/echo", confirm="staff")
    for number in range(12):
        site.call("customer", "probe__echo", {"n": number, "text": "x" * 3_000_000})
    with site.plugin("ini_set( 'memory_limit', '32M' );"):
        page = site.logged_in("admin").get("/wp-login.php?action=selu_bridge_approve").text
        assert page.count("Asked for by customer") == len(site.calls()) == 12
        site.age_calls(minutes=61)
        assert summary(site, "state", "arguments") == [("expired", None)] * 12


def test_a_row_is_closed_although_another_plugin_exits_at_shutdown(site):
    site.release("probe/echo", deduplicate_seconds=60)
    with site.plugin("add_action( 'shutdown', static function () { exit; } );"):
        site.result("customer", "probe__echo")

    assert site.php(STATES) == [{"state": "done", "was_pending": "0"}]


def test_a_repeat_within_one_request_finds_the_first_call_closed(site):
    site.release("probe/echo", deduplicate_seconds=60)
    twice = """add_action( 'rest_api_init', fn () => register_rest_route( 'test', '/twice', [
        'permission_callback' => 'is_user_logged_in',
        'callback' => fn () => array_map( wp_get_ability( 'probe/echo' )->execute( ... ), [ [], [] ] ),
    ] ) );"""
    with site.plugin(twice):
        assert site.rest("customer", "GET", "/test/twice").json()[1]["repeat"]

    assert site.php(STATES) == [
        {"state": state, "was_pending": "0"} for state in ("done", "repeat")
    ]
