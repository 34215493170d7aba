"""The tools that book, move, cancel and list appointments, each with its `prepare` hook."""

from dataclasses import replace
from typing import Any

from confirmations import BOOKED, CANCELLED, MOVED, mails
from diary import Booking
from language import Text
from plans import Change, Wish, plan_booking, plan_cancellation, plan_move
from selu_kit import Call, Prepared
from wording import clock, moment
from workshop import Result, Workshop, given, open_workshop

VISITOR = "0"
_SIGN_IN = Text(
    "The customer is not signed in, so their appointments cannot be shown.",
    "Die Person ist nicht angemeldet, deshalb sind ihre Termine nicht zu sehen.",
)


def book_appointment(call: Call, **wish: str | None) -> Result:
    with open_workshop(call) as workshop:
        return _book(workshop, plan_booking(workshop, Wish(**given(wish)), call.caller.id))


def prepare_booking(call: Call, **wish: str | None) -> Prepared:
    with open_workshop(call) as workshop:
        return _prepared(
            workshop, wish, plan_booking(workshop, Wish(**given(wish)), call.caller.id)
        )


def book_walk_in(call: Call, **wish: str | None) -> Result:
    with open_workshop(call) as workshop:
        workshop.require_staff()
        return _book(workshop, plan_booking(workshop, Wish(**given(wish)), owner=""))


def prepare_walk_in(call: Call, **wish: str | None) -> Prepared:
    with open_workshop(call) as workshop:
        workshop.require_staff()
        return _prepared(workshop, wish, plan_booking(workshop, Wish(**given(wish)), owner=""))


def move_appointment(call: Call, **change: Any) -> Result:
    with open_workshop(call) as workshop:
        old, new = plan_move(workshop, Change(**given(change)))
        if (new.date, new.start) == (old.date, old.start):
            # The customer's calendar stays right, so they get no mail.
            workshop.schedule.diary.save(new)
            same_time = Text("The time is unchanged:", "Die Zeit bleibt:")
            summary = workshop.say(same_time + workshop.with_name(new))
            return workshop.describe(new) | {"moved": new != old, "summary": summary}
        new = workshop.schedule.diary.save(replace(new, revision=old.revision + 1))
        return _changed(workshop, MOVED, new, old) | {"moved": True}


def prepare_move(call: Call, **change: Any) -> Prepared:
    with open_workshop(call) as workshop:
        old, new = plan_move(workshop, Change(**given(change)))
        what, to = workshop.with_name(old), moment(new.date, new.start, workshop.schedule.today)
        summary = Text(f"Move {what.en}, to {to.en}", f"{what.de}, verschieben auf {to.de}")
        arguments = {"booking_number": old.number, "date": new.date, "time": clock(new.start)}
        chosen = given({"mechanic": change.get("mechanic")})
        return Prepared(arguments | chosen, workshop.say(summary))


def cancel_appointment(call: Call, **change: Any) -> Result:
    with open_workshop(call) as workshop:
        booking = plan_cancellation(workshop, Change(**given(change)))
        workshop.schedule.diary.remove(booking)
        return _changed(workshop, CANCELLED, booking) | {"cancelled": True}


def prepare_cancellation(call: Call, **change: Any) -> Prepared:
    with open_workshop(call) as workshop:
        booking = plan_cancellation(workshop, Change(**given(change)))
        summary = Text("Cancel", "Absagen:") + workshop.with_name(booking)
        # With its time, so that the approval does not cover a booking that was moved meanwhile.
        fixed = {"booking_number": booking.number, "date": f"{booking.date} {clock(booking.start)}"}
        return Prepared(fixed, workshop.say(summary))


def list_appointments(call: Call) -> Result:
    with open_workshop(call) as workshop:
        diary, today = workshop.schedule.diary, workshop.schedule.today
        found = diary.between(today) if call.caller.is_staff else diary.owned_by(call.caller.id)
        shown = [one for one in found if one.date >= today and not one.is_block]
        result: Result = {"appointments": list(map(workshop.describe, shown))}
        if call.caller.id == VISITOR and not shown:
            result["notice"] = workshop.say(_SIGN_IN)
        return result


def _book(workshop: Workshop, planned: Booking) -> Result:
    booking = workshop.schedule.diary.save(planned)
    return workshop.describe(booking) | {"notify": mails(workshop, BOOKED, booking)}


def _prepared(workshop: Workshop, wish: dict[str, str | None], planned: Booking) -> Prepared:
    fixed = {"date": planned.date, "time": clock(planned.start), "service": planned.service}
    return Prepared(fixed | given(wish) | fixed, workshop.say(workshop.with_name(planned)))


def _changed(
    workshop: Workshop, change: Text, booking: Booking, before: Booking | None = None
) -> Result:
    return workshop.describe(booking) | {
        "summary": workshop.say(change + workshop.with_name(booking)),
        "notify": mails(workshop, change, booking, before),
    }
