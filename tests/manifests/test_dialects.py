"""The manifest dialects that are accepted, and how each is converted."""

import pytest

from selu_bridge.core.limits import Limits
from selu_bridge.manifests.loader import load_catalog
from support.checks import complaints

GUIDE = """\
name: tide-table
class: tool
display_name: Tides
description: Times of high water.
version: 1.2.0
resources:
  memory: 1Gi
  cpu: "0.25"
  timeout: 2m
  disk: 512Mi
env:
  - name: TIDE_KEY
    required: true
  - name: TIDE_UNITS
    description: Feet or metres.
health: {endpoint: /health, interval: 30s}
tools:
  - name: harbours
    description: Lists harbours.
  - name: high_water
    description: Gives the next high water.
    parameters:
      - {name: harbour, type: string, description: Where., required: true}
      - {name: days, type: number, description: How far ahead., default: 1}
      - {name: skip, type: array, description: Days to leave out.}
"""


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "manifest.yaml").write_text(text)
        return load_catalog([tmp_path], Limits())

    return load


def test_a_manifest_from_the_guide_loads(load):
    catalog = load(GUIDE)
    capability = catalog.capabilities["tide-table"]
    manifest, shown, tool = (
        capability.manifest,
        capability.to_json(),
        capability.tools["high_water"],
    )

    assert catalog.problems == []
    assert capability.credentials_in_environment
    assert (shown["label"], shown["description"]) == ("Tides", "Times of high water.")
    assert shown["requests"]["any_host"]
    assert [(c["name"], c["scope"], c["required"]) for c in shown["credentials"]] == [
        ("TIDE_KEY", "system", True),
        ("TIDE_UNITS", "system", False),
    ]
    assert (manifest.resources.max_memory_mb, manifest.resources.max_cpu_fraction) == (1024, 0.25)
    assert manifest.bridge.timeout_seconds == 120
    assert tool.spec.policy == "allow"
    assert tool.input_schema["properties"]["days"]["default"] == 1
    assert complaints(tool, {"harbour": "Kiel", "skip": [1, "a"]}) == []
    assert len(complaints(tool, {"days": "two"})) == 2


def test_its_author_may_narrow_the_network(load):
    catalog = load(GUIDE + "network: {mode: allowlist, hosts: [tides.test]}\n")
    requests = catalog.capabilities["tide-table"].manifest.requests

    assert (requests["any_host"], requests["hosts"]) == (False, ["tides.test"])


@pytest.mark.parametrize(
    ("old", "new", "line", "advice", "tools"),
    [
        ("name: tide-table", "name: core", 1, "reserved", None),
        ("1Gi", "lots", 7, "256Mi", None),
        ("1Gi", "64Gi", 7, "SELU_BRIDGE_MAX_MEMORY_MB", None),
        ("2m", "9h", 9, "SELU_BRIDGE_MAX_CALL_SECONDS", None),
        ("TIDE_UNITS", "WP_USER_ID", 14, "Rename", None),
        ("TIDE_UNITS", "A=B", 14, "env[1].name", None),
        ("type: number", "type: float", 24, "'number'", ["harbours"]),
        ("name: skip", "name: days", 25, "twice", ["harbours"]),
        ("name: harbours", "name: a/b", 18, "no slash", ["high_water"]),
        ("default: 1", "defualt: 1", 24, "Did you mean default", ["harbours", "high_water"]),
    ],
)
def test_a_problem_points_at_the_line_as_written(load, old, new, line, advice, tools):
    catalog = load(GUIDE.replace(old, new))
    [problem] = catalog.problems

    assert problem.line == line
    assert advice in problem.message
    assert next((list(c.tools) for c in catalog.capabilities.values()), None) == tools


def test_an_ordinary_manifest_without_its_id_is_not_taken_for_the_guides(load):
    catalog = load("name: a\nimage: b\ntools: [{name: c, description: d, input_schema: {}}]\n")

    assert ["id is missing" in problem.message for problem in catalog.problems] == [True]


def test_the_reference_pages_dialect_is_told_how_to_convert(load):
    text = "# Mine\napiVersion: selu.io/v1\nkind: Capability\nmetadata: {name: a}\nspec: {}\n"
    [problem] = load(text).problems

    assert (problem.severity, problem.line) == ("error", 2)
    assert "M3" in problem.message
    assert "metadata.name as id" in problem.message
