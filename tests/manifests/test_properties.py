"""The manifest reader, on generated files."""

import json
from contextlib import closing, nullcontext

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from selu_bridge.core.jsontext import encode
from selu_bridge.core.limits import Limits
from selu_bridge.manifests import loader
from selu_bridge.manifests.loader import load_catalog
from selu_bridge.manifests.parsing.yaml_loader import YamlFile
from selu_bridge.schemas.worker import SchemaWorker
from support.checks import complaints
from support.inputs.properties import seeded

KEYWORDS = """type properties items required enum const default description pattern format minimum
maxLength allOf anyOf oneOf not $ref $defs $id $schema additionalProperties patternProperties
prefixItems dependencies uniqueItems exclusiveMinimum"""
WORDS = """object array string integer # #/properties/type #/$defs/x 5 no on ~ 2026-01-01 1e3 ( date
http://json-schema.org/draft-04/schema# http://json-schema.org/draft-07/schema#"""
MANIFEST = """\
id: notes
image: notes:1
x-text: &text {type: string, maxLength: 5}
network: {mode: allowlist, hosts: [a.test]}
credentials:
  - {name: KEY, scope: user}
bridge:
  settings: {properties: {size: {type: integer, default: 3}}}
tools:
  - name: add_note
    description: |
      Adds a note.
    input_schema:
      properties:
        text: {<<: *text, description: "Grüße"}
"""
scalars = (
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False)
)
words = st.sampled_from(WORDS.split())


def trees(leaves, keys):
    grow = lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=4)
    return st.dictionaries(keys, st.recursive(leaves, grow, max_leaves=8), max_size=4)


schemas = trees(scalars | words, st.sampled_from(KEYWORDS.split()))


class QuotingDumper(yaml.SafeDumper):
    """To YAML 1.2, 1e3 is a number, which PyYAML does not know."""

    def represent_str(self, text):
        return self.represent_scalar("tag:yaml.org,2002:str", text, style='"')


QuotingDumper.add_representer(str, QuotingDumper.represent_str)


@pytest.fixture(autouse=True)
def one_worker(monkeypatch):
    """Saves starting a process for each generated file."""
    with closing(SchemaWorker(Limits())) as worker:
        monkeypatch.setattr(loader, "closing", lambda _: nullcontext(worker))
        yield


@pytest.fixture
def file(tmp_path):
    return tmp_path / "manifest.yaml"


@seeded(30)
@given(
    data=trees(scalars | words | st.text(), st.text(max_size=9).filter(lambda key: key != "<<")),
    flow=st.sampled_from([True, False, None]),
    line_break=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"]),
)
def test_data_is_read_back_however_it_was_saved(file, data, flow, line_break, encoding):
    style = {"default_flow_style": flow, "line_break": line_break, "allow_unicode": True}
    file.write_bytes(yaml.dump(data, Dumper=QuotingDumper, **style).encode(encoding))

    assert json.dumps(YamlFile(file, Limits()).data, sort_keys=True) == json.dumps(
        data, sort_keys=True
    )


def assert_loads_or_says_where(file, content):
    file.write_bytes(content)
    catalog = load_catalog([file], Limits())
    tools = [tool for found in catalog.capabilities.values() for tool in found.tools.values()]

    assert tools or catalog.problems
    assert json.loads(encode(catalog.to_json())) == catalog.to_json()
    for problem in catalog.problems:
        assert 1 <= problem.line <= len(content.splitlines()) + 1, problem
    return tools


@seeded(100)
@given(
    place=st.integers(0, len(MANIFEST)),
    cut=st.integers(0, 12),
    typed=st.text(" \n\t:-[]{},&*!|>'\"#?%\\a1\xa0", max_size=4).map(str.encode) | st.binary(max_size=3),
)  # fmt: skip
def test_a_slip_gives_a_catalog_or_a_line_and_a_cause(file, place, cut, typed):
    content = MANIFEST.encode()

    assert_loads_or_says_where(file, content[:place] + typed + content[place + cut :])


@seeded(60)
@given(schema=schemas, value=schemas)
def test_any_schema_is_held_back_or_can_judge_arguments(file, schema, value):
    tool = {"name": "a", "description": "b", "input_schema": {"additionalProperties": schema}}
    tools = [tool, tool | {"name": "c", "input_schema": schema}]
    manifest = json.dumps({"id": "x", "image": "y", "tools": tools}, indent=1)

    for found in assert_loads_or_says_where(file, manifest.encode()):
        assert all(said.endswith(".") for said in complaints(found, value))
