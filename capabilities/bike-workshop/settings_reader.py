"""Reads single settings and their rows, and collects what is wrong with them."""

import json
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from language import WEEKDAYS, RefusalError, Text

Value = TypeVar("Value")
# A setting's name, perhaps followed by a row's index and a column's name.
Field = tuple[str | int, ...]

_WEEKDAYS = [day.en for day in WEEKDAYS]


class Fields:
    """The settings, or one row of them. `values` ends up as they are to be stored."""

    def __init__(
        self, values: dict[str, Any], problems: list[tuple[Field, Text]], at: Field = ()
    ) -> None:
        self.values = values
        self.problems = problems
        self._at = at

    @classmethod
    def of(cls, config: Mapping[str, str], lists: set[str]) -> "Fields":
        return cls({k: json.loads(v) if k in lists else v for k, v in config.items()}, [])

    def text(self, name: str) -> str:
        return " ".join(self.values.get(name, "").split())

    def rows(self, name: str) -> list["Fields"]:
        rows = self.values.get(name, [])
        return [Fields(row, self.problems, (name, index)) for index, row in enumerate(rows)]

    def read(
        self, name: str, reader: Callable[[str], Value], writer: Callable[[Value], str] = str
    ) -> Value | None:
        """None if it is refused. Otherwise it is rewritten the way it was understood."""
        try:
            if not self.text(name):
                raise RefusalError("This is missing.", "Diese Angabe fehlt.")
            value = reader(self.text(name))
        except RefusalError as error:
            self.refuse(name, error.text.en, error.text.de)
            return None
        self.values[name] = writer(value)
        return value

    def weekdays(self, name: str) -> frozenset[int]:
        return frozenset(map(_WEEKDAYS.index, self.values.get(name, [])))

    def some_weekdays(self) -> frozenset[int]:
        """A row's days. A row that does not mention them is for all."""
        if not self.values.setdefault("days", _WEEKDAYS):
            self.refuse("days", "Tick at least one day.", "Wähle mindestens einen Tag.")
        return self.weekdays("days")

    def refuse(self, name: str, en: str, de: str) -> None:
        self.problems.append(((*self._at, name), Text(en, de)))
