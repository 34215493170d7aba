"""Works out who is free when. It compares real instants, so a change of clocks overlaps nothing."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import dataclass, field

from diary import Booking, Diary
from language import Text
from shop import Mechanic, Shop

HORIZON = dt.timedelta(days=730)


@dataclass(frozen=True)
class Job:
    """Work that needs a place in the diary."""

    minutes: int
    # How many minutes ahead it must be booked.
    notice: int = 0
    # None if anyone may do it.
    mechanic: Mechanic | None = None
    # The number of the booking that is being moved, whose own place counts as free.
    moves: int | None = None


@dataclass
class Schedule:
    """The shop and its diary at one moment, which `now` gives in the shop's time zone."""

    shop: Shop
    diary: Diary
    now: dt.datetime
    _days: dict[dt.date, list[tuple[Booking, dt.datetime, dt.datetime]]] = field(
        default_factory=dict
    )

    @property
    def today(self) -> dt.date:
        return self.now.date()

    @property
    def last_day(self) -> dt.date:
        return self.today + HORIZON

    def instant(self, day: dt.date, minute: int) -> dt.datetime:
        """Of a time that the clocks show twice, the first."""
        midnight = dt.datetime.combine(day, dt.time(), self.now.tzinfo)
        return (midnight + dt.timedelta(minutes=minute)).astimezone(dt.UTC)

    def minute_of(self, instant: dt.datetime, day: dt.date) -> int:
        local = instant.astimezone(self.now.tzinfo)
        return (local.date() - day).days * 1440 + local.hour * 60 + local.minute

    def start_of(self, booking: Booking) -> dt.datetime:
        return self.instant(booking.date, booking.start)

    def end_of(self, booking: Booking) -> dt.datetime:
        return self.start_of(booking) + dt.timedelta(minutes=booking.minutes)

    def minutes_until(self, day: dt.date, minute: int) -> float:
        return (self.instant(day, minute) - self.now).total_seconds() / 60

    def is_upcoming(self, booking: Booking) -> bool:
        return self.start_of(booking) > self.now

    def on(self, day: dt.date) -> list[Booking]:
        return [entry for entry, _, _ in self._with_start_and_end(day)]

    def _with_start_and_end(self, day: dt.date) -> list[tuple[Booking, dt.datetime, dt.datetime]]:
        if day not in self._days:
            entries = self.diary.between(day, day)
            self._days[day] = [(one, self.start_of(one), self.end_of(one)) for one in entries]
        return self._days[day]

    def why_no_bookings(self, day: dt.date) -> Text | None:
        """Whatever the diary says."""
        if day < self.today:
            return Text(
                f"That is in the past; today is {self.today}.",
                f"Das liegt in der Vergangenheit; heute ist der {self.today:%d.%m.%Y}.",
            )
        if day > self.last_day:
            return Text(
                f"That is too far ahead; the workshop takes bookings until {self.last_day}.",
                f"Das ist zu weit voraus; Termine gibt es bis zum {self.last_day:%d.%m.%Y}.",
            )
        return self.shop.why_closed(day)

    def is_in_hours(self, day: dt.date, start: int, minutes: int) -> bool:
        begins = self.instant(day, start)
        ends = begins + dt.timedelta(minutes=minutes)
        # When the clocks go forward, some times do not exist.
        return self.minute_of(begins, day) == start and any(
            opens <= start and ends <= self.instant(day, closes)
            for opens, closes in self.shop.hours_on(day.weekday())
        )

    def starts(self, day: dt.date, minutes: int) -> list[int]:
        """The times that customers are offered if nothing is booked."""
        return [
            start
            for opens, closes in self.shop.hours_on(day.weekday())
            for start in range(opens, closes, self.shop.step)
            if self.is_in_hours(day, start, minutes)
        ]

    def free_mechanics(self, day: dt.date, start: int, job: Job) -> list[Mechanic]:
        return [
            one
            for one in self.shop.mechanics_on(day.weekday())
            if job.mechanic in (None, one)
            and not self.clashes(Booking(day, start, job.minutes, one.id, number=job.moves))
        ]

    def free_starts(self, day: dt.date, job: Job) -> list[int]:
        return [
            start
            for start in ([] if self.why_no_bookings(day) else self.starts(day, job.minutes))
            if self.minutes_until(day, start) > job.notice and self.free_mechanics(day, start, job)
        ]

    def free_days(self, first: dt.date, job: Job) -> Iterator[tuple[dt.date, list[int]]]:
        """From that day on, each day that has free times."""
        first = first if self.today <= first <= self.last_day else self.today
        for offset in range((self.last_day - first).days + 1):
            day = first + dt.timedelta(days=offset)
            if starts := self.free_starts(day, job):
                yield day, starts

    def clashes(self, booking: Booking) -> list[Booking]:
        """The other entries that take the same mechanic at the same time."""
        start, end = self.start_of(booking), self.end_of(booking)
        return [
            other
            for other, its_start, its_end in self._with_start_and_end(booking.date)
            if its_start < end and start < its_end
            if other.number != booking.number and self._share_a_mechanic(booking, other)
        ]

    def _share_a_mechanic(self, one: Booking, other: Booking) -> bool:
        return one.mechanic == other.mechanic or any(map(self._takes_everyone, (one, other)))

    def _takes_everyone(self, entry: Booking) -> bool:
        """A block for all, or an appointment whose mechanic has left and that is not moved yet."""
        return not (entry.mechanic if entry.is_block else self.shop.mechanic(entry.mechanic))

    def conflict(self, booking: Booking) -> Text | None:
        """Why an upcoming appointment can no longer take place as it was booked."""
        if booking.is_block or not self.is_upcoming(booking):
            return None
        if closed := self.shop.why_closed(booking.date):
            return closed
        if not self.is_in_hours(booking.date, booking.start, booking.minutes):
            return Text("It is outside the opening hours.", "Er liegt außerhalb der Öffnungszeit.")
        if self.shop.mechanic(booking.mechanic) not in self.shop.mechanics_on(
            booking.date.weekday()
        ):
            return Text("Its mechanic does not work then.", "Die Person arbeitet dann nicht.")
        if any(other.is_block for other in self.clashes(booking)):
            return Text("Its time is blocked.", "Die Zeit ist gesperrt.")
        return None
