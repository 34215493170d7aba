"""The bookings, in SQLite on the storage volume."""

import datetime as dt
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from language import RefusalError
from wording import clock

FORMAT = 2
# AUTOINCREMENT, so that a cancelled booking's number is never given out again.
_CREATE = """
CREATE TABLE bookings (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    date TEXT NOT NULL,
    time TEXT NOT NULL,
    name TEXT NOT NULL,
    service TEXT NOT NULL,
    owner TEXT NOT NULL,
    minutes INTEGER NOT NULL DEFAULT 60,
    mechanic TEXT NOT NULL DEFAULT '1',
    phone TEXT NOT NULL DEFAULT '',
    note TEXT NOT NULL DEFAULT '',
    revision INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX by_date ON bookings (date, time);
CREATE INDEX by_owner ON bookings (owner);
CREATE TABLE earlier_formats (format INTEGER)
"""
# Format 1 has only the first six columns, and allows one booking at a time in the whole shop.
_FROM_FORMAT_1 = f"""
ALTER TABLE bookings RENAME TO format_1;
{_CREATE};
INSERT INTO bookings (number, date, time, name, service, owner) SELECT * FROM format_1;
DELETE FROM sqlite_sequence WHERE name = 'bookings';
UPDATE sqlite_sequence SET name = 'bookings' WHERE name = 'format_1';
DROP TABLE format_1;
INSERT INTO earlier_formats VALUES (1)
"""  # noqa: S608 - no input is in it
_COLUMNS = "date, time, minutes, mechanic, name, service, owner, phone, note, revision, number"

_turn = threading.Lock()


@dataclass(frozen=True)
class Booking:
    """An appointment, or without a service, a time that staff have blocked."""

    date: dt.date
    # The minute of the day on the shop's clock.
    start: int
    minutes: int
    # A mechanic's id. A block without one is for all of them.
    mechanic: str
    name: str = ""
    service: str = ""
    # A user's id. A walk-in customer has none.
    owner: str = ""
    phone: str = ""
    note: str = ""
    # How often it has been moved.
    revision: int = 0
    number: int | None = None

    @property
    def is_block(self) -> bool:
        return not self.service


class Diary:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    @property
    def began_in_format_1(self) -> bool:
        return self._database.execute("SELECT 1 FROM earlier_formats").fetchone() is not None

    def between(self, first: dt.date, last: dt.date = dt.date.max) -> list[Booking]:
        return list(self._where("date BETWEEN ? AND ?", str(first), str(last)))

    def before(self, day: dt.date) -> Iterator[Booking]:
        """Latest first, and one at a time, since years of them may not fit into memory."""
        return self._where("date < ?", str(day), order="date DESC, time DESC")

    def owned_by(self, owner: str) -> list[Booking]:
        return list(self._where("owner = ? AND owner <> ''", owner))

    def find(self, number: int) -> Booking | None:
        return next(self._where("number = ?", number), None)

    def save(self, booking: Booking) -> Booking:
        """Gives a new booking its number."""
        _, _, *others = vars(booking).values()
        [(number,)] = self._database.execute(
            f"REPLACE INTO bookings ({_COLUMNS}) VALUES (?, ?{', ?' * len(others)})"  # noqa: S608
            " RETURNING number",
            [str(booking.date), clock(booking.start), *others],
        )
        return replace(booking, number=number)

    def remove(self, booking: Booking) -> None:
        self._database.execute("DELETE FROM bookings WHERE number = ?", [booking.number])

    def remove_traces(self) -> None:
        """Commits, and empties SQLite's log, which still has what was removed."""
        self._database.commit()
        self._database.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def _where(
        self, condition: str, *values: str | int, order: str = "date, time"
    ) -> Iterator[Booking]:
        query = f"SELECT {_COLUMNS} FROM bookings WHERE {condition} ORDER BY {order}"  # noqa: S608
        with closing(self._database.execute(query, values)) as rows:
            for date, time, *others in rows:
                start = int(time[:2]) * 60 + int(time[3:])
                yield Booking(dt.date.fromisoformat(date), start, *others)


@cache
def _connect(folder: Path | None) -> sqlite3.Connection:
    file = folder / "bookings.sqlite3" if folder else ":memory:"
    database = sqlite3.connect(file, check_same_thread=False)
    database.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON"
    )
    with database:
        database.execute("BEGIN IMMEDIATE")
        _upgrade(database)
    return database


def _upgrade(database: sqlite3.Connection) -> None:
    [(stored,)] = database.execute("PRAGMA user_version")
    if stored > FORMAT:
        raise RefusalError(
            "A later version of the workshop wrote this diary. An administrator must update it.",
            "Diesen Kalender hat eine neuere Version der Werkstatt geschrieben. Sie muss "
            "aktualisiert werden.",
        )
    if stored < FORMAT:
        is_new = database.execute("SELECT 1 FROM sqlite_master").fetchone() is None
        for statement in (_CREATE if is_new else _FROM_FORMAT_1).split(";"):
            database.execute(statement)
        database.execute(f"PRAGMA user_version = {FORMAT}")


@contextmanager
def open_diary(folder: Path | None) -> Iterator[Diary]:
    """One call at a time, committed on the way out. Without a folder, the diary is empty."""
    with _turn, _connect(folder) as database:
        # Also shuts out another process, such as a container that is about to stop.
        database.execute("BEGIN IMMEDIATE")
        yield Diary(database)
