"""The keys of `bridge.views`: screens for staff that the plugin draws from a reading tool."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from selu_bridge.core.jsontext import JsonObject
from selu_bridge.manifests.parsing.sections import Section
from selu_bridge.schemas.errors import Location

Label = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=60)]
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,63}$")]
Fault = tuple[Location, str]
# Where the manifest names a parameter, and that name.
Supplied = tuple[Location, str]

_DAYS = ("first_day", "last_day")


class ViewField(Section):
    """A filter, a column, or a field of an action's form."""

    name: Name
    label: Label
    type: Literal["text", "date", "time", "phone", "search", "long_text"] = "text"


class ViewAction(Section):
    """A button that runs another of the capability's tools."""

    tool: str
    label: Label
    row: list[Name] = Field(default_factory=list, max_length=20)
    fields: list[ViewField] = Field(default_factory=list, max_length=20)


class View(Section):
    """A screen for staff."""

    id: Name
    label: Label
    type: Literal["table", "calendar"]
    tool: str
    filters: list[ViewField] = Field(default_factory=list, max_length=10)
    columns: list[ViewField] = Field(default_factory=list, max_length=20)
    actions: list[ViewAction] = Field(default_factory=list, max_length=10)


def faults(views: Sequence[View], tools: Mapping[str, JsonObject]) -> Iterator[Fault]:
    """Yields what is wrong, by its place in `views`. `tools` are as the catalog lists them."""
    for index, view in enumerate(views):
        if view.id in (earlier.id for earlier in views[:index]):
            yield (index, "id"), f"Another view has the id {view.id}."
        for at, message in _view_faults(view, tools):
            yield (index, *at), message


def _view_faults(view: View, tools: Mapping[str, JsonObject]) -> Iterator[Fault]:
    if view.type == "table" and not view.columns:
        yield ("type",), "A table needs at least one entry in columns."
    days: list[Supplied] = [(("tool",), name) for name in _DAYS if view.type == "calendar"]
    yield from _call_faults((), view.tool, [*days, *_named(("filters",), view.filters)], tools)
    if view.tool in tools and not tools[view.tool]["annotations"]["readonly"]:
        yield ("tool",), f"{view.tool} would run whenever the view opens, so it must be read_only."
    for index, action in enumerate(view.actions):
        at = ("actions", index)
        row: list[Supplied] = [((*at, "row", n), name) for n, name in enumerate(action.row)]
        fields = _named((*at, "fields"), action.fields)
        yield from _call_faults(at, action.tool, [*row, *fields], tools)


def _named(at: Location, fields: Sequence[ViewField]) -> list[Supplied]:
    return [((*at, index, "name"), field.name) for index, field in enumerate(fields)]


def _call_faults(
    at: Location, tool: str, supplied: Sequence[Supplied], tools: Mapping[str, JsonObject]
) -> Iterator[Fault]:
    """Compares what a view or an action passes with the parameters of its tool."""
    if tool not in tools:
        yield (*at, "tool"), f"There is no tool {tool}."
        return
    schema = tools[tool]["input_schema"]
    parameters, seen = schema.get("properties", {}), set()
    for place, name in supplied:
        if name not in parameters:
            why = ", which a calendar passes" if place == ("tool",) else ""
            yield place, f"{tool} has no parameter {name}{why}."
        elif name in seen:
            yield place, f"{name} is passed to {tool} twice."
        elif _takes_no_text(parameters[name]):
            yield place, f"{name} must be a string, a number or a boolean for a view to pass it."
        seen.add(name)
    for name in schema.get("required", []):
        if name not in seen:
            yield (*at, "tool"), f"{tool} requires {name}, which nothing here supplies."


def _takes_no_text(schema: object) -> bool:
    return isinstance(schema, dict) and schema.get("type") in ("array", "object")
