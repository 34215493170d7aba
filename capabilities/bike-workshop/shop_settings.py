"""Makes a Shop of the site's settings."""

import datetime as dt
import itertools
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from hours_settings import read_closures, read_holidays, read_week
from language import RefusalError, Text, fold
from settings_reader import Fields
from shop import Mechanic, Service, Shop, name_key
from typed_values import DAY, HOUR, read_minutes, read_zone
from wording import span_of

_LISTS = {"closed_on", "other_hours", "breaks", "closed_periods", "mechanics", "services"}


def read_shop(config: Mapping[str, str], today: dt.date) -> tuple[Shop, Fields]:
    """The shop, and its settings as they were understood, with their problems."""
    return _read(tuple(item for item in config.items() if not item[0].startswith("WP_")), today)


@lru_cache(4)
def _read(config: tuple[tuple[str, str], ...], today: dt.date) -> tuple[Shop, Fields]:
    settings = Fields.of(dict(config), _LISTS)
    limit = settings.values.pop("max_bookings", None)
    shop = Shop(
        hours=read_week(settings),
        holidays=read_holidays(settings),
        closures=read_closures(settings, today),
        mechanics=tuple(_mechanics(settings)),
        services=tuple(_services(settings)),
        step=_minutes(settings, "start_every", 1, 5, DAY),
        booking_notice=_notice(settings, "booking_notice"),
        cancellation_notice=_notice(settings, "cancellation_notice"),
        copies_staff=settings.values.pop("copy_to_staff", None) == "true",
        max_bookings=None if limit is None else int(float(limit)),
        zone=settings.read("time_zone", read_zone) if settings.text("time_zone") else None,
    )
    if not settings.problems:
        _check_room(settings, shop)
    return shop, settings


def _minutes(fields: Fields, name: str, bare_unit: int, least: int, most: int) -> int:
    def read(text: str) -> int:
        if least <= (minutes := read_minutes(text, bare_unit)) <= most:
            return minutes
        raise RefusalError(
            f"{span_of(minutes)} is not between {span_of(least)} and {span_of(most)}.",
            f"{span_of(minutes)} liegt nicht zwischen {span_of(least)} und {span_of(most)}.",
        )

    return fields.read(name, read, span_of) or least


def _notice(settings: Fields, name: str) -> int:
    return _minutes(settings, name, HOUR, 0, 90 * DAY) if settings.text(name) else 0


def _mechanics(settings: Fields) -> Iterator[Mechanic]:
    names: set[str] = set()
    rows = _required_rows(settings, "mechanics")
    is_first_list = not any(row.text("id") for row in rows)
    for row in rows:
        if name := row.read("name", str):
            _claim(row, "name", {name_key(name)}, names)
        # A number could be that of a mechanic who has left, and whose bookings are still there.
        ids = map(str, itertools.count(1)) if is_first_list else _ids_from(name or "")
        yield Mechanic(_id_of(row, rows, ids), name or "", row.some_weekdays())


def _services(settings: Fields) -> Iterator[Service]:
    names: set[str] = set()
    for row in (rows := _required_rows(settings, "services")):
        english = row.text("name") or row.text("name_de") or row.read("name", str) or ""
        service = Service(
            _id_of(row, rows, _ids_from(english)),
            Text(english, row.text("name_de") or english),
            _minutes(row, "duration", 1, 5, DAY),
            row.text("price"),
        )
        _claim(row, "name" if row.text("name") else "name_de", service.keys - {""}, names)
        yield service


def _required_rows(settings: Fields, name: str) -> list[Fields]:
    if not (rows := settings.rows(name)):
        settings.refuse(name, "Add at least one row.", "Füge mindestens eine Zeile hinzu.")
    return rows


def _claim(row: Fields, column: str, keys: set[str], taken: set[str]) -> None:
    if keys & taken:
        row.refuse(column, "An earlier row has this name.", "Diesen Namen hat schon eine Zeile.")
    taken |= keys


def _ids_from(name: str) -> Iterator[str]:
    slug = re.sub(r"\W+", "_", fold(name)).strip("_")[:60] or "row"
    yield slug
    yield from (f"{slug}_{n}" for n in itertools.count(2))


def _id_of(row: Fields, rows: list[Fields], candidates: Iterator[str]) -> str:
    """Bookings refer to a row's id, so it stays when the row is renamed."""
    earlier = {other.text("id") for other in rows[: rows.index(row)]}
    if not row.text("id") or row.text("id") in earlier:
        taken = {other.text("id") for other in rows}
        row.values["id"] = next(id_ for id_ in candidates if id_ not in taken)
    return row.text("id")


def _check_room(settings: Fields, shop: Shop) -> None:
    longest = max((end - start for day in range(7) for start, end in shop.hours_on(day)), default=0)
    if not longest:
        settings.refuse(
            "mechanics" if any(shop.hours) else "breaks",
            "This leaves no time at which anyone works.",
            "So bleibt keine Zeit, zu der jemand arbeitet.",
        )
    for row, service in zip(settings.rows("services"), shop.services, strict=True):
        if 0 < longest < service.minutes:
            row.refuse(
                "duration",
                f"This fits no day. The shop is open for at most {span_of(longest)} at a time.",
                f"Das passt in keinen Tag. Es ist höchstens {span_of(longest)} am Stück geöffnet.",
            )
