"""`selu-bridge demo`, run as a user would run it."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest

from selu_bridge.core.environment import cache_folder
from support import eventually
from support.capabilities import PROBE, future_date
from support.chat import Chat, looks_for_times, texts
from support.scripted_model import calls, model, says

STEPS = (
    "sees only the two released reading tools",
    "releases booking and cancelling",
    "A Sunday is refused",
    "a booking waits for a person",
    "A Tuesday is booked",
    "A repeat books nothing",
    "One slot fewer is free",
    "A subscriber can't book",
)
STRANGER = ("A stranger signs in with a mailed code", "The stranger books")


def processes_using(folder):
    found = []
    for entry in Path("/proc").glob("[0-9]*/environ"):
        try:
            if f"TMPDIR={folder}".encode() in entry.read_bytes():
                found.append(entry.with_name("cmdline").read_text())
        except OSError:
            continue
    return found


def assert_story_played(output):
    steps = STEPS if "Signing in with only an address needs" in output else STEPS + STRANGER
    ticked = [line for line in output.splitlines() if "✓" in line]
    assert len(ticked) == len(steps), output
    assert all(step in line for step, line in zip(steps, ticked, strict=True))


@pytest.mark.docker
def test_the_demo_plays_the_story_and_leaves_nothing(cli, tmp_path, docker):
    with ThreadPoolExecutor() as pool:
        running = pool.submit(cli, "demo", env=os.environ | {"TMPDIR": str(tmp_path)})
        [identity] = eventually(lambda: list(tmp_path.glob("*/sidecar/sidecar-id")), 300)
        its = {"label": f"selu-bridge.sidecar={identity.read_text().strip()}"}
    done = running.result()

    assert done.returncode == 0, done.stderr
    assert_story_played(done.stdout)
    assert "on the docker runtime" in done.stdout
    assert "--keep" in done.stdout
    assert docker.containers(all=True, filters=its) + docker.networks(filters=its) == []
    assert not docker.volumes(its)["Volumes"]
    assert processes_using(tmp_path) == []
    assert list(tmp_path.iterdir()) == []


@pytest.fixture
def bare(tmp_path):
    """The environment of a machine with neither an engine nor the MCP Adapter."""
    (tmp_path / "cache/selu-bridge").mkdir(parents=True)
    for entry in cache_folder().glob("[!.]*"):
        if entry.name != "mcp-adapter":
            (tmp_path / "cache/selu-bridge" / entry.name).symlink_to(entry)
    return os.environ | {
        "DOCKER_HOST": f"unix://{tmp_path}/absent",
        "SELU_BRIDGE_OFFLINE": "1",
        "XDG_CACHE_HOME": str(tmp_path / "cache"),
    }


@pytest.mark.slow
def test_without_engine_and_adapter_it_says_so_and_still_plays(cli, bare):
    done = cli("demo", env=bare)

    assert done.returncode == 0, done.stderr
    assert_story_played(done.stdout)
    assert "isolates nothing" in done.stdout
    assert "connects over `selu-bridge mcp`" in done.stdout


@pytest.mark.slow
def test_a_model_can_play_in_place_of_the_script(cli, bare):
    wish = {"date": future_date("Tue"), "time": "10:00", "name": "Demo", "service": "inspection"}
    with model([calls("bike-workshop__book_appointment", wish), says("Booked.")]) as (url, _):
        done = cli("demo", "--model", "mock", "--base-url", url, env=bare)

    assert done.returncode == 0, done.stderr
    assert "✓ The model books one inspection on a Tuesday" in done.stdout


@pytest.mark.slow
def test_a_kept_site_has_the_model_behind_its_chat_whatever_that_answers(bare, tmp_path):
    state = tmp_path / "state"
    command = [sys.executable, "-m", "selu_bridge", "demo", "--keep", "--state", state]
    with (
        model([(500, {}), looks_for_times(), says("It is free.")]) as (url, asked),
        subprocess.Popen(
            [*command, "--model", "mock", "--base-url", url],
            env=bare | {"SELU_BRIDGE_MODEL_KEY": "sk-demo"},
        ) as demo,
    ):
        try:
            eventually(lambda: (state / "site.json").exists() or demo.poll() is not None, 300)
            visitor = Chat(SimpleNamespace(**json.loads((state / "site.json").read_text())))
            with visitor.http:
                page = visitor.http.get("/").text
                [notice] = texts(visitor.say(), "notice")
                shown = visitor.finish("retry")
        finally:
            demo.terminate()

    assert all(
        part in page for part in ("selu-bridge-chat", "selu-bridge-connect", "Opening hours")
    )
    assert "workshop@shop.example" in notice
    assert texts(shown, "activity") == ["Looking for free times"]
    assert {(request["model"], request["key"]) for request in asked} == {("mock", "Bearer sk-demo")}


def test_without_an_engine_other_peoples_capabilities_are_not_run(cli, bare):
    done = cli("demo", "--capabilities", PROBE, env=bare)

    assert done.returncode == 1
    assert "add --runtime process" in done.stderr


@pytest.mark.slow
def test_a_step_that_goes_wrong_fails_the_demo(cli, tmp_path):
    plugins = tmp_path / "site/wordpress/wp-content/mu-plugins"
    plugins.mkdir(parents=True)
    (plugins / "fault.php").write_text(
        "<?php add_filter( 'wp_pre_execute_ability', fn ( $pre, $name ) =>"
        " str_ends_with( $name, 'book-appointment' ) ? new WP_Error( 'x', 'Broken.' ) : $pre, 10, 2 );"
    )
    done = cli("demo", "--runtime=process", "--state", tmp_path)

    assert done.returncode == 1
    assert "This step went wrong: A Sunday is refused. What came back: Broken." in done.stderr


@pytest.mark.slow
def test_a_kept_site_can_be_used_stopped_and_started_again(tmp_path):
    state = tmp_path / "my state"
    command = [sys.executable, "-m", "selu_bridge", "demo", "--keep", "--runtime=process"]
    command += ["--state", state, "--capabilities", PROBE]
    for run in (1, 2):
        with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(tmp_path)}) as demo:
            try:
                eventually(lambda: (state / "site.json").exists() or demo.poll() is not None, 300)
                site = json.loads((state / "site.json").read_text())
                check_kept_site(site, bookings=run)
                marker = tmp_path / f"cron-{run}"
                code = f"<?php wp_doing_cron() && touch( '{marker}' );"
                (state / "site/wordpress/wp-content/mu-plugins/marker.php").write_text(code)
                eventually(marker.exists)
            finally:
                demo.terminate()
        assert demo.returncode == 0
        assert processes_using(tmp_path) == []


def check_kept_site(site, bookings):
    def ask(user, method, route):
        login = (site["users"][user]["login"], site["users"][user]["app_password"])
        url = f"{site['url']}/wp-json/selu-bridge/v1{route}"
        return httpx.request(method, url, auth=login, trust_env=False, timeout=60).json()

    probe = next(
        a for a in ask("admin", "GET", "/abilities")["abilities"] if a["name"] == "probe/echo"
    )
    listed = ask("customer", "POST", "/tools/bike-workshop__list_appointments")

    assert set(site["users"]) == {"admin", "customer", "other_customer", "subscriber"}
    assert httpx.get(f"{site['sidecar_url']}/healthz", trust_env=False).is_success
    assert [len(ask(user, "GET", "/tools")["tools"]) for user in ("subscriber", "customer")] == [
        5,
        8,
    ]
    assert (probe["exposure"], probe["granted"]) == ("internal", True)
    assert "wp-block-selu-bridge-connect" in httpx.get(site["url"], trust_env=False).text
    assert ask("admin", "GET", "/settings").items() >= {"sign_in": True, "sign_up": True}.items()
    assert len(listed["result"]["appointments"]) == bookings
