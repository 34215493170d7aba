"""What `check --run` says of a view's answer. The guide's test runs it in a container."""

import asyncio
from types import SimpleNamespace

import pytest

from selu_bridge.authoring.view_check import try_view
from selu_bridge.core.errors import CallError
from selu_bridge.manifests.views import View

COLUMNS = [{"name": "text", "label": "Note"}]


def tried(answer, kind="table"):
    given = {}

    async def invoke(_tool, arguments):
        given.update(arguments)
        if isinstance(answer, CallError):
            raise answer
        return SimpleNamespace(value=answer)

    view = View(id="notes", label="Notes", type=kind, tool="list_notes", columns=COLUMNS)
    return asyncio.run(try_view(view, invoke)), given


@pytest.mark.parametrize("answer", [{"notes": []}, {"rows": ["a"]}, {"rows": {}}, [{}], "a", None])
def test_an_answer_without_rows_is_a_fault_that_shows_the_form(answer):
    finding, _ = tried(answer)

    assert finding.grade == "fault"
    assert finding.remedy.endswith('{"rows": [{"text": …}]}')


@pytest.mark.parametrize(("kind", "keys"), [("table", []), ("calendar", ["first_day", "last_day"])])
def test_only_a_calendar_passes_days(kind, keys):
    finding, given = tried({"rows": [{"text": "a"}]}, kind)

    assert (finding.grade, list(given)) == ("ok", keys)


def test_a_tool_that_refuses_is_only_a_warning():
    finding, _ = tried(CallError("tool_error", "It needs a site."))

    assert (finding.grade, finding.text.endswith("It needs a site.")) == ("warning", True)
