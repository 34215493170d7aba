"""How an MCP server's definitions and answers are read."""

import base64
import json
from functools import reduce

import pytest

from selu_bridge.core.errors import CallError
from selu_bridge.core.limits import Limits
from selu_bridge.protocols.base import RequestFailedError
from selu_bridge.protocols.mcp.content import Content
from selu_bridge.protocols.mcp.definitions import digest_of, manifest_entry
from selu_bridge.protocols.results import read_result

WRAPPED = {"properties": {"result": {"$ref": "#/$defs/A"}}, "$defs": {"A": {"type": "string"}}}


def texts(*words):
    return {"content": [{"type": "text", "text": text} for text in words]}


def result(answer, is_wrapped=False, written=()):
    return read_result(Content(answer).reply(is_wrapped, written, Limits()), Limits())


@pytest.mark.parametrize(
    ("answer", "value"),
    [
        (texts("one", "two"), "one\ntwo"),
        (texts("007"), "007"),
        (texts("42"), "42"),
        (texts(""), ""),
        (texts('{"a": [1]}'), {"a": [1]}),
        (texts("[{'a': 1}]"), "[{'a': 1}]"),
        (texts("half \ud83d"), "half \ufffd"),
        (texts("ignored") | {"structuredContent": {"result": 1}}, {"result": 1}),
        ({"structuredContent": [False]}, [False]),
        ({"structuredContent": 0}, 0),
        ({"content": []}, None),
        ({"content": [7, {"type": "new"}, {"type": "text"}]}, None),
        ({"content": [{"type": "resource_link", "uri": "file:///a", "name": "A"}]}, "A: file:///a"),
    ],
)
def test_an_answer_becomes_one_value(answer, value):
    assert result(answer).value == value


def test_a_value_that_the_sdk_has_wrapped_is_unwrapped_with_its_schema():
    entry = manifest_entry({"name": "a", "outputSchema": WRAPPED})

    assert result({"structuredContent": {"result": "x"}}, is_wrapped=True).value == "x"
    assert entry["bridge"]["output_schema"] == {"$ref": "#/$defs/A", "$defs": WRAPPED["$defs"]}


def test_images_sounds_and_resources_become_files_beyond_the_limit_of_a_result():
    large = base64.b64encode(b"x" * 2 * Limits().max_json_bytes).decode()
    blocks = [
        {"type": "image", "mimeType": "image/jpeg", "data": large},
        {"type": "audio", "mimeType": "audio/x-wav", "data": "AAAA"},
        {"type": "resource", "resource": {"uri": "file:///a/b%20c.pdf?v=1", "blob": "AAAA"}},
        {"type": "resource", "resource": {"uri": "memo://notes", "text": "Read me"}},
    ]
    got = result({"content": blocks})
    files = {a["filename"]: got.files[a["capability_artifact_id"]] for a in got.value["artifacts"]}

    assert got.value["content"] == "Read me"
    assert {name: len(data) for name, data in files.items()} == {
        "image.jpg": 2 * Limits().max_json_bytes,
        "audio.wav": 3,
        "b c.pdf": 3,
        "notes.txt": 7,
    }


def test_files_join_a_result_without_replacing_any_of_it():
    joined = result(texts('{"a": 1}'), written=[("a.txt", 1)]).value
    crowded = result(texts('{"artifacts": 1}'), written=[(f"{n}.txt", 1) for n in range(25)]).value

    assert list(joined) == ["a", "artifacts"]
    assert (crowded["content"], len(crowded["artifacts"])) == ({"artifacts": 1}, 20)
    assert crowded["files_left_out"] == ["One result holds at most 20 files."]


@pytest.mark.parametrize("data", ["A", "https://a.test/b.png", "AA==AAAA", "AAAü", "data:,AAAA"])
def test_a_file_that_is_not_base64_is_named(data):
    with pytest.raises(RequestFailedError, match="The tool ran, but a file"):
        Content({"content": [{"type": "image", "data": data}]})


@pytest.mark.parametrize("levels", [65, 300, 2000])
def test_a_value_that_is_nested_too_deeply_is_refused(levels):
    value = reduce(lambda inner, _: [inner], range(levels), 1)
    with pytest.raises(CallError, match="nested deeper than 64 levels"):
        result({"structuredContent": value})


@pytest.mark.parametrize(
    ("hints", "marks", "policy"),
    [
        (None, {}, "ask"),
        ({"readOnlyHint": "true"}, {}, "ask"),
        ({"readOnlyHint": False, "destructiveHint": False}, {"destructive": False}, "ask"),
        ({"readOnlyHint": True, "destructiveHint": True}, {"read_only": True}, "allow"),
    ],
)
def test_an_unmarked_tool_counts_as_writing(hints, marks, policy):
    entry = manifest_entry({"name": "getThing", "annotations": hints})
    del entry["bridge"]["digest"]

    assert (entry["bridge"], entry["recommended_policy"]) == (marks, policy)
    assert entry["description"] == "Get thing"


@pytest.mark.parametrize(
    ("parameters", "takes_files"),
    [
        (["filePath"], True),
        (["source_filename"], True),
        (["uri"], True),
        (["profile", "direction"], False),
        (["path", "attachments"], False),
    ],
)
def test_a_tool_with_a_path_takes_attachments(parameters, takes_files):
    schema = {"properties": {name: {} for name in parameters}}

    assert (
        "attachments" in manifest_entry({"name": "a", "inputSchema": schema})["bridge"]
    ) == takes_files


def test_a_digest_stays_the_same_in_every_release_and_for_any_order_of_keys():
    tool = {"name": "a", "description": "Größe", "inputSchema": {"b": 1, "a": 2}, "_meta": {}}

    assert (
        digest_of(tool)
        == digest_of(json.loads(json.dumps(tool, sort_keys=True)))
        == "6ffe6dc39d3b82f5"
    )
