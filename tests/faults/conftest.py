"""Does the fault run once. The tests then check its records."""

import time
import warnings
from collections import defaultdict
from contextlib import ExitStack
from random import Random
from types import SimpleNamespace

import pytest

from support import eventually
from support.faults import records
from support.faults.customers import Customers
from support.faults.defects import DEFECTS, Defect
from support.faults.figures import print_figures, write_traces
from support.faults.injection import ALL, FULL_DISKS, Faults
from support.faults.shop import Shop

# In the long form, each fault strikes once in so many calls. A longer run spaces them out instead,
# since the outages would take most of its time.
CALLS_A_ROUND = 2500
MOST_ROUNDS = 10


def size_of(form, option):
    if form == "smoke":
        return SimpleNamespace(clients=3, calls=15, faults=[Faults.kill_the_sidecar], pause=0.1)
    if name := option("--fault-defect"):
        if name not in DEFECTS:
            raise pytest.UsageError(f"--fault-defect is one of: {', '.join(DEFECTS)}.")
        return SimpleNamespace(clients=8, calls=150, faults=[DEFECTS[name].fault] * 2, pause=0)
    if option("--long-faults"):
        calls = option("--fault-calls")
        rounds = min(MOST_ROUNDS, max(1, round(calls / CALLS_A_ROUND)))
        return SimpleNamespace(clients=32, calls=calls, faults=ALL * rounds, pause=0)
    return SimpleNamespace(clients=6, calls=100, faults=ALL, pause=0.2)


def strike(faults, plan, calls):
    """Returns each fault's times until service, and those that went wrong, which end no run."""
    outages, misses, outcomes = defaultdict(list), [], faults.customers.outcomes
    for number, fault in enumerate(plan, 1):
        due, name = calls * number // (len(plan) + 2), fault.__name__
        eventually(lambda due=due: len(outcomes) >= due, seconds=600)
        began = time.monotonic()
        try:
            fault(faults)
        except Exception as error:
            misses.append(f"{name} after {len(outcomes)} calls: {error!r}")
            print(misses[-1])
        lasted = time.monotonic() - began
        outages[name].append(faults.seconds_until_service())
        print(
            f"{len(outcomes)}: {name} for {lasted:.1f} s, service after {outages[name][-1]:.1f} s"
        )
    return outages, misses


@pytest.fixture(scope="module", params=["smoke", pytest.param("all", marks=pytest.mark.slow)])
def run(request, tmp_path_factory, cli_main):
    option, is_whole = request.config.getoption, request.param == "all"
    size, seed = size_of(request.param, option), option("--fault-seed")
    defect = DEFECTS.get(is_whole and option("--fault-defect"), Defect())
    plan = Random(seed).sample(size.faults, len(size.faults))
    with ExitStack() as stack:
        folder = tmp_path_factory.mktemp("faults")
        shop = Shop(stack, folder, is_whole, size.calls, defect, cli_main)
        if is_whole and not shop.disks:
            warnings.warn(
                "The full disks are left out: they need the right to mount.", stacklevel=1
            )
            plan = [fault for fault in plan if fault not in FULL_DISKS]
        customers = Customers(shop, size.clients, seed, size.pause)
        faults, began = Faults(shop, customers), time.monotonic()
        customers.start()
        stack.callback(customers.finish, 0)
        outages, misses = strike(faults, plan, size.calls)
        customers.finish(size.calls)
        seconds = time.monotonic() - began

        ledger = records.closed_ledger(shop)
        mail, other_mail = records.mail(shop.site)
        run = SimpleNamespace(
            size=size,
            seed=seed,
            seconds=seconds,
            is_long=is_whole and option("--long-faults") and not defect.check,
            shop=shop,
            outages=outages,
            misses=misses,
            backups=faults.backups,
            outcomes={one.ticket: one for one in customers.outcomes},
            retried=customers.retried,
            addresses=customers.addresses,
            connections=[one for agent in customers.agents for one in agent.connections],
            runs=records.runs(shop),
            diary=records.diary(shop),
            notes=records.notes(shop),
            ledger=ledger,
            mail=mail,
            other_mail=other_mail,
        )
        print_figures(run)
        write_traces(run, shop.folder / "calls.txt")
        if defect.check:
            print(f"With this defect, the test with {defect.check} in its name must fail.")
        yield run
