"""Customers book and cancel while one part after another breaks. `make test-faults` is the long form."""

import json
import shutil
import time
from collections import Counter
from contextlib import ExitStack
from random import Random
from types import SimpleNamespace

import pytest

from selu_bridge.runtimes.docker import engine
from support import FIXTURES, WORKSHOP, eventually
from support.api import running_sidecar
from support.capabilities import build, coming
from support.customers import Customers, key_of
from support.faults import ALL, VOLUME_MB, Faults
from support.servers import engine_relay
from support.wordpress import WordPress

pytestmark = pytest.mark.docker
LONG = SimpleNamespace(clients=32, calls=5000, rounds=2, pause=0)
SHORT = SimpleNamespace(clients=6, calls=100, rounds=1, pause=0.3)
DIARY = """
import json, sqlite3
rows = sqlite3.connect('bookings.sqlite3').execute('SELECT name, number, date, time FROM bookings')
print(json.dumps(rows.fetchall()))
"""
LEDGER = "return $GLOBALS['wpdb']->get_results( \"SELECT state, code, ran, arguments FROM wp_selu_bridge_calls WHERE is_write AND state <> 'repeat'\" );"


def witnessed_workshop(folder):
    shutil.copytree(WORKSHOP, folder)
    shutil.copy(FIXTURES / "witness.py", folder)
    for name, old, new in [
        ("Dockerfile", "main.py", "witness.py"),
        ("manifest.yaml", "timeout_seconds: 20", "timeout_seconds: 3"),
    ]:
        (folder / name).write_text((folder / name).read_text().replace(old, new))
    return folder


def set_up(stack, folder, size, seed):
    docker, workshop = stack.enter_context(engine.connect()), witnessed_workshop(folder / "shop")
    image = build(workshop)
    stack.callback(docker.remove_image, image)
    relay = stack.enter_context(engine_relay())
    limits = {"DOCKER_HOST": relay.address, "SELU_BRIDGE_MAX_VOLUME_MB": VOLUME_MB}
    sidecar = stack.enter_context(running_sidecar(folder / "state", [workshop], "docker", **limits))
    site = stack.enter_context(WordPress(folder / "site", print))
    site.reset(sidecar)
    site.admin("POST", "/settings", {"keep_payloads": True})
    site.release(
        *(f"bike-workshop/{t}" for t in ("free-slots", "book-appointment", "cancel-appointment"))
    )
    site.result("customer", "bike-workshop__free_slots", {"date": coming("Tue")})

    mounts = {"VolumesFrom": [sidecar.containers()[0]["Id"]], "NetworkMode": "none"}
    pause = ["python", "-c", "import signal; signal.pause()"]
    config = {"Image": image, "Cmd": pause, "User": "1000", "HostConfig": mounts}
    keeper = docker.create_container_from_config(config)["Id"]
    stack.callback(docker.remove_container, keeper, force=True)
    docker.start(keeper)
    return Faults(
        site, sidecar, relay, docker, Customers(site, size.clients, seed, size.pause), keeper
    )


def seconds_until_service(customers):
    """From now to the first answer of the tool to a call that is yet to be made."""
    now, since = time.monotonic(), len(customers.told)
    served = lambda: [t.ended for t in customers.told[since:] if t.ran == "yes" and t.began > now]
    return min(eventually(served)) - now


@pytest.fixture(scope="module")
def run(request, tmp_path_factory):
    size = LONG if request.config.getoption("--long-faults") else SHORT
    seed = request.config.getoption("--fault-seed")
    plan = Random(seed).sample(ALL * size.rounds, len(ALL) * size.rounds)
    with ExitStack() as stack:
        faults = set_up(stack, tmp_path_factory.mktemp("faults"), size, seed)
        site, customers, outages = faults.site, faults.customers, []
        customers.start()
        stack.callback(customers.finish, 0)
        for number, fault in enumerate(plan, 1):
            due = size.calls * number // (len(plan) + 2)
            eventually(lambda due=due: len(customers.told) >= due, seconds=300)
            fault(faults)
            outages.append(seconds_until_service(customers))
            print(f"{fault.__name__}: service after {outages[-1]:.1f} s")
        customers.finish(size.calls)

        # Until then, a call that the sidecar has not heard of might still be on its way.
        site.age_calls(minutes=11)
        site.php("do_action( 'selu_bridge_upkeep' );")
        ledger = [row | {"key": key_of(json.loads(row["arguments"]))} for row in site.php(LEDGER)]
        print("Told:", Counter("done" if one.result else one.ran for one in customers.told))
        print("Ledger:", Counter((row["state"], row["code"], row["ran"]) for row in ledger))
        yield SimpleNamespace(
            size=size,
            faults=faults,
            outages=outages,
            told={key_of(one.arguments): one for one in customers.told},
            runs=Counter(faults.on_volume("print(end=open('runs').read())").splitlines()),
            diary=json.loads(faults.on_volume(DIARY)),
            ledger=ledger,
        )


def test_each_acknowledged_booking_exists_once_unless_it_was_cancelled(run):
    acknowledged = [
        one.result for one in run.told.values() if one.result and "name" in one.arguments
    ]
    assert len(run.told) >= run.size.calls
    assert acknowledged

    for booking in acknowledged:
        expected = [booking[part] for part in ("name", "booking_number", "date", "time")]
        found = [row for row in run.diary if row[0] == booking["name"]]
        cancel = run.told.get(str(booking["booking_number"]))
        if cancel is None or cancel.ran == "no":
            assert found == [expected]
        else:
            assert found in ([[]] if cancel.result else [[], [expected]])


def test_no_slot_has_two_bookings(run):
    slots = [(date, time) for _, _, date, time in run.diary]

    assert len(slots) == len(set(slots)) > 0


def test_no_call_ran_twice_and_each_caller_was_told_the_truth(run):
    assert set(run.runs.values()) == {1}
    for key, told in run.told.items():
        assert told.ran in ("maybe", "yes" if key in run.runs else "no"), told


def test_each_call_that_ran_has_one_row_and_each_row_a_true_final_state(run):
    rows = {row["key"]: row for row in run.ledger if row["ran"] != "no"}
    booked = {name for name, *_ in run.diary}
    numbers = {str(number) for _, number, *_ in run.diary}

    assert {row["state"] for row in run.ledger} <= {"done", "failed", "refused"}
    assert len(rows) == sum(row["ran"] != "no" for row in run.ledger)
    assert set(run.runs) <= set(rows)
    for key, row in rows.items():
        assert row["ran"] == "maybe" or key in run.runs, row
        assert row["code"] != "tool_error" or key not in booked, row
        assert row["state"] != "done" or key not in numbers, row
        assert row["state"] == "done" or row["ran"] == "maybe" or not run.told[key].result, row


def test_nothing_is_left_over(run):
    sidecar, site = run.faults.sidecar, run.faults.site
    eventually(lambda: len(sidecar.containers()) == len(sidecar.networks()) == 1)

    assert [one["state"] for one in sidecar.http.get("/v1/status").json()["containers"]] == ["idle"]
    assert list((sidecar.state.folder / "files").glob("*/*")) == []
    assert "Traceback" not in sidecar.log.read_text()
    assert [line for line in site.take_debug_log().splitlines() if "selu-bridge/src" in line] == []


def test_service_came_back_by_itself(run):
    """Only the long form has the machine to itself, and so may judge the time."""
    assert len(run.outages) == len(ALL) * run.size.rounds
    assert run.size is SHORT or max(run.outages) < 10
