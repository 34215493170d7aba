"""Installing, updating and removing while the site and the sidecar run."""

import pytest

from support.capabilities import PROBE, SHARED, build, config_in, write_probe

NOTE = {"path": "$SELU_BRIDGE_DATA/note"}
KEEPER = {"sharing": SHARED, "credentials": [{"name": "KEY", "scope": "system", "required": False}]}


@pytest.mark.slow
def test_an_update_keeps_what_another_package_never_gets(
    site, start_sidecar, cli_main, best_runtime, tmp_path
):
    if best_runtime == "docker":
        build(PROBE)
    api = start_sidecar(best_runtime)
    options = ("--state", api.state.folder, "--runtime", best_runtime)
    first = write_probe(tmp_path / "first", "notes", bridge={"storage": True}, **KEEPER)
    assert cli_main("install", first, *options).returncode == 0
    site.reset(api)
    site.release("notes/file", "notes/about")
    site.configure("notes", "credentials", {"KEY": "the first key"})
    site.result("customer", "notes__file", NOTE | {"text": "kept"})
    before = site.result("customer", "notes__about")["instance"]

    write_probe(tmp_path / "first", "notes", bridge={"storage": True, "label": "Two"}, **KEEPER)
    assert cli_main("update", "notes", first, *options).returncode == 0
    assert site.result("customer", "notes__about")["instance"] == before
    site.admin("POST", "/sync")
    site.configure("notes", "accept")
    after = site.result("customer", "notes__about")
    assert (after["instance"] != before, config_in(after)) == (True, {"KEY": "the first key"})
    assert site.result("customer", "notes__file", NOTE) == {"text": "kept"}

    assert cli_main("remove", "notes", *options[:2]).returncode == 0
    assert site.error("customer", "notes__about")["code"] == "selu_bridge_unknown_tool"

    second = write_probe(
        tmp_path / "second", "notes", bridge={"storage": True, "label": "Other"}, **KEEPER
    )
    assert cli_main("install", second, *options).returncode == 0
    assert site.error("customer", "notes__about")["code"] == "selu_bridge_stale_pin"
    site.admin("POST", "/sync")
    site.release("notes/file", "notes/about")
    assert config_in(site.result("customer", "notes__about")) == {}
    assert "failure" in site.result("customer", "notes__file", NOTE)
    assert cli_main("remove", "notes", "--delete-data", *options[:2]).returncode == 0
