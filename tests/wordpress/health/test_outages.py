"""An outage shows with its start, and the owner gets one mail at each end of it."""

import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from selu_bridge.core.ports import free_port
from support.capabilities import write_probe
from support.health import age_failures, mailed, overview, run_cron, stored, subjects, written
from support.network.servers import engine_relay, http_server
from support.screens import screen

BEGAN, ENDED = "The sidecar cannot be used", "The sidecar works again"
REFUSING_MAILER = "add_action( 'init', function () { remove_all_filters( 'pre_wp_mail' ); add_filter( 'pre_wp_mail', '__return_false' ); } );"


@pytest.fixture(autouse=True)
def no_earlier_mail(site):
    site.take_mail()


def lose_sidecar(site):
    site.point_at(f"http://127.0.0.1:{free_port()}")


def begin_outage(site):
    """Has a failure seen, and lets it last for a minute."""
    site.admin("GET", "/health")
    age_failures(site, 60)


@pytest.mark.slow
def test_a_stopped_sidecar_shows_since_the_first_failed_call_and_is_mailed_once(
    site, start_sidecar, tmp_path, tab
):
    api = start_sidecar("process", write_probe(tmp_path, "probe"))
    site.reset(api)
    site.release("probe/echo")
    page = tab("admin")
    step = page.locator(".selu-bridge-checklist li").first
    page.goto(screen())
    expect(step).to_have_class("is-done")

    api.stop()
    site.error("customer", "probe__echo")
    age_failures(site, 60)
    since = written(site, stored(site)["unreachable_at"])
    site.error("customer", "probe__echo")
    [mail] = mailed(site)
    assert mail["to"] == site.php("return get_option( 'admin_email' );")
    assert f"{BEGAN} (since {since}" in mail["subject"]
    assert "probably not running" in mail["message"]

    page.goto(screen("tools"))
    page.get_by_role("link", name="Check it now").click()
    expect(page.locator(".is-critical")).to_contain_text(f"{BEGAN} (since {since}")
    expect(page.locator(".is-critical")).to_contain_text("selu-bridge doctor")
    expect(step).not_to_have_class("is-done")
    assert since in site.admin("GET", "/health/sidecar")["label"]
    run_cron(site)
    assert mailed(site) == []

    api.start()
    site.result("customer", "probe__echo")
    [mail] = mailed(site)
    assert ENDED in mail["subject"]
    assert since in mail["message"]
    page.reload()
    expect(step).to_have_class("is-done")
    expect(page.locator(".is-critical")).to_have_count(0)
    assert mailed(site) == []


def test_many_checks_at_once_mail_once_on_a_site_with_no_calls(site, sidecar):
    def crowd():
        checks = [lambda: run_cron(site), lambda: site.admin("GET", "/health")] * 4
        with ThreadPoolExecutor(len(checks)) as threads:
            list(threads.map(lambda check: check(), checks))

    lose_sidecar(site)
    begin_outage(site)
    with site.plugin("add_filter( 'wp_mail', fn ( $mail ) => usleep( 300000 ) ?? $mail );"):
        crowd()
        assert subjects(site) == [BEGAN]
        site.point_at(sidecar.url, sidecar.token)
        crowd()
        assert subjects(site) == [ENDED]


def test_a_first_failure_makes_a_check_due_at_once(site):
    site.release("probe/echo")
    site.php("wp_clear_scheduled_hook( 'selu_bridge_recheck' );")
    lose_sidecar(site)
    for _ in range(2):
        site.error("customer", "probe__echo")
    age_failures(site, 60)

    assert "selu_bridge_recheck" in str(site.php("return wp_get_ready_cron_jobs();"))
    site.php("do_action( 'selu_bridge_recheck' );")
    assert subjects(site) == [BEGAN]


def test_short_failures_between_successes_are_no_outage(site, sidecar):
    site.release("probe/echo")
    for _ in range(2):
        lose_sidecar(site)
        site.error("customer", "probe__echo")
        age_failures(site, 3600)
        site.point_at(sidecar.url, sidecar.token)
        site.result("customer", "probe__echo")

    assert (mailed(site), stored(site)) == ([], {})


@pytest.mark.slow
def test_cron_looks_twice_so_that_it_mails_a_lasting_failure_but_not_a_restart(site, sidecar):
    status = (200, {"Content-Type": "application/json"}, sidecar.http.get("/v1/status").content)
    gateway_error = (502, {"Content-Type": "text/html"}, b"Bad Gateway")
    # The last is for the question about updates.
    answers = [gateway_error, status, status]
    with http_server(lambda _: answers.pop(0) if answers else gateway_error) as url:
        site.point_at(url)
        run_cron(site)
        assert (mailed(site), answers, stored(site)) == ([], [], {})

        site.admin("GET", "/health")
        age_failures(site, 12)
        run_cron(site)

    assert subjects(site) == [BEGAN]


def test_refused_mails_are_sent_later_in_order(site, sidecar):
    lose_sidecar(site)
    begin_outage(site)
    with site.plugin(REFUSING_MAILER):
        run_cron(site)
        site.point_at(sidecar.url, sidecar.token)
        run_cron(site)
        assert "could not be mailed" in overview(site, "recommended")
        assert mailed(site) == []

    run_cron(site)
    run_cron(site)
    assert subjects(site) == [BEGAN, ENDED]
    assert "could not be mailed" not in overview(site, "recommended")


@pytest.mark.parametrize(
    "unwatched",
    [
        "add_filter( 'selu_bridge_site_address', fn () => 'https://copy.example' );",
        "delete_option( 'selu_bridge_catalog' );",
        "delete_option( 'selu_bridge_connection' );",
    ],
    ids=["at a new address", "never synced", "not connected"],
)
def test_a_site_that_does_not_use_a_sidecar_sends_no_mail(site, unwatched):
    lose_sidecar(site)
    begin_outage(site)
    with site.plugin(unwatched):
        run_cron(site)
        assert site.admin("GET", "/health")[0]["status"] != "good"
        assert mailed(site) == []


def test_a_connection_that_is_only_tried_out_is_no_failure(site):
    site.php(
        "SeluBridge\\Support\\Failure::caught( fn () => SeluBridge\\Configuration\\Sync::fetch("
        "SeluBridge\\Sidecar\\Connection::entered( $values['url'], 'token' ) ) );",
        url=f"http://127.0.0.1:{free_port()}",
    )

    assert stored(site) == {}


@pytest.mark.slow
def test_a_sidecar_that_hangs_is_an_outage(site, start_sidecar, tmp_path):
    api = start_sidecar("process", write_probe(tmp_path, "probe"))
    site.reset(api)
    api.daemon.process.send_signal(signal.SIGSTOP)
    try:
        assert "no answer within 5 seconds" in overview(site, "critical")
        age_failures(site, 60)
        run_cron(site)
    finally:
        api.daemon.process.send_signal(signal.SIGCONT)

    assert overview(site, "critical") == ""
    assert subjects(site) == [BEGAN, ENDED]


@pytest.mark.slow
@pytest.mark.docker
def test_a_lost_engine_shows_since_the_first_call_that_lacked_a_container(
    site, start_sidecar, tmp_path
):
    with engine_relay() as relay:
        api = start_sidecar("docker", write_probe(tmp_path, "probe"), DOCKER_HOST=relay.address)
        site.reset(api)
        site.release("probe/echo")
        relay.cut()
        site.error("customer", "probe__echo")
        age_failures(site, 60)
        since = written(site, stored(site)["faulty_at"])
        assert f"cannot start containers (since {since}" in overview(site, "critical")

        relay.is_cut = False
        run_cron(site)
        assert subjects(site) == ["The sidecar cannot start containers", ENDED]
        api.stop()
