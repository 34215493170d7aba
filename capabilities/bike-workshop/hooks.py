"""The hooks for saving settings, and for WordPress's export and erasure of personal data."""

from dataclasses import replace

from confirmations import LABELS
from language import Text
from selu_kit import Call, Erasure, Export, SettingError, SettingsCheck, ToolError
from workshop import Workshop, open_as_set

MAX_LISTED = 10


def check_settings(call: Call) -> SettingsCheck:
    try:
        folder = call.data
    except ToolError:
        # Settings can be saved before storage is granted.
        folder = None
    with open_as_set(call, folder) as workshop:
        if problems := workshop.settings.problems:
            errors = [SettingError(field, workshop.say(text)[:500]) for field, text in problems]
            return SettingsCheck(errors=errors)
        warnings = list(map(workshop.say, _conflicts(workshop)))
        view = {"id": "list", "filters": {"needs_attention": True}} if warnings else None
        return SettingsCheck(workshop.settings.values, warnings=warnings, view=view)


def export_user(call: Call) -> Export:
    labels = {"name": Text("Name", "Name")} | LABELS
    with open_as_set(call, call.data) as workshop:
        records = []
        for booking in workshop.schedule.diary.owned_by(call.caller.id):
            values = workshop.describe(booking)
            service = workshop.schedule.shop.service(booking.service).name
            what = f"{workshop.say(service)}, {booking.date} {values['time']}"
            record = {workshop.say(Text("Appointment", "Termin")): what}
            records.append(record | {workshop.say(t): values.get(k) for k, t in labels.items()})
        return Export(records)


def erase_user(call: Call) -> Erasure:
    """An upcoming booking keeps its place, without anything that leads to the customer."""
    with open_as_set(call, call.data) as workshop:
        schedule, nobody = workshop.schedule, workshop.say(Text("(erased)", "(gelöscht)"))
        own = schedule.diary.owned_by(call.caller.id)
        for booking in own:
            if schedule.is_upcoming(booking):
                schedule.diary.save(replace(booking, name=nobody, owner="", phone="", note=""))
            else:
                schedule.diary.remove(booking)
        schedule.diary.remove_traces()
        return Erasure(len(own))


def _conflicts(workshop: Workshop) -> list[Text]:
    schedule = workshop.schedule
    found = list(filter(schedule.conflict, schedule.diary.between(schedule.today)))
    heading = Text(
        f"Bookings that no longer fit, and should be moved or cancelled: {len(found)}",
        f"Termine, die nicht mehr passen und zu verschieben oder abzusagen sind: {len(found)}",
    )
    lines = [Text("•", "•") + workshop.with_name(booking) for booking in found[:MAX_LISTED]]
    return [heading, *lines] if found else []
