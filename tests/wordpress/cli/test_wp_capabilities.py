"""Containers, stored data, changes, versions and packages with the real WP-CLI."""

import pytest
import yaml

from support.capabilities import PROBE, SHARED, write_probe
from support.inputs.packages import registry_routes, serving, tar_gz

pytestmark = pytest.mark.slow
NOTE = {"path": "$SELU_BRIDGE_DATA/note"}


def write_notes(parent, description="Reads a note."):
    tools = yaml.safe_load((PROBE / "manifest.yaml").read_text())["tools"]
    tools = [
        tool | {"description": description} if tool["name"] == "file" else tool for tool in tools
    ]
    return write_probe(parent, "notes", bridge={"storage": True}, sharing=SHARED, tools=tools)


def note(site, **text):
    return site.result("customer", "notes__file", NOTE | text).get("text")


def test_data_and_containers(site, serve, wp, tmp_path, tmp_path_factory):
    write_notes(tmp_path)
    api = serve("notes/file", "notes/misbehave")
    backup = tmp_path_factory.mktemp("backups") / "notes.tar.gz"
    note(site, text="kept")
    wp(f"data backup notes {backup}")
    assert ([*backup.parent.iterdir()], backup.stat().st_mode & 0o77) == ([backup], 0)
    assert "--yes" in wp.error("data delete notes")
    wp("data delete notes --yes")
    assert note(site) is None
    wp(f"data restore notes {backup} --yes")
    assert note(site) == "kept"

    site.error("customer", "notes__misbehave", {"how": "refuse", "says": "\x1b[2Jhello"})
    assert "hello" in wp("container logs notes")
    wp("container stop notes")
    assert not api.containers()
    wp("container restart notes")
    assert wp.json("container list --field=capability") == ["notes"]


def test_a_held_tool_is_shown_and_accepted_but_not_released_unseen(site, serve, wp, tmp_path):
    write_notes(tmp_path)
    serve("notes/file")
    write_notes(tmp_path, "Reads any note.")
    assert b"Try: wp selu-bridge accept notes" in wp.run("sync").stderr
    assert "wp selu-bridge accept" in wp.error("tool release notes --yes")
    shown = wp("accept notes", "y\n")
    assert shown.index("- Reads a note.") < shown.index("+ Reads any note.") < shown.index("[y/n]")
    assert "notes__file" in site.listed("customer")


def test_an_update_is_accepted_and_taken_back(site, start_sidecar, cli_main, wp, tmp_path):
    api = start_sidecar("process")
    options = ("--state", api.state.folder, "--runtime", "process")
    assert cli_main("install", write_notes(tmp_path), *options).returncode == 0
    site.reset(api)
    site.release("notes/file")
    note(site, text="before")
    newer = write_notes(tmp_path, "Reads any note.")
    assert cli_main("update", "notes", newer, *options).returncode == 0

    assert "+ Reads any note." in wp("version diff notes")
    assert "This site runs: Version 2" in wp("accept notes --yes")
    assert wp.json("version list --fields=version,status") == [
        {"version": 2, "status": "running"},
        {"version": 1, "status": "previous"},
    ]
    note(site, text="after")
    assert "nothing is lost" in wp("version diff notes --back")
    unanswered = wp.run("version back notes")
    assert (unanswered.returncode, b"nothing is lost" in unanswered.stdout) == (1, True)
    shown = wp("version back notes --restore-data", "y\n")
    assert shown.index("is dropped") < shown.index("[y/n]") < shown.index("runs: Version 1")
    assert note(site) == "before"


@pytest.mark.docker
def test_a_package_is_installed_and_removed(site, start_sidecar, docker, wp, tmp_path):
    archive = tmp_path / "notes.tar.gz"
    with serving(registry_routes("notes", "1", str(tmp_path).encode())) as (host, _):
        tool = {"name": "jot", "description": "Jots a note.", "input_schema": {}}
        manifest = {"id": "notes", "image": f"{host}/notes:1", "tools": [tool], "sharing": SHARED}
        manifest["bridge"] = {"storage": True}
        archive.write_bytes(tar_gz(("manifest.yaml", yaml.safe_dump(manifest).encode())))
        variables = {"SELU_BRIDGE_ALLOW_INSTALL": 1, "SELU_BRIDGE_PRIVATE_HOST": host}
        site.reset(start_sidecar("docker", **variables))
        try:
            with site.plugin("define( 'DISALLOW_FILE_MODS', true );"):
                assert "DISALLOW_FILE_MODS" in wp.error(f"package install {archive} --yes")
            snippet = '{"mcpServers": {"clock": {"command": "uvx", "args": ["a-clock==1.0"]}}}'
            reviewed = wp.run("package add-server -", snippet)
            assert (reviewed.returncode, b"clock: " in reviewed.stdout) == (1, True)
            assert "keep data for this site" in wp(f"package install {archive} --yes")
            assert site.ability("notes/jot")["exposure"] != "released"
            wp(f"package install {archive} --update=notes --yes")
            assert wp.json("version list --fields=version") == [{"version": 2}]
            wp("package remove notes --delete-data --yes")
            assert wp.json("package list") == site.admin("GET", "/abilities")["abilities"] == []
        finally:
            for image in docker.images(f"{host}/notes", quiet=True):
                docker.remove_image(image, force=True)
