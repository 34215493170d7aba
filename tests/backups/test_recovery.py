"""Bringing a lost sidecar back from a backup folder."""

import datetime as dt
import itertools
import json
import os
import re
import shutil
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from unittest import mock

import httpx
import pytest

from selu_bridge.core.ports import free_port
from selu_bridge.local.daemon import Daemon
from selu_bridge.local.sidecar import Sidecar
from selu_bridge.runtimes.base import RuntimeFault
from selu_bridge.runtimes.docker.images import remove_revision, tag_for
from selu_bridge.runtimes.process import ProcessRuntime
from selu_bridge.state.serving import ListenInfo
from selu_bridge.state.tenants import Tenants
from support import ROOT, WORKSHOP, at_once, eventually
from support.capabilities import build, future_date
from support.versioned import Operator


@pytest.mark.slow
def test_a_restore_replaces_nothing_and_no_call_comes_before_the_data(
    start_notes, cli_main, cli, tmp_path
):
    notes, root = start_notes(), tmp_path / "backups"
    api, state = notes.api, ("--state", notes.api.state.folder)
    long_name = "ü" * 100
    notes.note("default", long_name, text="bells")
    notes.note("default", "closed", text="deleted on Monday")
    assert cli_main("backup", root / "monday", *state).returncode == 0
    api.http.delete("/v1/capabilities/notes/data?site=closed")
    notes.note("default", "shop", text="chains")
    notes.note("bakery", "south", text="pie")
    with notes.uncopyable("bread"):
        tuesday = cli_main("backup", root / "tuesday", *state)
    assert (tuesday.returncode, "site north was not backed up" in tuesday.stderr) == (1, True)
    damaged = root / "tuesday/bakery/notes.south.tar.gz"
    damaged.write_bytes(damaged.read_bytes()[:-10])
    (root / "wednesday/default").mkdir(parents=True)

    def refusal(folder, *options):
        done = cli_main("restore", folder, *(options or state))
        assert done.returncode == 1
        return done.stderr

    assert "Another sidecar is using" in refusal(root)
    api.stop()
    assert "is not empty" in refusal(root)
    assert "one id" in refusal(root, "--state", tmp_path / "twin")
    shutil.rmtree(api.state.folder)
    assert "no whole backup" in refusal(root / "wednesday")
    broken = shutil.copytree(root / "monday", tmp_path / "broken") / "state.tar.gz"
    broken.write_bytes(broken.read_bytes()[:-4])
    assert "Use another backup" in refusal(broken.parent)

    unfinished = refusal(root)
    assert all(words in unfinished for words in ("site north", str(damaged), "earlier night"))
    too_early = cli("serve", "--runtime=process", "--port=0", *state)
    assert (too_early.returncode, "is not finished" in too_early.stderr) == (1, True)
    done = cli_main("restore", root / "monday", *state)
    assert done.returncode == 0, done.stderr
    assert "site shop" not in done.stdout, "only what was missing is taken from an earlier night"

    api.start()
    sites = [("default", "shop"), ("default", long_name), ("bakery", "north"), ("bakery", "south")]
    assert [notes.note(*site) for site in sites] == ["chains", "bells", "bread", "cake"]
    assert len(cli_main("backup", root / "thursday", *state).stdout.splitlines()) == len(sites)

    # A sidecar that was started afresh has another id, and its backups must not be taken.
    index = root / "thursday/index.json"
    index.write_text(json.dumps(json.loads(index.read_text()) | {"sidecar_id": "other"}))
    assert "several sidecars" in refusal(root)


@pytest.mark.slow
def test_a_restore_that_was_cut_off_goes_on_and_a_site_keeps_its_version(
    start_sidecar, cli_main, tmp_path
):
    api = start_sidecar("process")
    operator, state = Operator(api, cli_main, tmp_path), ("--state", api.state.folder)
    operator.publish(1)
    api.http.post("/v1/catalog", json={"site": "shop", "accepted": {}}).raise_for_status()
    api.result("notes/add", {"text": "first"}, site="shop")
    operator.publish(2, bridge={"storage": False})
    eventually(lambda: api.http.get("/v1/versions?site=shop").json()["versions"]["notes"]["update"])
    assert cli_main("backup", tmp_path / "backup", *state).returncode == 0
    api.stop()
    shutil.rmtree(api.state.folder)

    async def fill_partly(_runtime, _launch, volume, _tar):
        (api.state.folder / "volumes" / volume.name / "half").mkdir(parents=True)
        raise RuntimeFault("The engine has gone.")

    with mock.patch.object(ProcessRuntime, "import_volume", fill_partly):
        assert "restore again" in cli_main("restore", tmp_path / "backup", *state).stderr
    assert cli_main("restore", tmp_path / "backup", *state).returncode == 0

    api.start()
    assert api.result("notes/read", site="shop") == {"version": 1, "notes": ["first"]}


def manuals_commands():
    section = (ROOT / "docs/backups.md").read_text().partition("## Recovering a lost sidecar")[2]
    return re.search(r"```sh\n(.*?)```", section, re.DOTALL)[1]


def call(client, site, tool, user=1, **arguments):
    body = {"site": site, "arguments": arguments, "caller": {"id": user, "staff": user == 1}}
    answer = client.post(f"/v1/invoke/bike-workshop/{tool}", json=body)
    assert answer.status_code == 200, answer.text
    return answer.json()["result"]


@pytest.mark.slow
@pytest.mark.docker
def test_every_booking_is_back_after_the_state_and_all_volumes_are_lost(cli, docker, tmp_path):
    machine = Sidecar(tmp_path / ".local/state/selu-bridge", [], "docker")
    state, port = machine.state, free_port()
    inherited = ("PATH", "DOCKER_HOST", "SELU_BRIDGE_OFFLINE")
    environment = {name: os.environ[name] for name in inherited if name in os.environ} | {
        "HOME": str(tmp_path),
        "DOCKER_CONFIG": os.environ.get("DOCKER_CONFIG", str(Path.home() / ".docker")),
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "SELU_BRIDGE_PORT": str(port),
        "SELU_BRIDGE_TLS": "1",
        # Half a day away, so that the only night is the one that the test brings about.
        "SELU_BRIDGE_BACKUP_TIME": f"{dt.datetime.now().astimezone() + dt.timedelta(hours=12):%H:%M}",
    }

    def is_up():
        with suppress(OSError, httpx.HTTPError), ListenInfo.of(state).client("none") as client:
            return client.base_url.port == port and client.get("/healthz").is_success
        return False

    def lose_volumes_and_images():
        machine.delete_data()
        for folder in state.package_folders():
            remove_revision(folder)

    with ExitStack() as stack:

        def run(commands):
            daemon = Daemon(["bash", "-ec", commands], environment, tmp_path / "serve.log", is_up)
            stack.callback(daemon.stop)
            daemon.wait_until_ready()
            return daemon

        stack.callback(lose_volumes_and_images)
        # With this image on the machine, the package's builds take their layers from the cache.
        build(WORKSHOP)
        assert cli("install", WORKSHOP, env=environment).returncode == 0
        assert cli("update", "bike-workshop", WORKSHOP, env=environment).returncode == 0
        Tenants(state).add("bakery", False, [], False)
        first = run("selu-bridge serve")
        pairing = cli("pair", env=environment).stdout
        # Each site keeps the token and the certificate that it has now.
        sites = {
            site: stack.enter_context(
                ListenInfo.of(state).client(Tenants(state).token(tenant), 120)
            )
            for site, tenant in (("shop", "default"), ("branch", "default"), ("vans", "bakery"))
        }
        for client in sites.values():
            # As PHP does. An idle TLS connection would hold up the sidecar's stop.
            client.headers["Connection"] = "close"
        slots = itertools.product(range(6), ("Tue", "Wed", "Thu", "Fri"), range(9, 16))
        slots = [{"date": future_date(d, week), "time": f"{h:02}:00"} for week, d, h in slots]
        booked = {site: [] for site in sites}

        def book(site):
            number = len(booked[site])
            name = f"{site} {number}"
            arguments = slots[number] | {"name": name, "service": "repair"}
            call(sites[site], site, "book_appointment", user=100 + number, **arguments)
            booked[site].append(name)

        def diary(site):
            listed = call(sites[site], site, "list_appointments")["appointments"]
            return [appointment["name"] for appointment in listed]

        def backed_up(site):
            report = sites[site].get("/v1/status").json()["backups"]
            assert report["failure"] is None
            return report["last_at"]

        def keep_calling(number):
            site = list(sites)[number]
            for turn in itertools.count():
                assert diary(site) == booked[site]
                if backed_up(site):
                    return
                if turn % 10 == 0 and len(booked[site]) < 40:
                    book(site)
                assert turn < 20_000

        for site in [*sites] * 3:
            book(site)
        before_the_night = {site: list(names) for site, names in booked.items()}
        (state.folder / "backups.json").write_text('{"night": "2020-01-01"}')
        at_once(len(sites), keep_calling)

        first.stop()
        own_volumes = {"label": f"selu-bridge.sidecar={state.sidecar_id()}"}
        assert len(docker.volumes(own_volumes)["Volumes"]) == len(sites)
        lose_volumes_and_images()
        shutil.rmtree(state.folder)
        assert not docker.volumes(own_volumes)["Volumes"]

        run(manuals_commands())

        assert cli("pair", env=environment).stdout == pairing
        tags = [tag_for("bike-workshop", folder) for folder in state.package_folders()]
        assert [len(docker.images(tag)) for tag in tags] == [1, 1]
        for site in sites:
            found = diary(site)
            # It has all that was booked before the night, and of the rest all up to its moment.
            assert found == booked[site][: max(len(found), len(before_the_night[site]))]
            book(site)
            assert diary(site) == [*found, booked[site][-1]]
        assert eventually(lambda: backed_up("vans"))
