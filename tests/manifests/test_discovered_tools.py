"""The tool lists that a capability reports at run time."""

import json

import pytest

from selu_bridge.core.errors import BridgeError
from selu_bridge.core.jsontext import encode
from selu_bridge.core.limits import Limits
from selu_bridge.manifests.discovered_tools import with_discovered_tools
from support.capabilities import load


def tool(name, **changes):
    return {"name": name, "description": "Does it.", "input_schema": {"type": "object"}, **changes}


@pytest.fixture
def dynamic(tmp_path):
    (tmp_path / "manifest.yaml").write_text(
        "id: pantry\nimage: x\nclass: environment\ntool_source: dynamic\n"
        "bridge: {hooks: {start: wake}}\n"
    )
    return load(tmp_path)


def test_discovered_tools_are_tools_of_a_copy(dynamic):
    answer = [
        tool("getItems", recommended_policy="allow", bridge={"read_only": True}),
        tool("saveItem", recommended_policy=["always"], description=" "),
        tool("list_tools"),
        tool("wake"),
    ]
    found, problems = with_discovered_tools(dynamic, answer, Limits())
    first, second = found.to_json()["tools"]

    assert (problems, dynamic.tools) == ([], {})
    assert (first["ability"], first["policy"]) == ("pantry/get-items", "allow")
    assert not first["annotations"]["readonly"]
    assert (second["description"], second["policy"]) == ("Save item", "block")


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ({"tools": []}, "not a JSON array"),
        (["a"], "not an object"),
        ([{"name": "a", "description": "b"}], "no input_schema"),
        ([tool("a"), tool(" ")], "blank"),
        ([tool("a"), tool("a")], "duplicate"),
        ([tool("a"), tool("b"), tool("c")], "SELU_BRIDGE_MAX_TOOLS"),
    ],
)
def test_a_malformed_list_fails_whole(dynamic, answer, cause):
    with pytest.raises(BridgeError, match=cause):
        with_discovered_tools(dynamic, answer, Limits(max_tools=2))


@pytest.mark.parametrize(
    "bad",
    [
        tool("get_items"),
        tool("a/b"),
        tool("bad\ud800"),
        tool("bad", input_schema=None),
        tool("bad", input_schema={"type": "date"}),
        tool("bad", input_schema={"maximum": float("nan")}),
        tool("bad", input_schema=json.loads('{"not":' * 200 + "{}" + "}" * 200)),
    ],
)
def test_an_unusable_tool_is_held_back_alone(dynamic, bad):
    found, [problem] = with_discovered_tools(dynamic, [tool("getItems"), bad], Limits())

    assert list(found.tools) == ["getItems"]
    assert bad["name"][:3].encode() in encode(problem.message)
