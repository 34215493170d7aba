"""A release fills a site and a sidecar, today's code takes them over, and nothing is lost.

The upgrade happens once, in the fixture `shop`, which reads everything at each of its stages.
"""

import json
import re
import shutil
import sys

import pytest
from mcp import Client, StdioServerParameters

from selu_bridge.demo.mcp_clients import over_adapter
from support.agents import connected
from support.capabilities import PROBE, build, config_in
from support.wordpress import PHP, WordPress
from upgrade.client import ask_sidecar, ask_site
from upgrade.shop import RULES, STORED, Shop, booking
from upgrade.versions import RELEASES, TODAY, Release

pytestmark = pytest.mark.slow

STAGES = ("old plugin, new sidecar", "old plugin, synced", "both new", "both new, synced")
# Commands whose output a script may read.
PRINTING = (("pair",), ("pair", "bakery"), ("list",), ("tenant", "list", "--json"))


@pytest.fixture(scope="module", params=RELEASES)
def release(request):
    return Release(request.param)


@pytest.fixture(scope="module")
def running_site(release, tmp_path_factory):
    plugin = tmp_path_factory.mktemp("plugin") / "selu-bridge.zip"
    release.run("plugin-zip", f"--output={plugin}")
    with WordPress(tmp_path_factory.mktemp("site"), print, plugin_zip=plugin) as site:
        shutil.copy(PHP / "wait-for-earlier-requests.php", site.root / "wp-content/mu-plugins")
        yield site


@pytest.fixture(scope="module")
def shop(running_site, release, best_runtime, tmp_path_factory):
    site = running_site
    if best_runtime == "docker":
        # For today's base image, from which today's sidecar reads volumes.
        build(PROBE)
    with Shop(site, release, best_runtime, tmp_path_factory.mktemp("shop")) as shop:
        shop.set_up()
        shop.use()
        shop.answers = {"site": ask_site(shop), "sidecar": ask_sidecar(shop)}
        shop.printed = {command: shop.run(release, *command) for command in PRINTING}
        shop.before = shop.read()

        shop.start_sidecar(TODAY)
        shop.after = {"old plugin, new sidecar": shop.read()}
        undo_sync = shop.save_options()
        site.admin("POST", "/sync")
        shop.after["old plugin, synced"] = shop.read()
        # So that today's plugin meets the catalog which the release's sidecar gave.
        undo_sync()

        shop.replace_plugin(TODAY)
        shop.after["both new"] = shop.read()
        site.admin("POST", "/sync")
        shop.after["both new, synced"] = shop.read()
        yield shop
        assert site.take_debug_log() == ""


def without_new_keys(value, old):
    """JSON objects may gain keys, so only those of `old` are compared."""
    if isinstance(value, dict) and isinstance(old, dict):
        return {key: without_new_keys(value[key], old[key]) for key in old if key in value}
    if isinstance(value, list) and isinstance(old, list) and len(value) == len(old):
        return list(map(without_new_keys, value, old))
    return value


def names_in(bookings):
    return [appointment["name"] for appointment in bookings["appointments"]]


def test_the_release_has_stored_something_of_every_kind(shop):
    stored = shop.before
    logins = ("an application password", "an agent password", "a browser")
    desks = [stored[f"{login}'s workspace"]["result"] for login in logins]

    assert names_in(stored["bookings"]["result"]) == ["Ada", "Grace"]
    assert names_in(stored["a customer's own bookings"]["result"]) == ["Ada"]
    assert names_in(stored["a second tenant's bookings"]) == ["Baker"]
    assert stored["opening hours"]["result"]["times"] == ["10:00", "11:00", "12:00", "13:00"]
    assert stored["the plugin's settings"]["retention_days"] == 30
    assert [desk["workspace"].split(" ", 1)[1] for desk in desks] == list(logins)
    assert desks[0]["cache"] == "in a browser"
    assert config_in(desks[0]) == {"SITE_KEY": "the site's key", "PASSWORD": "pässword"}
    assert len(stored["an agent password's tools"]["tools"]) == len(RULES) + 1
    assert stored["an agent password's limits"] == 401
    assert stored["files"] == ["a few quiet words", "A FEW QUIET WORDS"]
    assert {call["state"] for call in stored["the ledger"]} == {
        "done",
        "failed",
        "refused",
        "waiting",
    }
    assert stored["a call that waits"]["state"] == "waiting"
    assert stored["a repeated write"]["repeat"]
    assert [package["name"] for package in stored["packages"]["packages"]] == ["desk"]


@pytest.mark.parametrize("what", STORED)
def test_what_was_stored_is_whole_at_every_stage(shop, what):
    expected = dict.fromkeys(STAGES, shop.before[what])
    found = {stage: shop.after[stage][what] for stage in STAGES}

    assert without_new_keys(found, expected) == expected


@pytest.mark.parametrize("stage", STAGES)
def test_no_released_tool_is_held(shop, stage):
    abilities = shop.after[stage]["tools and their rules"]["abilities"]
    released = {
        a["name"]: (a["held"], a["withheld"]) for a in abilities if a["exposure"] == "released"
    }

    assert released == dict.fromkeys(RULES, (False, None))


def test_sign_in_and_sign_up_start_off(shop):
    settings = shop.after["both new"]["the plugin's settings"]

    assert (settings["sign_in"], settings["sign_up"]) == (False, False)


def test_the_call_that_waited_runs_once_it_is_approved(shop):
    browser, url = shop.site.logged_in("customer"), shop.waiting["url"]
    nonce = re.search(r'name="_wpnonce" value="(\w+)"', browser.get(url).text)[1]
    browser.post(url, data={"_wpnonce": nonce, "decision": "approve"})

    assert STORED["a call that waits"](shop)["state"] == "done"
    assert names_in(STORED["bookings"](shop)["result"]) == ["Grace"]


def test_the_sidecar_does_not_run_a_remembered_write_again(shop):
    error = shop.book_for_bakery().json()["error"]

    assert (error["code"], error["ran"]) == ("result_expired", "yes")


def test_the_releases_backup_is_restored(shop):
    [backup] = shop.folder.glob("backup/default/bike-workshop.*")
    shop.run(TODAY, "restore", backup, "--tenant=bakery", "--site-id=restored")
    restored = shop.invoke("list_appointments", {}, "bakery", site="restored").json()["result"]

    assert restored == shop.before["bookings"]["result"]


@pytest.mark.parametrize(("api", "ask"), [("site", ask_site), ("sidecar", ask_sidecar)])
def test_every_documented_route_answers_in_the_same_form(shop, api, ask):
    before, after = shop.answers[api], ask(shop)
    refused = [route for route, form in before.items() if "status 200" not in form]

    assert len(before) >= 19
    assert [route for route in refused if "/v1/packages/" not in route] == []
    assert {route: lost for route in before if (lost := before[route] - after[route])} == {}


def test_every_documented_route_is_in_the_sidecars_description(shop):
    plain = lambda path: re.sub(r"\{\w+\}", "{}", path.partition("?")[0])
    paths = shop.api("GET", "/openapi.json").json()["paths"]
    described = {(method.upper(), plain(path)) for path in paths for method in paths[path]}
    documented = shop.release.documented_routes("docs/sidecar.md")

    assert {(method, plain(path)) for method, path in documented} <= described


@pytest.mark.parametrize("command", PRINTING, ids=" ".join)
def test_a_command_prints_what_it_did(shop, command):
    parse = json.loads if "--json" in command else str
    before = parse(shop.printed[command])

    assert without_new_keys(parse(shop.run(TODAY, *command)), before) == before


def test_the_releases_status_command_reads_todays_sidecar(shop):
    reports = json.loads(shop.run(shop.release, "status", "--json"))

    assert {tenant: sorted(report["capabilities"]) for tenant, report in reports.items()} == {
        "default": ["bike-workshop", "desk"],
        "bakery": ["bike-workshop", "desk"],
    }


@pytest.mark.parametrize("whose", ["the release's", "today's"])
def test_the_surface_that_the_release_wrote_still_holds(shop, whose):
    version = TODAY if whose == "today's" else shop.release

    assert shop.run_as_admin(version, "surface", f"--check={shop.folder}/surface.json")


def over_the_releases_command(shop):
    arguments = ["-m", "selu_bridge", "mcp", "--site", shop.site.url]
    environment = shop.release.environment | shop.login("robot")
    return Client(StdioServerParameters(command=sys.executable, args=arguments, env=environment))


def over_the_adapter(shop):
    if not shop.site.has_adapter:
        pytest.skip("needs the MCP Adapter")
    return over_adapter(shop.site, shop.site.users["robot"])


@pytest.mark.parametrize("connect", [over_the_releases_command, over_the_adapter])
def test_an_agent_goes_on_with_its_password(shop, connect):
    tools = shop.before["an agent password's tools"]["tools"]
    with connected(connect(shop)) as agent:
        assert set(agent.tools()) == {tool["name"] for tool in tools}
        assert agent.result("desk__read")["workspace"] == "by an agent password"
        refusal = agent.error("bike-workshop__book_appointment", booking("Robot", "09:00"))

    assert "taken" in refusal
