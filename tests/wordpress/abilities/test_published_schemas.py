"""Any valid schema is published in a form that WordPress and both MCP routes handle."""

import json
import re
from random import Random

import pytest

from selu_bridge.schemas.validation import Validator
from support.api import running_sidecar
from support.inputs.schemas import arguments, exact, input_schema, profile_faults
from support.raw_json import caller, mcp_session, rpc, tool, write_mirror

SCHEMAS = {f"t{seed}": input_schema(Random(seed)) for seed in range(120)}
CASES = [
    tool("bare"),
    tool("optional", {"type": "object", "properties": {"a": {"type": "string"}}}),
    tool("list", {"type": "object", "properties": {"tags": {"type": "array"}}}),
    tool("dated", {"type": "object", "properties": {"when": {"type": "date-time"}}}),
    tool("numbered", {"type": "object", "properties": {"0": {"type": "string"}}}),
    tool("either", {"properties": {"id": {"type": "integer"}, "slug": {"type": "string"}}, "anyOf": [{"required": ["id"]}, {"required": ["slug"]}]}),
    tool("typed", {"properties": {"n": {"type": "integer"}, "on": {"type": "boolean"}, "parts": {"anyOf": [{"type": "array", "items": {"enum": ["chain", "tyre"]}}, {"type": "null"}]}}}),
    tool("write", output_schema={"properties": {"got": {"type": "string"}, "more": {"$ref": "#"}}}),
]  # fmt: skip
RELEASED = ["bare", "optional", "list", "either", "write"]


@pytest.fixture(scope="module")
def manifest(tmp_path_factory):
    tools = [*CASES, *(tool(name, schema) for name, schema in SCHEMAS.items())]
    return write_mirror(tmp_path_factory.mktemp("mirror"), tools)


@pytest.fixture(scope="module")
def sidecar(manifest, tmp_path_factory):
    with running_sidecar(tmp_path_factory.mktemp("state"), [manifest.parent], "process") as api:
        yield api


def release(site, names):
    site.release(*(f"mirror/{name}" for name in names))


def listed(site):
    tools = site.ours("customer", "GET", "/tools").json()["tools"]
    return {t["name"].removeprefix("mirror__"): t for t in tools if t["name"].startswith("mirror")}


def valid_arguments(name):
    rng, validator = Random(name), Validator(SCHEMAS[name])
    values = (arguments(rng) for _ in range(300))
    return [value for value in values if not validator.complaints(value, "arguments")][:40]


@pytest.mark.slow
def test_cores_validator_accepts_whatever_the_original_allows(site):
    code = """
        $refused = [];
        foreach ( $values['texts'] as $name => $texts ) {
            $schema = wp_get_ability( "mirror/$name" )->get_input_schema();
            foreach ( $texts as $text ) {
                $verdict = rest_validate_value_from_schema( json_decode( $text, true ), $schema, 'input' );
                if ( true !== $verdict ) { $refused[] = [ $name, $text, $verdict->get_error_message() ]; }
            }
        }
        return $refused;
    """
    texts = {name: [json.dumps(value) for value in valid_arguments(name)] for name in SCHEMAS}

    assert sum(map(len, texts.values())) > 3000
    assert site.php(code, texts=texts) == []


@pytest.mark.slow
def test_valid_input_passes_cores_run_route_unchanged(site):
    names = list(SCHEMAS)[:40]
    release(site, names)
    call = caller(site, "run")
    for name in names:
        for value in sorted(valid_arguments(name), key=lambda v: len(exact(v)))[-2:]:
            assert exact(call(name, json.dumps(value))["got"]) == exact(value)


@pytest.mark.usefixtures("adapter")
def test_both_mcp_routes_list_the_same_portable_schemas(site):
    release(site, [*RELEASED, *list(SCHEMAS)[:60]])
    ours = listed(site)
    answer = mcp_session(site)(rpc("tools/list"))
    theirs = {t["name"]: t for t in answer.json()["result"]["tools"]}

    assert len(ours) == len(RELEASED) + 60
    assert '"inputSchema":{"type":"object","properties":{}}' in answer.text
    for entry in ours.values():
        assert re.fullmatch("[a-z0-9_-]{1,40}", entry["name"])
        assert profile_faults(entry["inputSchema"]) == []
        assert theirs[entry["name"]]["inputSchema"] == entry["inputSchema"]
        assert theirs[entry["name"]]["outputSchema"] == entry["outputSchema"]


def test_a_bad_schema_holds_back_its_tool_alone_and_a_vague_one_warns(site, sidecar, manifest):
    release(site, RELEASED)
    lines = manifest.read_text().splitlines()
    problems = sidecar.catalog()["problems"]
    said = {(p["severity"], lines[p["line"] - 1].strip()): p for p in problems}

    assert [key for key in said if key[0] == "error"] == [
        ("error", "type: date-time"),
        ("error", "properties:"),
    ]
    assert said["error", "type: date-time"]["file"] == str(manifest)
    assert any("has no items" in p["message"] and lines[p["line"] - 1].strip() == "tags:" for p in problems)  # fmt: skip
    assert "items" in listed(site)["list"]["inputSchema"]["properties"]["tags"]
    assert site.error("customer", "mirror__dated")["code"] == "selu_bridge_unknown_tool"


def test_an_agent_can_use_the_awkward_tools(site, sidecar, agent):
    release(site, RELEASED)
    with agent("customer") as client:
        tools = client.tools()

        assert tools["mirror__bare"].input_schema == {"type": "object", "properties": {}}
        assert client.result("mirror__optional", {}) == {"got": {}}
        assert client.result("mirror__optional") == {"got": {}}
        assert list(tools["mirror__either"].input_schema) == ["type", "properties"]
        assert '"required": ["slug"]' in tools["mirror__either"].description
        assert "with id, or a value with slug" in client.error("mirror__either", {})
        assert client.result("mirror__write", {"a": 1}) == {"got": {"a": 1}}
    assert "mirror/write: The tool ran, but broke its output schema" in sidecar.log.read_text()


def test_an_agents_quoted_number_is_taken_and_its_wrong_item_is_named(site, agent):
    release(site, ["typed"])
    with agent("customer") as client:
        got = client.result("mirror__typed", {"n": "2", "on": "true"})["got"]
        refusal = client.error("mirror__typed", {"parts": ["chain", "bell"]})

    assert exact(got) == exact({"n": 2, "on": True})
    assert 'parts[1]: got "bell"; allowed is one of ["chain", "tyre"]' in refusal
