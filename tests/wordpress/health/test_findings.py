"""What the Overview, Site Health and `GET /health` say about calls, backups and cron."""

import json
import time
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from selu_bridge.core.ports import free_port
from support import WORKSHOP, eventually
from support.capabilities import write_probe
from support.health import age_failures, mailed, overview, run_cron, subjects, written
from support.network.servers import http_server
from support.screens import MARKUP, screen
from support.versioned import Operator

SITE_HEALTH = """
$tests = apply_filters( 'site_status_tests', [] );
return [ ...array_map( fn ( $test ) => $test['test'](), array_values( $tests['direct'] ) ), $tests['async']['selu_bridge_sidecar']['async_direct_test']() ];
"""
PLUGIN = "require_once ABSPATH . 'wp-admin/includes/plugin.php'; $plugin = 'selu-bridge/selu-bridge.php';"
SCHEDULE = "return wp_get_schedule( 'selu_bridge_check' );"


@contextmanager
def reporting(site, sidecar):
    """Stands in for the sidecar. Yields its status, to be changed, and the paths asked for."""
    status, asked = sidecar.http.get("/v1/status").json(), []

    def answer(request):
        asked.append(request.path)
        body = status if "/status" in request.path else sidecar.http.get(request.path).json()
        return 200, {"Content-Type": "application/json"}, json.dumps(body).encode()

    site.take_mail()
    with http_server(answer) as url:
        site.point_at(url)
        yield status, asked


@pytest.mark.slow
def test_crashes_approvals_and_held_tools_show_everywhere_but_refusals_do_not(
    site, serve, tmp_path, tab
):
    write_probe(tmp_path, "probe")
    serve("probe/misbehave")
    site.release("probe/echo", confirm="staff")
    site.error("customer", "probe__misbehave", {"how": "raise"})
    site.age_calls(hours=25)
    for how in ("refuse", "raise", "raise", 5):
        site.error("customer", "probe__misbehave", {"how": how})
    site.call("customer", "probe__echo")
    site.release("probe/count")
    site.php(
        "SeluBridge\\Support\\Options::change( 'selu_bridge_choices', function ( $choices ) {"
        "$choices[ array_key_first( $choices ) ]['tools']['count']['pin'] = 'earlier'; return $choices; } );"
    )

    linked = {one["label"]: one for one in site.admin("GET", "/health") if one["url"]}
    failing, waiting, held = linked
    assert failing.startswith("2 calls of")
    assert linked[failing]["advice"].startswith("The tool crashed.")
    assert (waiting, held) == ("1 call waits for approval by staff", "1 tool is held")
    assert linked.keys() <= {test["label"] for test in site.php(SITE_HEALTH, "admin")}

    page = tab("admin")
    for label, shown in [(failing, "Failed"), (waiting, "Approve"), (held, "probe/count")]:
        page.goto(screen())
        page.get_by_role("link", name=label).click()
        expect(page.locator(".selu-bridge")).to_contain_text(shown)


def test_each_page_asks_the_sidecar_once(site, sidecar):
    with reporting(site, sidecar) as (_, asked):
        overview(site, "good")
        site.php(SITE_HEALTH, "admin")
        site.admin("GET", "/health")

    assert len(asked) == 3


def test_the_last_backup_shows_and_each_run_of_failures_is_mailed_once(site, sidecar):
    now = int(time.time())
    last = written(site, now - 3600)
    good = {"last_at": now - 3600, "failed_at": None, "failure": None}
    data_tab = screen("capabilities", capability="bike-workshop", tab="data")
    with reporting(site, sidecar) as (status, _):
        assert "Nightly backups are off" in overview(site, "recommended")
        del status["backups"]
        assert "Nightly" not in str(site.admin("GET", "/health"))

        status["backups"] = good
        assert f"last backup was made on {last}" in overview(site, "good")
        assert f"last backup was made on {last}" in site.logged_in("admin").get(data_tab).text
        assert mailed(site) == []

        for night in (now - 60, now):
            status["backups"] = good | {"failed_at": night, "failure": MARKUP}
            run_cron(site)
        assert subjects(site) == ["The nightly backup failed"]
        assert MARKUP in overview(site, "critical")
        test = site.admin("GET", "/health/sidecar")
        assert (test["status"], "&lt;img" in test["description"]) == ("critical", True)

        status["backups"] = good | {"last_at": None}
        assert "no backup yet" in overview(site, "good")
        age_failures(site, 31 * 3600)
        run_cron(site)
        status["backups"] = good | {"last_at": now - 31 * 3600}
        assert "backup is overdue" in overview(site, "critical")
        assert subjects(site) == ["The nightly backup is overdue"]


@pytest.mark.slow
def test_a_real_backup_fails_and_is_made_up(site, start_sidecar, tmp_path):
    folder = tmp_path / "backups"
    api = start_sidecar("process", WORKSHOP, SELU_BRIDGE_BACKUPS=folder)
    report = lambda: api.http.get("/v1/status").json()["backups"]
    site.reset(api)
    site.take_mail()
    api.stop()
    (api.state.folder / "backups.json").write_text(json.dumps({"night": "2020-01-01"}))
    folder.touch()
    api.start()
    failure = eventually(lambda: report()["failure"])
    run_cron(site)
    [mail] = mailed(site)
    assert failure in mail["message"]

    api.stop()
    folder.unlink()
    api.start()
    made_at = eventually(lambda: report()["last_at"])
    assert written(site, made_at) in overview(site, "good")
    assert mailed(site) == []


def test_cron_finds_an_update_and_the_overview_links_to_it(site, start_sidecar, cli_main, tmp_path):
    api = start_sidecar("process")
    operator = Operator(api, cli_main, tmp_path)
    operator.publish(1)
    site.reset(api)
    site.release("notes/read")
    operator.publish(2)
    run_cron(site)

    assert "An update of “Notes” is ready" in overview(site, "recommended")
    [url] = (one["url"] for one in site.admin("GET", "/health") if "Version 2" in one["advice"])
    assert url.endswith(screen("capabilities", capability="notes", tab="versions"))


def test_the_schedule_comes_without_a_sync_and_goes_with_deactivation(site):
    for occasion in (
        lambda: site.php("do_action( 'selu_bridge_upkeep' );"),
        lambda: site.logged_in("admin").get("/wp-admin/profile.php"),
    ):
        site.php("wp_clear_scheduled_hook( 'selu_bridge_check' );")
        occasion()
        assert site.php(SCHEDULE) == "selu_bridge_minute"

    site.point_at(f"http://127.0.0.1:{free_port()}")
    site.admin("GET", "/health")
    site.cli(f"{PLUGIN} deactivate_plugins( $plugin );")
    try:
        assert "selu" not in str(site.cli("return _get_cron_array();"))
        assert site.cli("return get_option( 'selu_bridge_health' );") is False
    finally:
        site.cli(f"{PLUGIN} activate_plugin( $plugin );")
    assert site.php(SCHEDULE) == "selu_bridge_minute"


@pytest.mark.parametrize(("minutes_late", "status"), [(30, "recommended"), (10, "good")])
def test_site_health_says_when_cron_does_not_run(site, minutes_late, status):
    site.php(
        "wp_clear_scheduled_hook( 'selu_bridge_check' );"
        "wp_schedule_event( time() - $values['late'], 'selu_bridge_minute', 'selu_bridge_check' );",
        late=minutes_late * 60,
    )

    [test] = (one for one in site.php(SITE_HEALTH, "admin") if "wp-cron.php" in one["description"])
    assert test["status"] == status
