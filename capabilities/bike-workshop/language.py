"""Texts in English and German."""

import unicodedata
from dataclasses import dataclass


@dataclass(frozen=True)
class Text:
    """A message in both languages."""

    en: str
    de: str

    def __add__(self, other: "Text") -> "Text":
        return Text(f"{self.en} {other.en}".strip(), f"{self.de} {other.de}".strip())

    def for_locale(self, locale: str) -> str:
        return self.de if locale.startswith("de") else self.en


class RefusalError(Exception):
    """Says why something cannot be done, and what to do instead."""

    def __init__(self, en: str, de: str) -> None:
        super().__init__(en)
        self.text = Text(en, de)


def _pairs(english: str, german: str) -> tuple[Text, ...]:
    return tuple(map(Text, english.split(), german.split()))


WEEKDAYS = _pairs(
    "Monday Tuesday Wednesday Thursday Friday Saturday Sunday",
    "Montag Dienstag Mittwoch Donnerstag Freitag Samstag Sonntag",
)
MONTHS = _pairs(
    "January February March April May June July August September October November December",
    "Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
)
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})


def fold(text: str) -> str:
    """The text without the differences that people don't mean: case, umlauts and spacing."""
    visible = "".join(c for c in text if unicodedata.category(c) != "Cf")
    return " ".join(unicodedata.normalize("NFKC", visible).casefold().translate(_UMLAUTS).split())
