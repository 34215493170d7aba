"""`selu-bridge check`: its exit status and its JSON output."""

import json

from support import WORKSHOP
from support.capabilities import write_probe


def test_check_exits_by_severity(cli_main, tmp_path):
    write_probe(tmp_path, "warned", colour="red")
    (write_probe(tmp_path, "broken") / "manifest.yaml").write_text("id: x\n")

    assert cli_main("check", tmp_path / "warned").returncode == 0
    assert cli_main("check", tmp_path / "absent").returncode == 1
    failed = cli_main("check", tmp_path)
    assert failed.returncode == 1
    assert f"{tmp_path}/broken/manifest.yaml:1: error: image is missing" in failed.stdout


def test_check_prints_a_catalog(cli_main):
    catalog = json.loads(cli_main("check", "--json", WORKSHOP).stdout)
    tool = catalog["capabilities"][0]["tools"][0]

    assert catalog["problems"] == []
    assert (tool["name"], tool["ability"]) == ("free_slots", "bike-workshop/free-slots")
    assert tool["input_schema"]["required"] == ["date"]
