"""The mail that tells a customer, and staff if they want it, of a change to a booking."""

from dataclasses import asdict, replace

from diary import Booking
from language import Text
from selu_kit import Event, Mail
from wording import clock, long_day, moment, one_line, span_of
from workshop import Workshop

BOOKED = Text("Booked:", "Gebucht:")
MOVED = Text("Moved:", "Verschoben:")
CANCELLED = Text("Cancelled:", "Abgesagt:")

# For the keys of Workshop.describe().
LABELS = {
    "booking_number": Text("Booking number", "Buchungsnummer"),
    "mechanic": Text("With", "Bei"),
    "price": Text("Price", "Preis"),
    "phone": Text("Phone", "Telefon"),
    "note": Text("Note", "Notiz"),
}
_NEWS = {
    BOOKED: Text("Your appointment is booked.", "dein Termin ist gebucht."),
    MOVED: Text("Your appointment has been moved.", "dein Termin wurde verschoben."),
    CANCELLED: Text("Your appointment has been cancelled.", "dein Termin wurde abgesagt."),
}


def mails(
    workshop: Workshop, change: Text, booking: Booking, before: Booking | None = None
) -> list[Mail]:
    if booking.is_block:
        return []
    schedule, name = workshop.schedule, one_line(booking.name)
    service = schedule.shop.service(booking.service).name
    subject = asdict(change + workshop.in_words(booking))
    event = Event(
        id=str(booking.number),
        title=asdict(service),
        start=schedule.start_of(booking),
        end=schedule.end_of(booking),
        sequence=booking.revision + (change == CANCELLED),
        cancelled=change == CANCELLED,
    )
    details = _details(workshop, booking, before)
    found = []
    if booking.owner.isdecimal():
        greeting = Text(f"Hello {name},", f"Hallo {name},")
        closing = [] if change == CANCELLED else [_how_to_change(workshop)]
        text = _joined("\n\n", [greeting, _NEWS[change], details, *closing])
        found.append(Mail(booking.owner, subject, asdict(text), event))
    if schedule.shop.copies_staff:
        text = _joined("\n\n", [change + workshop.with_name(booking), details])
        title = asdict(Text(f"{service.en}: {name}", f"{service.de}: {name}"))
        found.append(Mail("staff", subject, asdict(text), replace(event, title=title)))
    return found


def _details(workshop: Workshop, booking: Booking, before: Booking | None) -> Text:
    described, day = workshop.describe(booking), long_day(booking.date)
    hours = f"{clock(booking.start)}–{workshop.until(booking)}"  # noqa: RUF001
    lines = [
        workshop.schedule.shop.service(booking.service).name,
        Text(f"{day.en}, {hours}", f"{day.de}, {hours} Uhr"),
    ]
    if before:
        lines.append(Text("Before:", "Bisher:") + moment(before.date, before.start))
    for key, label in LABELS.items():
        if value := one_line(str(described.get(key, ""))):
            lines.append(Text(f"{label.en}: {value}", f"{label.de}: {value}"))
    return _joined("\n", lines)


def _how_to_change(workshop: Workshop) -> Text:
    notice = workshop.schedule.shop.cancellation_notice
    en, de = (f", up to {span_of(notice)} before", f" bis {span_of(notice)} vorher")
    return Text(
        f"You can move or cancel it the way you booked it{en if notice else ''}. The attached "
        "file puts it in your calendar.",
        f"Du kannst ihn{de if notice else ''} auf demselben Weg verschieben oder absagen, auf dem "
        "du gebucht hast. Mit der Datei im Anhang kommt er in deinen Kalender.",
    )


def _joined(separator: str, texts: list[Text]) -> Text:
    return Text(separator.join(t.en for t in texts), separator.join(t.de for t in texts))
