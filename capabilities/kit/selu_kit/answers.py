"""What hooks return, and the mail that a writing tool can ask for."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

# One text, or one for each language, as in {"en": "Booked", "de": "Gebucht"}.
Translated = str | Mapping[str, str]


@dataclass(frozen=True)
class Prepared:
    """From `prepare`: the arguments that will run, and one sentence for whoever approves."""

    arguments: Mapping[str, object]
    summary: str


@dataclass(frozen=True)
class SettingError:
    """`field` is a setting's name, perhaps followed by a row's index and a column's name."""

    field: Sequence[str | int]
    message: str


@dataclass(frozen=True)
class SettingsCheck:
    """From `check_settings`. With no errors, `settings` are saved in place of what was typed."""

    settings: Mapping[str, object] = field(default_factory=dict)
    errors: Sequence[SettingError] = ()
    warnings: Sequence[str] = ()
    # The `id` and `filters` of a view that shows what the warnings are about.
    view: Mapping[str, object] | None = None


@dataclass(frozen=True)
class Export:
    """From `export_user`. Each record has values by their labels."""

    records: Sequence[Mapping[str, object]]


@dataclass(frozen=True)
class Erasure:
    """From `erase_user`: how many records are gone or anonymous, and why any others stay."""

    removed: int
    retained: str | None = None


@dataclass(frozen=True)
class Event:
    """A calendar entry. One with the same `id` and a higher `sequence` replaces it."""

    id: str
    title: Translated
    start: datetime.datetime
    end: datetime.datetime
    sequence: int = 0
    cancelled: bool = False


@dataclass(frozen=True)
class Mail:
    """Goes into a list under a result's key `notify`. `user` is a caller's id, or "staff"."""

    user: str
    subject: Translated
    text: Translated
    event: Event | None = None
