"""Runs the scripts of docs/many-sites.md on three sites."""

import json
import os
import re
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest

from support import ROOT, WORKSHOP, eventually
from support.capabilities import PROBE, build, future_date
from support.versioned import Operator
from support.wordpress import WordPress
from support.wp_cli import write_wp

SET_UP, UPDATE = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/many-sites.md").read_text(), re.S)
TOOLS = ("next-free", "book-appointment", "cancel-appointment", "list-appointments")


def book(site, user, time):
    arguments = {"date": future_date("Wed"), "time": time, "service": "repair", "name": user}
    return site.call(user, "bike-workshop__book_appointment", arguments).json()


@pytest.mark.docker
@pytest.mark.slow
def test_three_bare_sites_become_one_shop_and_one_tries_an_update_under_load(
    site, start_sidecar, cli_main, tmp_path, request
):
    wp = write_wp(site, tmp_path / "bin")
    build(PROBE)
    api = start_sidecar("docker")
    operator = Operator(api, cli_main, tmp_path)
    package = shutil.copytree(WORKSHOP, tmp_path / "bike-workshop")
    operator("install", package)
    request.addfinalizer(lambda: operator("remove", "bike-workshop", "--delete-data"))
    site.reset(api)
    site.release(*(f"bike-workshop/{tool}" for tool in TOOLS))
    site.configure("bike-workshop", "settings", {"opens_at": "07:00"})

    def run(script):
        path = os.pathsep.join(
            [str(wp.parent), str(Path(sys.executable).parent), os.environ["PATH"]]
        )
        variables = os.environ | {"PATH": path, "SELU_BRIDGE_STATE": str(api.state.folder)}
        done = subprocess.run(
            ["sh", "-c", script], cwd=tmp_path, env=variables, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    stack = ExitStack()
    request.addfinalizer(stack.close)
    shops = {
        name: stack.enter_context(WordPress(tmp_path / name, print, with_adapter=False))
        for name in ("north", "south", "east")
    }
    aliases = [
        f"@{name}:\n  path: {one.root}\n" for name, one in (shops | {"staging": site}).items()
    ]
    (tmp_path / "wp-cli.yml").write_text("".join(aliases))
    for name in shops:
        run(f"wp @{name} plugin uninstall selu-bridge --deactivate")

    run(SET_UP)
    for shop in shops.values():
        assert shop.admin("GET", "/config") == json.loads((tmp_path / "shop.json").read_text())
        assert "result" in book(shop, "customer", "07:00")

    north, done, answers = shops["north"], threading.Event(), []

    def book_and_cancel(user, time):
        while not done.is_set():
            answers.append(booked := book(north, user, time))
            number = {"booking_number": booked["result"]["booking_number"]}
            answers.append(north.call(user, "bike-workshop__cancel_appointment", number).json())

    customers = [(north.add_agent_user(f"rider{n}", "customer"), f"1{n}:00") for n in range(3)]
    with (package / "main.py").open("a") as code:
        code.write("# One more line.\n")
    with ThreadPoolExecutor() as threads:
        loads = [threads.submit(book_and_cancel, *customer) for customer in customers]
        try:
            printed = run(UPDATE)
            so_far = len(answers)
            eventually(lambda: len(answers) > so_far + 6 or any(load.done() for load in loads))
        finally:
            done.set()

    assert [answer for answer in answers if "result" not in answer] == []
    assert [load.result() for load in loads] == [None] * 3
    print(f"{len(answers)} calls were made during the update.")
    assert "+# One more line." in printed
    places = [printed.rindex(text) for text in (north.url, "  Version 1 of", shops["east"].url)]
    assert places == sorted(places)
    rows = north.php(
        "return $GLOBALS['wpdb']->get_col( 'SELECT image_id FROM wp_selu_bridge_calls ORDER BY id' );"
    )
    assert (len(set(rows)), rows[0]) == (2, rows[-1])
    [kept] = north.result("customer", "bike-workshop__list_appointments")["appointments"]
    assert kept["time"] == "07:00"
    assert [shop.take_debug_log() for shop in shops.values()] == [""] * 3
