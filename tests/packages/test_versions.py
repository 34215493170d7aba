"""Each site runs the version that it accepted, switches between versions, and keeps its data."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from selu_bridge.packages.cleanup import remove_unused_if_idle
from selu_bridge.packages.sources import PackageSource
from selu_bridge.state.site_versions import SiteVersions
from support import eventually
from support.capabilities import PROBE, build, write_mcp_probe, write_probe
from support.versioned import Operator, write_notes


class Shop:
    """A site as the sidecar sees it. It sends the pins of its last sync."""

    def __init__(self, api, name):
        self.api, self.name, self.notes = api, name, None

    def sync(self):
        accepted = {self.notes["installation"]: self.notes["pin"]} if self.notes else {}
        body = {"site": self.name, "site_url": f"https://{self.name}.example", "accepted": accepted}
        [self.notes] = self.api.http.post("/v1/catalog", json=body).json()["capabilities"]
        return [
            self.notes[key] and self.notes[key]["number"]
            for key in ("previous", "version", "update")
        ]

    def call(self, tool, **arguments):
        [pin] = [one["pin"] for one in self.notes["tools"] if one["name"] == tool]
        answer = self.api.invoke(f"notes/{tool}", arguments, site=self.name, pin=pin).json()
        return answer.get("result") or answer["error"]

    def version(self, method, number, **body):
        route = f"/v1/capabilities/notes/versions/{number}?site={self.name}"
        return self.api.http.request(method, route, json=body or None).json()


@pytest.fixture
def api(start_sidecar):
    return start_sidecar("process")


@pytest.fixture
def operator(api, cli_main, tmp_path):
    operator = Operator(api, cli_main, tmp_path)
    operator.publish(1)
    return operator


@pytest.fixture
def shop(api, operator):
    shop = Shop(api, "shop")
    shop.sync()
    shop.call("add", text="first")
    return shop


def test_a_site_switches_without_a_failed_call_and_goes_back_with_or_without_its_data(
    api, operator, shop, tmp_path
):
    other = Shop(api, "other")
    other.sync()
    operator.publish(2, about="Reads them all.")
    assert (shop.sync(), shop.call("read")["version"]) == ([None, 1, 2], 1)
    assert Shop(api, "new").sync() == [None, 2, None]
    review = shop.version("GET", 2)
    assert [file["path"] for file in review["files"]] == ["main.py", "manifest.yaml"]
    assert "-VERSION = 1\n+VERSION = 2" in review["files"][0]["diff"]

    is_busy = lambda: api.http.get("/v1/status").json()["containers"][0]["state"] == "busy"
    with ThreadPoolExecutor() as threads:
        running = threads.submit(shop.call, "add", text="second", once_there_is=f"{tmp_path}/go")
        eventually(is_busy)
        shop.version("POST", 2)
        # It still has the pins of version 1.
        late = threads.submit(shop.call, "read")
        (tmp_path / "go").touch()
    assert running.result()["version"] == 1
    assert late.result() == {"version": 2, "notes": ["first", "second"]}
    assert (shop.sync(), other.call("read")["version"]) == ([1, 2, None], 1)
    assert "Version 1 of 20" in (listed := operator("versions"))
    assert listed.index("shop.example") < listed.index("Version 1") < listed.index("other.example")

    shop.call("add", text="third")
    shop.version("POST", 1)
    assert shop.call("read") == {"version": 1, "notes": ["first", "second", "third"]}
    shop.version("POST", 2)
    shop.sync()
    shop.call("add", text="fourth")
    made_at = shop.version("GET", 1)["backup_at"]
    assert "no longer kept" in shop.version("POST", 1, restore_backup_at=1)["error"]["message"]
    assert shop.call("read")["version"] == 2
    shop.version("POST", 1, restore_backup_at=made_at)
    assert shop.call("read") == {"version": 1, "notes": ["first", "second", "third"]}

    # What was dropped can still be restored.
    for number in (2, 1):
        shop.version("POST", number)
        shop.sync()
        shop.call("read")
    [dropped] = api.state.folder.glob("before-update/*/replaced-2-*")
    api.http.post("/v1/capabilities/notes/data?site=shop", content=dropped.read_bytes())
    assert shop.call("read")["notes"][-1] == "fourth"
    api.http.delete("/v1/capabilities/notes/data?site=shop")
    assert not dropped.parent.exists()


@pytest.mark.slow
def test_a_version_never_gets_data_that_could_not_be_backed_up(api, operator, shop):
    operator.publish(2)
    scratch = api.state.folder / "scratch"
    scratch.rmdir()
    shop.version("POST", 2)
    refusal = shop.call("add", text="second")
    assert (refusal["ran"], "could not be backed up" in refusal["message"]) == ("no", True)
    shop.version("POST", 1)
    assert shop.call("read") == {"version": 1, "notes": ["first"]}

    scratch.mkdir()
    shop.version("POST", 2)
    shop.call("add", text="second")
    scratch.rmdir()
    made_at = shop.version("GET", 1)["backup_at"]
    route = "/v1/capabilities/notes/versions/1?site=shop"
    assert api.http.post(route, json={"restore_backup_at": made_at}).is_error
    assert shop.call("read") == {"version": 2, "notes": ["first", "second"]}


@pytest.mark.slow
def test_only_a_sites_own_switch_lets_the_old_pins_pass_and_only_for_a_while(api, operator, shop):
    operator.publish(2, about="Reads them all.")
    shop.version("POST", 2)
    with SiteVersions(api.state).editing() as uses:
        for use in uses.values():
            use.left_at -= 61
    assert shop.call("read")["code"] == "stale_pin"

    shop.sync()
    assert "is offered version 1" in operator("withdraw", "notes", 2)
    assert shop.call("read")["code"] == "stale_pin"
    assert (shop.sync(), shop.notes["withdrawn"]) == ([None, 1, None], 2)
    assert "was withdrawn" in shop.call("read")["message"]
    shop.version("POST", 1)
    assert shop.call("read")["version"] == 1
    assert "no version 2 of notes" in shop.version("POST", 2)["error"]["message"]
    assert "to version 3" in operator.publish(3)


@pytest.mark.slow
def test_who_follows_the_newest_version(api, operator, shop, tmp_path):
    operator("update", "notes", tmp_path / "notes")
    assert shop.sync() == [None, 2, None], "the same files are no update"
    operator.publish(3, about="Reads them all.")

    copy = Shop(api, "copy")
    copy.notes = shop.notes
    assert (copy.call("read")["version"], copy.sync()) == (1, [None, 2, 3])
    assert api.result("notes/read")["version"] == 3
    # A plugin that knows no versions.
    api.http.post("/v1/catalog", json={"site": "shop"})
    assert shop.call("read")["code"] == "stale_pin"
    assert api.result("notes/read", site="shop") == {"version": 3, "notes": ["first"]}
    [copy] = api.state.folder.glob("before-update/*/*.gz")
    assert copy.name.startswith("left-by-1-")


@pytest.mark.slow
def test_a_call_that_waits_never_starts_on_a_withdrawn_version(api, operator, shop, tmp_path):
    operator.publish(2, sharing={"mode": "shared", "max_concurrent": 1})
    shop.version("POST", 2)
    shop.sync()
    state = lambda: api.http.get("/v1/status").json()["containers"]
    queue = lambda: api.http.get("/v1/queue?site=shop").json()["calls"]
    with ThreadPoolExecutor() as threads:
        running = threads.submit(shop.call, "add", text="runs", once_there_is=f"{tmp_path}/go")
        eventually(lambda: [one["state"] for one in state()] == ["busy"] and not queue())
        waiting = threads.submit(shop.call, "add", text="waits")
        eventually(queue)
        operator("withdraw", "notes", 2)
        eventually(lambda: not queue())
        (tmp_path / "go").touch()
    assert running.result() == {"version": 2, "notes": ["first", "runs"]}
    assert (waiting.result()["code"], waiting.result()["ran"]) == ("cancelled", "no")


@pytest.mark.slow
def test_a_site_keeps_a_capability_that_an_update_has_dropped(api, cli_main, tmp_path):
    operator, shop = Operator(api, cli_main, tmp_path), Shop(api, "shop")
    (tmp_path / "agent.yaml").write_text("id: desk")
    notes = write_notes(tmp_path / "capabilities", 1)
    write_probe(tmp_path / "capabilities", "probe")
    operator("install", tmp_path)
    body = {"site": "shop", "accepted": {}}
    shop.notes = api.http.post("/v1/catalog", json=body).json()["capabilities"][0]
    (notes / "manifest.yaml").unlink()
    operator("update", "desk", tmp_path)
    assert shop.call("read")["version"] == 1
    assert api.error("notes/read", site="new")["code"] == "unknown_tool"


@pytest.mark.slow
def test_an_mcp_server_keeps_its_version_too(api, cli_main, tmp_path):
    operator, shop = Operator(api, cli_main, tmp_path), Shop(api, "shop")
    operator("install", write_mcp_probe(tmp_path, "notes"))
    shop.sync()
    first = shop.call("about")["instance"]
    operator("update", "notes", write_mcp_probe(tmp_path, "notes", bridge={"label": "Two"}))
    assert (shop.sync(), shop.call("about")["instance"]) == ([None, 1, 2], first)
    shop.version("POST", 2)
    assert shop.call("about")["instance"] != first
    assert (shop.sync(), shop.notes["label"]) == ([1, 2, None], "Two")


@pytest.mark.docker
@pytest.mark.slow
def test_images_go_once_no_site_needs_them(start_sidecar, cli_main, docker, tmp_path):
    build(PROBE)
    api = start_sidecar("docker")
    operator, shop = Operator(api, cli_main, tmp_path), Shop(api, "shop")
    operator.publish(1)
    key = api.state.packages()[0].key
    kept = lambda: [version.number for version in api.state.packages()[0].versions]
    images = lambda: len(docker.images(f"selu-bridge/notes:{key}-*"))
    try:
        shop.sync()
        for version in (2, 3, 4):
            operator.publish(version)
        assert (kept(), images(), shop.call("add", text="a")["version"]) == ([1, 3, 4], 3, 1)
        for version in (3, 4):
            shop.version("POST", version)
            shop.sync()
            assert shop.call("read") == {"version": version, "notes": ["a"]}
        remove_unused_if_idle(api.state)
        assert (kept(), images()) == ([3, 4], 2)
    finally:
        operator("remove", "notes", "--delete-data")
    assert (images(), list(api.state.folder.glob("before-update/*"))) == (0, [])


def test_withdrawing_names_what_can_be_done_instead(installer, state, cli_main, tmp_path):
    installer.install(PackageSource(str(write_notes(tmp_path, 1))))
    # As release 0.2.0 wrote it.
    stored = json.loads(state.packages_file.read_text())
    for key in ("number", "highest_number", "installed_at", "earlier"):
        del stored["packages"][0][key]
    state.packages_file.write_text(json.dumps(stored))
    withdraw = lambda number: cli_main("withdraw", "notes", number, "--state", state.folder).stderr
    assert "has no version 7. It has 1." in withdraw(7)
    assert "selu-bridge remove notes" in withdraw(1)
    assert "  Version 1\n" in cli_main("versions", "--state", state.folder).stdout
