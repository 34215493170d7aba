"""`new`, `call`, the manifest that is written from the code, and its schema."""

import json
import subprocess
import sys

import jsonschema_rs
import pytest
import yaml

PROCESS = "--runtime=process"


@pytest.mark.parametrize(("kind", "tool"), [("tool", "add_note"), ("environment", "save_draft")])
@pytest.mark.slow
def test_what_is_new_passes_its_test_the_lint_and_its_schema(cli, cli_main, tmp_path, kind, tool):
    folder = tmp_path / "yes"
    assert cli_main("new", folder, "--class", kind).returncode == 0
    tested = subprocess.run([sys.executable, "-m", "unittest"], cwd=folder, capture_output=True)
    checked = json.loads(cli_main("check", "--json", folder).stdout)
    schema = json.loads((folder / "manifest.schema.json").read_text())

    assert tested.returncode == 0, tested.stderr
    assert checked["problems"] == []
    assert [one["annotations"]["readonly"] for one in checked["capabilities"][0]["tools"]] == [
        True,
        False,
    ]
    jsonschema_rs.validate(schema, yaml.safe_load((folder / "manifest.yaml").read_text()))
    assert cli("call", folder, tool, "--arg", "text=12", PROCESS).returncode == 0


@pytest.mark.parametrize(
    ("name", "cause"), [("My Notes", "lower-case"), ("core", "reserved"), ("taken", "exists")]
)
def test_a_bad_name_is_refused_and_leaves_nothing(cli_main, tmp_path, name, cause):
    (tmp_path / "taken").mkdir()
    done = cli_main("new", tmp_path / name)

    assert (done.returncode, cause in done.stderr) == (1, True), done.stderr
    assert [path.name for path in tmp_path.rglob("*")] == ["taken"]
