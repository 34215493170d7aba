"""The commands that only talk to a site, without Unix's modules and with Windows' code page."""

import json
import os
import sys
import tomllib

import pytest
from mcp import Client, StdioServerParameters
from packaging.requirements import Requirement

from support import ROOT
from support.agents import connected
from support.capabilities import write_probe
from support.scripted_model import calls, model, says

LIKE_WINDOWS = {
    "PYTHONPATH": str(ROOT / "tests/support/like_windows"),
    "PYTHONIOENCODING": "cp1252",
    # With these, a file that is opened without an encoding takes only ASCII.
    "LC_ALL": "C",
    "PYTHONUTF8": "0",
    "PYTHONCOERCECLOCALE": "0",
}
TEXT = "Größe → 自転車"


def variables(site, user):
    login = {"SELU_BRIDGE_WP_USER": user, "SELU_BRIDGE_WP_PASSWORD": site.users[user].app_password}
    return LIKE_WINDOWS | login | {"SELU_BRIDGE_SITE": site.url}


def test_windows_is_asked_for_no_package_that_lacks_a_wheel_there():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    needs = [Requirement(line) for line in project["dependencies"]]
    on = lambda system: {
        one.name for one in needs if not one.marker or one.marker.evaluate({"sys_platform": system})
    }

    assert on("linux") - on("win32") == {"uvloop", "phpserialize"}


def test_the_help_works_and_another_command_says_that_it_needs_linux(cli):
    shown, refused = (cli(word, env=os.environ | LIKE_WINDOWS) for word in ("--help", "serve"))

    assert (shown.returncode, refused.returncode) == (0, 1)
    assert "surface" in shown.stdout
    assert "selu-bridge serve needs Linux" in refused.stderr


def test_mcp_serves_a_sites_tools(site):
    site.release("probe/echo")
    server = StdioServerParameters(
        command=sys.executable, args=["-m", "selu_bridge", "mcp"], env=variables(site, "customer")
    )

    with connected(Client(server)) as agent:
        assert agent.result("probe__echo", {"text": TEXT}) == {"text": TEXT}


@pytest.mark.slow
def test_agent_and_surface_print_and_write_utf8(site, serve, cli, tmp_path):
    tool = {"name": "echo", "description": TEXT, "input_schema": {}}
    write_probe(tmp_path, "probe", tools=[tool])
    serve("probe/echo")
    run = lambda *words: cli(*words, env=os.environ | variables(site, "admin"), encoding="utf-8")
    file = tmp_path / "surface.json"

    with model([calls("probe__echo", {"text": TEXT}), says(TEXT)]) as (url, _):
        answered = run("agent", "Echo", "--model=mock", f"--base-url={url}", "--yes")
    run("surface", "--write", file)

    assert (answered.returncode, answered.stdout) == (0, f"{TEXT}\n")
    assert TEXT in answered.stderr
    assert TEXT in json.loads(file.read_bytes())["tools"]["probe/echo"]["description"]
    assert run("surface", "--check", file).returncode == 0
