"""The mistakes that the loader finds in `bridge.views`."""

import pytest
import yaml

from selu_bridge.core.limits import Limits
from selu_bridge.manifests.loader import load_catalog
from support import FIXTURES

ROOMS = FIXTURES / "rooms"


def field(name):
    return {"name": name, "label": "Label"}


def action(tool, **more):
    return {"actions": [{"tool": tool, "label": "Label", **more}]}


def test_sound_views_are_listed_with_their_defaults():
    catalog = load_catalog([ROOMS], Limits())
    plan, table = catalog.capabilities["rooms"].to_json()["views"]

    assert [problem for problem in catalog.problems if problem.severity == "error"] == []
    assert plan["filters"] == plan["actions"][1]["fields"] == plan["actions"][2]["row"] == []
    assert table["columns"][0] == {"name": "title", "label": "Name", "type": "text"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"id": "plan"}, "Another view has the id plan"),
        ({"tool": "nothing"}, "There is no tool nothing"),
        ({"tool": "load", "filters": []}, "must be read_only"),
        ({"tool": "show_plan", "filters": []}, "requires first_day"),
        ({"type": "calendar"}, "no parameter first_day, which a calendar passes"),
        ({"columns": []}, "needs at least one entry in columns"),
        ({"filters": [field("colour")]}, "find has no parameter colour"),
        ({"filters": [field("tags")]}, "must be a string, a number or a boolean"),
        (action("nothing"), "There is no tool nothing"),
        (action("cancel"), "cancel requires number"),
        (action("cancel", row=["number", "id"]), "cancel has no parameter id"),
        (action("cancel", row=["number"], fields=[field("why")]), "no parameter why"),
        (action("cancel", row=["number"], fields=[field("number")]), "twice"),
    ],
)
def test_a_mistake_is_named_and_drops_only_its_view(tmp_path, change, message):
    manifest = yaml.safe_load((ROOMS / "manifest.yaml").read_text())
    manifest["bridge"]["views"][1] |= change
    manifest["tools"][1]["input_schema"]["properties"]["tags"] = {"type": "array"}
    (tmp_path / "manifest.yaml").write_text(yaml.safe_dump(manifest))

    catalog = load_catalog([tmp_path], Limits())

    assert any(message in p.message for p in catalog.problems if p.severity == "error")
    assert [view.id for view in catalog.capabilities["rooms"].views] == ["plan"]
