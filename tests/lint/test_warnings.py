"""The warnings about tools that a model would find hard to choose or use."""

import json
import random
import re

import pytest
import yaml

from selu_bridge.core.limits import Limits
from selu_bridge.lint.similarity import near_duplicates
from selu_bridge.manifests.discovered_tools import with_discovered_tools
from selu_bridge.manifests.loader import load_catalog
from support import ROOT
from support.capabilities import load

CLEAR = "Lists the parcels that left the depot today, newest first."
FAULTY = """\
id: depot
image: depot:1
tools:
  - name: parcels
    description: Handles various parcel things.
    input_schema:
      type: object
      properties:
        action: {type: string, enum: [list, delete], description: What to do.}
        note: {type: string}
        day: {$ref: "#/$defs/day"}
      $defs:
        day: {type: string, description: As YYYY-MM-DD.}
  - name: get_weight
    description: Gets the weight of one parcel in grams.
    input_schema: {type: object}
  - name: weigh
    description: Fetch the weight of one parcel, in grams!
    input_schema: {type: object}
"""


def tool(name="parcels", description=CLEAR, **properties):
    schema = {"type": "object", "properties": properties}
    return {"name": name, "description": description, "input_schema": schema}


@pytest.fixture
def warnings(tmp_path):
    def warnings(*tools):
        manifest = {"id": "depot", "image": "depot:1", "tools": list(tools)}
        (tmp_path / "manifest.yaml").write_text(yaml.safe_dump(manifest))
        found = load(tmp_path).to_json()["tools"]
        assert len(found) == len(tools)
        return [message for entry in found for message in entry["warnings"]]

    return warnings


def test_check_warns_with_file_and_line_and_passes(cli_main, tmp_path):
    file = tmp_path / "manifest.yaml"
    file.write_text(FAULTY)
    text, as_json = cli_main("check", tmp_path), cli_main("check", "--json", tmp_path)
    catalog = json.loads(as_json.stdout)
    expected = {5: "vague", 9: "mixes reading", 10: "no description", 11: "format: date"}
    expected[17] = "duplicate of get_weight"

    assert (text.returncode, as_json.returncode) == (0, 0)
    for problem, (line, cause) in zip(catalog["problems"], expected.items(), strict=True):
        assert cause in problem["message"]
        assert f"{file}:{line}: warning: {problem['message']}" in text.stdout
    tools = catalog["capabilities"][0]["tools"]
    assert [len(entry["warnings"]) for entry in tools] == [4, 0, 1]
    counts = [entry["tokens"] for entry in tools]
    assert counts[0] > counts[1] > 10
    assert catalog["tokens"] == sum(counts)
    assert list(map(int, re.findall(r"about (\d+) tokens", text.stdout))) == [*counts, sum(counts)]


def test_advice_is_neither_a_problem_of_the_sidecar_nor_pinned(tmp_path):
    (tmp_path / "manifest.yaml").write_text(FAULTY)
    catalog = load_catalog([tmp_path], Limits())
    faulty = catalog.capabilities["depot"].tools["parcels"]

    assert faulty.lint_warnings
    assert catalog.problems == []
    assert not {"warnings", "tokens"} & set(faulty.to_json())


def test_the_examples_are_clean(cli_main):
    catalog = json.loads(cli_main("check", "--json", ROOT / "capabilities").stdout)

    assert catalog["capabilities"]
    assert catalog["problems"] == []


@pytest.mark.parametrize(
    ("description", "cause"),
    [
        ("Does stuff.", "vague"),
        ("Gets the parcels.", "vague"),
        ("A helper tool for various useful tasks and other things.", "vague"),
        ("Erledigt verschiedene Dinge.", "vague"),
        ("Führt eine Aktion aus.", "vague"),
        (CLEAR * 20, "very long"),
        ("Listet die Pakete auf, die heute das Lager verlassen haben.", None),
        ("列出今天离开仓库的包裹。", None),
    ],
)
def test_descriptions(warnings, description, cause):
    found = warnings(tool(description=description))

    assert [cause in message for message in found] == ([True] if cause else [])


@pytest.mark.parametrize(
    ("name", "description", "fits"),
    [
        ("size", "One of small, medium or large.", "enum"),
        ("size", "The size: small, medium, large", "enum"),
        ("unit", "Must be 'celsius' or 'fahrenheit'.", "enum"),
        ("unit", "celsius or fahrenheit", "enum"),
        ("order", "Sort order (asc|desc).", "enum"),
        ("größe", "Entweder klein, mittel oder groß.", "enum"),
        ("art", "Die Art: „Brief“ oder „Paket“.", "enum"),
        ("status", "The state wanted.", "enum"),
        ("tag", "Der Tag, als JJJJ-MM-TT.", "format: date"),
        ("startDate", "When it begins.", "format: date"),
        ("at", "As HH:MM.", "pattern"),
        ("customer_email", "Where the receipt goes.", "format: email"),
        ("city", "A city (e.g. 'Berlin', 'Paris').", None),
        ("stadt", "Eine Stadt, z. B. „Köln“ oder „Bonn“.", None),
        ("city", "Its name. Either city or coordinates must be given.", None),
        ("query", "Words from the title, body or excerpt.", None),
        ("suche", "Wörter aus Titel, Text oder Auszug.", None),
        ("cc", "Recipients (comma-separated, optional, unchecked).", None),
        ("date", "The customer's exact words for the day.", None),
        ("email_id", "From the list of emails.", None),
        ("url", "A relative path on the site.", None),
    ],
)
def test_free_text(warnings, name, description, fits):
    rule = {"type": "string", "description": description}
    found = warnings(tool(**{name: rule}))

    assert [fits in message for message in found] == ([True] if fits else [])
    assert warnings(tool(**{name: rule | {"pattern": "^.+$"}})) == []


@pytest.mark.parametrize(
    ("name", "choices", "is_mixed"),
    [
        ("aktion", ["anzeigen", "löschen"], True),
        ("method", ["GET", "POST"], True),
        ("operation", ["listUsers", "createUser"], True),
        ("action", ["get_post", "list_posts"], False),
        ("action", ["create", "delete"], False),
        ("permission", ["read", "write"], False),
    ],
)
def test_reading_mixed_with_writing(warnings, name, choices, is_mixed):
    found = warnings(tool(**{name: {"enum": choices, "description": "Which."}}))

    assert ["mixes reading" in message for message in found] == [True] * is_mixed


def test_parameters_are_followed_through_branches_lists_and_cycles(warnings):
    node = {"type": "object", "description": "A stop."}
    node["properties"] = {"date": {"type": "string"}, "next": {"$ref": "#/$defs/node"}}
    nested = tool(
        stops={"type": "array", "description": "The route.", "items": {"$ref": "#/$defs/node"}},
        first={"anyOf": [{"$ref": "#/$defs/node"}, {"type": "null"}]},
    )
    nested["input_schema"]["$defs"] = {"node": node}

    [message] = warnings(nested)
    assert '"date" is free text' in message


def test_tools_whose_names_mean_the_same_are_duplicates_if_their_parameters_are(warnings):
    other = "Shows what is on its way to customers."
    limit = {"type": "integer", "description": "How many."}

    [message] = warnings(tool("get_parcels"), tool("fetchParcel", other))
    assert "duplicate of get_parcels" in message
    assert warnings(tool("get_parcels"), tool("fetchParcel", other, limit=limit)) == []


def test_the_index_finds_the_same_twins_as_comparing_every_pair():
    chance = random.Random(4)
    texts = [frozenset(chance.sample("abcdefghijklmn", chance.randrange(13))) for _ in range(300)]
    expected = {}
    for index, words in enumerate(texts):
        for other, earlier in enumerate(texts[:index]):
            if words and len(words & earlier) * 5 >= len(words | earlier) * 4:
                expected.setdefault(index, other)

    assert expected
    assert near_duplicates(texts) == expected


def test_a_thousand_copies_get_one_warning_each(warnings):
    assert len(warnings(*(tool(f"parcels_{number}") for number in range(1000)))) == 999


def test_discovered_tools_are_sorted_and_advised(tmp_path):
    (tmp_path / "manifest.yaml").write_text("id: depot\nimage: x\ntool_source: dynamic\n")
    answer = [tool("b"), tool("get_c", "Does it."), tool("a"), tool("getC", "Does it.")]
    one, other = (
        with_discovered_tools(load(tmp_path), order, Limits())[0].to_json()["tools"]
        for order in (answer, answer[::-1])
    )

    assert one == other
    assert [(t["name"], len(t["warnings"])) for t in one] == [("a", 0), ("b", 1), ("getC", 1)]
