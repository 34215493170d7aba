"""Lints a capability's tools. The results are only warnings, and never disable a tool."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from selu_bridge.core.jsontext import JsonObject, preview
from selu_bridge.lint import words
from selu_bridge.lint.free_text import missing_constraint
from selu_bridge.lint.parameters import Parameter, parameters
from selu_bridge.lint.similarity import near_duplicates
from selu_bridge.schemas.errors import Location

# A place inside the tool's definition, and the warning about it.
LintWarning = tuple[Location, str]

_SELECTORS = frozenset(words.split("action aktion operation op command befehl method mode modus"))
_READING = frozenset(
    words.split(
        "get list read search find show view fetch query count status check describe lookup "
        "lesen anzeigen auflisten suchen abrufen"
    )
)
_WRITING = frozenset(
    words.split(
        "create add insert update edit set write save put post patch delete remove clear cancel "
        "send move rename upload publish book reset start stop restart "
        "anlegen erstellen hinzufügen ändern schreiben speichern löschen loeschen entfernen "
        "senden buchen stornieren"
    )
)
_MAX_LENGTH = 1024
_MIN_NEW_WORDS = 2


@dataclass(frozen=True)
class ToolDefinition:
    """The parts of a tool that are linted, as its author wrote them."""

    name: str
    description: str
    input_schema: JsonObject
    # The top-level parameters that clients are shown.
    parameter_names: frozenset[str]


def lint_tools(
    tools: Sequence[ToolDefinition], has_time: Callable[[], bool]
) -> Iterator[list[LintWarning]]:
    """Yields the warnings for each of one capability's tools, in the order given."""
    similar = near_duplicates([words.keywords(words.split(tool.description)) for tool in tools])
    first_by_signature: dict[object, int] = {}
    for index, tool in enumerate(tools):
        name = tool.name
        warnings: list[LintWarning] = [
            (("description",), text) for text in description_warnings(name, tool.description)
        ]
        for parameter in takewhile(lambda _: has_time(), parameters(tool.input_schema)):
            at = ("input_schema", *parameter.at)
            warnings += [(at, f"{name}: {text}") for text in _lint_parameter(parameter)]
        signature = (words.keywords(words.of_name(name)) or name, tool.parameter_names)
        original = similar.get(index, first_by_signature.setdefault(signature, index))
        if original != index:
            message = (
                f"{name}: It is nearly a duplicate of {tools[original].name}. Make them one tool "
                "with a parameter, or name and describe them so that it is clear when to use which."
            )
            warnings.append((("name",), message))
        yield warnings


def _lint_parameter(parameter: Parameter) -> Iterator[str]:
    subject = f"The parameter {preview(parameter.name)}"
    if not parameter.description and not parameter.is_nested:
        yield f"{subject} has no description. Say what it means and where its value comes from."
    if parameter.is_free_text and (keyword := missing_constraint(parameter)):
        yield f"{subject} is free text. Give it {keyword}, so that a wrong value is refused."
    if _SELECTORS.intersection(words.of_name(parameter.name)[-1:]):
        reads, writes = _first_choice(parameter, _READING), _first_choice(parameter, _WRITING)
        if reads and writes:
            yield (
                f"{subject} mixes reading ({preview(reads)}) and writing ({preview(writes)}). "
                "Split the tool, so that reading can be marked read_only and released alone."
            )


def _first_choice(parameter: Parameter, verbs: frozenset[str]) -> str | None:
    """Returns the first choice whose first known verb is in `verbs`: in get_post, that is get."""
    for choice in map(str, parameter.choices):
        known = (word for word in words.of_name(choice) if word in _READING or word in _WRITING)
        if next(known, None) in verbs:
            return choice
    return None


def description_warnings(name: str, description: str) -> list[str]:
    """Lints one description, whether its author or an administrator wrote it."""
    if len(description) > _MAX_LENGTH:
        return [
            f"{name}: The description is very long: {len(description):,} characters in every "
            f"prompt. Shorten it to {_MAX_LENGTH:,}, and move the rest to prompt.md."
        ]
    beyond_name = words.keywords(words.split(description)) - words.keywords(words.of_name(name))
    if len(beyond_name) < _MIN_NEW_WORDS:
        return [
            f"{name}: The description is vague: it says little more than the name. Say what the "
            "tool does, when to use it and what it returns."
        ]
    return []
