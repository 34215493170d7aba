"""A tool's annotations come from its manifest, and are the same wherever they are shown."""

import itertools
import re

import pytest

from support.capabilities import write_probe
from support.screens import screen

KEYS = ("read_only", "destructive", "idempotent")
# Each mark true, false or unstated, without the pair that is refused.
STATED = {
    f"t{number}": {key: value for key, value in zip(KEYS, values, strict=True) if value is not None}
    for number, values in enumerate(itertools.product([True, False, None], repeat=3))
    if not (values[0] and values[1])
}


def meant(stated):
    reads = stated.get("read_only", False)
    return reads, stated.get("destructive", not reads), stated.get("idempotent", reads)


MARKS = {name: meant(stated) for name, stated in STATED.items()}


@pytest.fixture
def marked(serve, tmp_path):
    tool = {"description": "Is never called.", "input_schema": {"type": "object"}}
    tools = [tool | {"name": name, "bridge": stated} for name, stated in STATED.items()]
    write_probe(tmp_path, "marks", tools=tools)
    serve(*(f"marks/{name}" for name in STATED))


def ours(pairs):
    return {
        name.removeprefix("marks/"): (marks["readonly"], marks["destructive"], marks["idempotent"])
        for name, marks in pairs
        if name.startswith("marks/")
    }


def test_abilities_and_wp_admin_show_the_manifests_marks(site, marked):
    in_core = site.rest("admin", "GET", "/wp-abilities/v1/abilities?per_page=100").json()
    in_plugin = site.admin("GET", "/abilities")["abilities"]
    shown_for = lambda name: site.logged_in("admin").get(screen("tools", tool=f"marks/{name}")).text

    assert ours((a["name"], a["meta"]["annotations"]) for a in in_core) == MARKS
    assert ours((a["name"], a["annotations"]) for a in in_plugin) == MARKS
    for name, (reads, destroys, repeats) in MARKS.items():
        effect = "Only reads" if reads else "Writes, and may delete" if destroys else "Writes"
        shown = re.findall(
            "Only reads|Writes, and may delete|Writes|Safe to repeat", shown_for(name)
        )
        assert shown == [effect] + ["Safe to repeat"] * (repeats and not reads), name


def test_mcp_hints_are_the_manifests_marks(marked, agent):
    with agent("customer") as client:
        hints = {name: tool.annotations for name, tool in client.tools().items()}
    shown = {
        name.removeprefix("marks__"): (h.read_only_hint, h.destructive_hint, h.idempotent_hint)
        for name, h in hints.items()
        if name.startswith("marks__")
    }

    assert shown == MARKS
