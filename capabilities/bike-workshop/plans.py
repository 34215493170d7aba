"""Checks a wish to book, move or cancel, and says what it would do. Nothing here writes."""

import re
from dataclasses import dataclass, replace

from clock import Window
from days import When, means_same_day, read_when
from diary import Booking
from language import RefusalError, Text
from placing import ANY_TIME, place, place_for_staff, settled, wished_time
from schedule import Job
from shop import Mechanic
from wording import NOTHING, about, clock, listed, refusal, span_of
from workshop import Workshop


@dataclass(frozen=True)
class Wish:
    """The arguments of a new booking."""

    date: str
    name: str
    service: str
    time: str = ""
    phone: str = ""
    note: str = ""
    mechanic: str = ""


@dataclass(frozen=True)
class Change:
    """The arguments of a move or a cancellation."""

    booking_number: int | None = None
    date: str = ""
    time: str = ""
    service: str = ""
    mechanic: str = ""


def plan_booking(workshop: Workshop, wish: Wish, owner: str) -> Booking:
    """Without an owner, it is a walk-in customer's."""
    schedule, shop = workshop.schedule, workshop.schedule.shop
    when = read_when(wish.date, schedule.now)
    day = when.day
    with about(day):
        _check_customer(wish)
        service, time = shop.service_named(wish.service), wished_time(when, wish.time)
        job = replace(workshop.job(service.id), mechanic=_chosen(workshop, wish.mechanic))
        time = settled(schedule, day, time, job)
        mechanic, *_ = (place if owner else place_for_staff)(schedule, day, time, job)
        _check_limit(workshop)
    details = (wish.name.strip(), service.id, owner, wish.phone.strip(), wish.note.strip())
    return Booking(day, time.first, service.minutes, mechanic.id, *details)


def plan_move(workshop: Workshop, change: Change) -> tuple[Booking, Booking]:
    """The booking as it is, and as it would be. What is not given stays."""
    schedule, is_staff = workshop.schedule, workshop.call.caller.is_staff
    when = None if means_same_day(change.date) else read_when(change.date, schedule.now)
    with about(when.day if when else None):
        old = _find(workshop, change.booking_number)
    day = when.day if when else old.date
    with about(day):
        _check_changeable(workshop, old)
        if old.is_block:
            raise RefusalError(
                "A blocked time cannot be moved. Cancel it, and block another.",
                "Eine Sperrzeit lässt sich nicht verschieben. Sage sie ab und lege eine neue an.",
            )
        wished = wished_time(when, change.time)
        wished = Window(old.start, old.start) if wished == ANY_TIME else wished
        chosen = _chosen(workshop, change.mechanic) if is_staff else None
        job = Job(old.minutes, workshop.job().notice, chosen, old.number)
        wished = settled(schedule, day, wished, job)
        free = (place_for_staff if is_staff else place)(schedule, day, wished, job)
    ids = [one.id for one in free]
    new_mechanic = old.mechanic if old.mechanic in ids else ids[0]
    return old, replace(old, date=day, start=wished.first, mechanic=new_mechanic)


def plan_cancellation(workshop: Workshop, change: Change) -> Booking:
    when = read_when(change.date, workshop.schedule.now) if change.date.strip() else None
    with about(when.first if when else None):
        booking = _find(workshop, change.booking_number, when, change.service)
    with about(booking.date):
        _check_changeable(workshop, booking)
    return booking


def own_upcoming(workshop: Workshop) -> list[Booking]:
    schedule = workshop.schedule
    return list(filter(schedule.is_upcoming, schedule.diary.owned_by(workshop.call.caller.id)))


def _find(
    workshop: Workshop, number: int | None, when: When | None = None, service: str = ""
) -> Booking:
    """The one booking that fits. Staff name other people's by their numbers."""
    schedule, caller = workshop.schedule, workshop.call.caller
    candidates = own_upcoming(workshop) if number is None else [schedule.diary.find(number)]
    time = wished_time(when, "")
    kind = schedule.shop.service_named(service) if service.strip() else None
    fitting = [
        one
        for one in candidates
        if one and one.date >= schedule.today and (caller.is_staff or one.owner == caller.id)
        if when is None or when.first <= one.date <= when.last
        if time.first <= one.start <= time.last and (kind is None or one.service == kind.id)
    ]
    if len(fitting) == 1:
        return fitting[0]
    if fitting:
        text = Text("Ask which booking is meant.", "Frag nach, welcher Termin gemeint ist.")
    else:
        # One answer for "not there" and "not yours", so that numbers can't be probed.
        then = Text("then", "zu dieser Zeit") if when else NOTHING
        which = Text(f"with booking number {number}", f"mit der Nummer {number}")
        for_it = Text(f"for {kind.name.en}", f"für {kind.name.de}") if kind else NOTHING
        that = (which if number else NOTHING) + for_it + then
        text = Text(
            f"You have no upcoming appointment {that.en}".strip() + ".",
            f"Du hast keinen anstehenden Termin {that.de}".strip() + ".",
        )
    raise refusal(text + _own_in_words(workshop))


def _own_in_words(workshop: Workshop) -> Text:
    if not (own := own_upcoming(workshop)[:10]):
        return NOTHING
    numbers = [Text(f"booking_number {b.number}:", f"booking_number {b.number}:") for b in own]
    each = listed([number + workshop.in_words(b) for number, b in zip(numbers, own, strict=True)])
    return Text(f"You have {each.en}.", f"Du hast {each.de}.")


def _chosen(workshop: Workshop, name: str) -> Mechanic | None:
    return workshop.schedule.shop.mechanic_named(name) if name.strip() else None


def _check_customer(wish: Wish) -> None:
    if not wish.name.strip():
        raise RefusalError(
            "The name is blank. Give the customer's name.", "Der Name fehlt. Gib ihn an."
        )
    if wish.phone.strip() and len(re.findall(r"\d", wish.phone)) < 3:
        raise RefusalError(
            f"“{wish.phone}” is no phone number. Leave it out if there is none.",
            f"„{wish.phone}“ ist keine Telefonnummer. Lass sie weg, wenn es keine gibt.",
        )


def _check_limit(workshop: Workshop) -> None:
    most = 0 if workshop.call.caller.is_staff else workshop.max_bookings
    if most and len(own_upcoming(workshop)) >= most:
        text = Text(
            f"The limit on upcoming bookings for one customer is {most}. Move or cancel one.",
            f"Pro Person sind höchstens {most} anstehende Termine möglich. Verschiebe einen oder "
            "sage einen ab.",
        )
        raise refusal(text + _own_in_words(workshop))


def _check_changeable(workshop: Workshop, booking: Booking) -> None:
    """Staff can change any of today's bookings, such as that of a customer who has not come."""
    schedule, notice = workshop.schedule, workshop.schedule.shop.cancellation_notice
    if workshop.call.caller.is_staff:
        return
    if not schedule.is_upcoming(booking):
        raise RefusalError(
            f"Appointment {booking.number} began at {clock(booking.start)} today.",
            f"Termin {booking.number} hat heute um {clock(booking.start)} Uhr begonnen.",
        )
    # The notice is waived if it is the shop that cannot keep the appointment.
    is_late = schedule.minutes_until(booking.date, booking.start) < notice
    if is_late and not schedule.conflict(booking):
        raise RefusalError(
            f"An appointment can be moved or cancelled until {span_of(notice)} before it starts. "
            "Ask the customer to contact the shop.",
            f"Ein Termin lässt sich bis {span_of(notice)} vor Beginn verschieben oder absagen. "
            "Danach hilft die Werkstatt direkt weiter.",
        )
