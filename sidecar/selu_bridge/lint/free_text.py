"""Guesses from a text parameter's name and description which constraint its schema lacks."""

import re

from selu_bridge.lint import words
from selu_bridge.lint.parameters import Parameter

_MAX_CHARACTERS = 1000
_VALUE = r"""['"`„“]?[\w.+-]{1,30}['"`“”]?"""
_QUOTED = r"""['"`„“][\w.+ -]{1,30}['"`“”]"""
_OR = r",? (?:or|oder) "
_NEXT = rf"(?:{_OR}|, | ?\| ?)"
_LIST = re.compile(
    rf"(?:one of|either|eine[rs]? von|entweder|values are):? {_VALUE}(?:{_NEXT}{_VALUE})+(?![ \w])"
    rf"|(?:^|: |\(){_VALUE}(?:(?:, | ?\| ?){_VALUE})*(?:{_OR}|, {_VALUE}, | ?\| ?){_VALUE}(?![ \w])"
    rf"|{_QUOTED}(?:(?: \(\w+\))?{_NEXT}{_QUOTED})+",
    re.IGNORECASE,
)
_OPEN_ENDED = re.compile(
    r"\b(e\. ?g\b|z\. ?b\b|(examples?|such as|like|etc|beispiel\w*|etwa|wie|usw|bspw)\b)|\.\.\.|…"
    r"|separated|getrennt",
    re.IGNORECASE,
)
_SEVERAL_FORMS = re.compile(r"separated|getrennt|\b(or|oder|relative?)\b", re.IGNORECASE)
_CHOICE_NAMES = frozenset({"action", "aktion", "operation", "mode", "modus", "status", "direction"})
_BY_DESCRIPTION = {
    r"(YYYY-MM-DD|JJJJ-MM-TT)[T ]HH|RFC ?3339": "format: date-time",
    r"YYYY-MM-DD|JJJJ-MM-TT": "format: date",
    r"ISO[ -]?8601": "a format (date, date-time or duration) or a pattern",
    r"\b(HH:MM|YYYY|JJJJ)\b": "a pattern",
}
_BY_NAME = {
    "date": "date",
    "datum": "date",
    "datetime": "date-time",
    "email": "email",
    "url": "uri",
    "uri": "uri",
    "uuid": "uuid",
}


def missing_constraint(parameter: Parameter) -> str | None:
    """Returns the format, pattern or enum to suggest, worded for a message, or None."""
    text = " ".join(parameter.description[:_MAX_CHARACTERS].split())
    name = words.of_name(parameter.name) or [""]
    # The tool reads this text itself, as one does that takes "next Friday" for a date.
    if re.search(r"\b(in|own|exact) words\b|\bWorten\b", text):
        return None
    for pattern, keyword in _BY_DESCRIPTION.items():
        if re.search(pattern, text, re.IGNORECASE):
            return keyword
    if name[-1] in _BY_NAME and not _SEVERAL_FORMS.search(text):
        return f"format: {_BY_NAME[name[-1]]}"
    if _OPEN_ENDED.search(text):
        return None
    if _LIST.search(text) or parameter.name.lower() in _CHOICE_NAMES:
        return "an enum of its values"
    return None
