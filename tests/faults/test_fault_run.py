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
from support.capabilities import build, future_date
from support.faults.customers import Customers, key_of
from support.faults.injection import ALL, VOLUME_MB, Faults
from support.network.servers import engine_relay
from support.wordpress import WordPress

pytestmark = pytest.mark.docker
LONG = SimpleNamespace(clients=32, calls=5000, faults=ALL * 2, pause=0)
SHORT = SimpleNamespace(clients=6, calls=100, faults=ALL, pause=0.3)
SMOKE = SimpleNamespace(clients=3, calls=15, faults=[Faults.kill_the_sidecar], pause=0.3)
READ_BOOKINGS = """
import json, sqlite3
rows = sqlite3.connect('bookings.sqlite3').execute('SELECT name, number, date, time FROM bookings')
print(json.dumps(rows.fetchall()))
"""
LEDGER = "return $GLOBALS['wpdb']->get_results( \"SELECT state, code, ran, arguments FROM wp_selu_bridge_calls WHERE is_write AND state <> 'repeat'\" );"


def copy_recording_workshop(folder):
    shutil.copytree(WORKSHOP, folder)
    shutil.copy(FIXTURES / "recording_workshop.py", folder)
    for name, old, new in [
        ("Dockerfile", "main.py", "recording_workshop.py"),
        ("manifest.yaml", "timeout_seconds: 20", "timeout_seconds: 3"),
        ("manifest.yaml", "maximum: 1000\n", "maximum: 1000\n        default: 0\n"),
    ]:
        (folder / name).write_text((folder / name).read_text().replace(old, new))
    return folder


def set_up(stack, folder, size, seed):
    docker, workshop = (
        stack.enter_context(engine.connect()),
        copy_recording_workshop(folder / "shop"),
    )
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
    site.result("customer", "bike-workshop__free_slots", {"date": future_date("Tue")})

    mounts = {"VolumesFrom": [sidecar.containers()[0]["Id"]], "NetworkMode": "none"}
    pause = ["python", "-c", "import signal; signal.pause()"]
    config = {"Image": image, "Cmd": pause, "User": "1000", "HostConfig": mounts}
    volume_container = docker.create_container_from_config(config)["Id"]
    stack.callback(docker.remove_container, volume_container, force=True)
    docker.start(volume_container)
    return Faults(
        site,
        sidecar,
        relay,
        docker,
        Customers(site, size.clients, seed, size.pause),
        volume_container,
    )


def seconds_until_service(customers):
    """The time until the tool answers a call that was made after this moment."""
    now, since = time.monotonic(), len(customers.outcomes)
    served = lambda: [
        t.ended for t in customers.outcomes[since:] if t.ran == "yes" and t.began > now
    ]
    return min(eventually(served)) - now


@pytest.fixture(scope="module", params=["smoke", pytest.param("all", marks=pytest.mark.slow)])
def run(request, tmp_path_factory):
    """Does the whole run once. The tests then check its records."""
    full_size = LONG if request.config.getoption("--long-faults") else SHORT
    size = SMOKE if request.param == "smoke" else full_size
    seed = request.config.getoption("--fault-seed")
    plan = Random(seed).sample(size.faults, len(size.faults))
    with ExitStack() as stack:
        faults = set_up(stack, tmp_path_factory.mktemp("faults"), size, seed)
        site, customers, outages = faults.site, faults.customers, []
        customers.start()
        stack.callback(customers.finish, 0)
        for number, fault in enumerate(plan, 1):
            due = size.calls * number // (len(plan) + 2)
            eventually(lambda due=due: len(customers.outcomes) >= due, seconds=300)
            fault(faults)
            outages.append(seconds_until_service(customers))
            print(f"{fault.__name__}: service after {outages[-1]:.1f} s")
        customers.finish(size.calls)

        # The plugin waits this long before it decides that a call never reached the sidecar.
        site.age_calls(minutes=11)
        site.php("do_action( 'selu_bridge_upkeep' );")
        ledger = [row | {"key": key_of(json.loads(row["arguments"]))} for row in site.php(LEDGER)]
        print("Outcomes:", Counter("done" if one.result else one.ran for one in customers.outcomes))
        print("Ledger:", Counter((row["state"], row["code"], row["ran"]) for row in ledger))
        yield SimpleNamespace(
            size=size,
            faults=faults,
            outages=outages,
            outcomes={key_of(one.arguments): one for one in customers.outcomes},
            runs=Counter(faults.on_volume("print(end=open('runs').read())").splitlines()),
            bookings=json.loads(faults.on_volume(READ_BOOKINGS)),
            ledger=ledger,
        )


def test_each_acknowledged_booking_exists_once_unless_it_was_cancelled(run):
    acknowledged = [
        one.result for one in run.outcomes.values() if one.result and "name" in one.arguments
    ]
    assert len(run.outcomes) >= run.size.calls
    assert acknowledged

    for booking in acknowledged:
        expected = [booking[part] for part in ("name", "booking_number", "date", "time")]
        found = [row for row in run.bookings if row[0] == booking["name"]]
        cancel = run.outcomes.get(str(booking["booking_number"]))
        if cancel is None or cancel.ran == "no":
            assert found == [expected]
        else:
            assert found in ([[]] if cancel.result else [[], [expected]])


def test_no_slot_has_two_bookings(run):
    slots = [(date, time) for _, _, date, time in run.bookings]

    assert len(slots) == len(set(slots)) > 0


def test_no_call_ran_twice_and_each_caller_was_told_the_truth(run):
    assert set(run.runs.values()) == {1}
    for key, outcome in run.outcomes.items():
        assert outcome.ran in ("maybe", "yes" if key in run.runs else "no"), outcome


def test_each_call_that_ran_has_one_row_and_each_row_a_true_final_state(run):
    rows = {row["key"]: row for row in run.ledger if row["ran"] != "no"}
    booked = {name for name, *_ in run.bookings}
    numbers = {str(number) for _, number, *_ in run.bookings}

    assert {row["state"] for row in run.ledger} <= {"done", "failed", "refused"}
    assert len(rows) == sum(row["ran"] != "no" for row in run.ledger)
    assert set(run.runs) <= set(rows)
    for key, row in rows.items():
        assert row["ran"] == "maybe" or key in run.runs, row
        assert row["code"] != "tool_error" or key not in booked, row
        assert row["state"] != "done" or key not in numbers, row
        assert row["state"] == "done" or row["ran"] == "maybe" or not run.outcomes[key].result, row


def test_nothing_is_left_over(run):
    sidecar, site = run.faults.sidecar, run.faults.site
    eventually(lambda: len(sidecar.containers()) == len(sidecar.networks()) == 1)

    assert [one["state"] for one in sidecar.http.get("/v1/status").json()["containers"]] == ["idle"]
    assert list((sidecar.state.folder / "files").glob("*/*")) == []
    assert "Traceback" not in sidecar.log.read_text()
    assert [line for line in site.take_debug_log().splitlines() if "selu-bridge/src" in line] == []


def test_service_came_back_by_itself(run):
    """The time is checked only in the long form, which has the machine to itself."""
    assert len(run.outages) == len(run.size.faults)
    assert run.size is not LONG or max(run.outages) < 10
