"""Customers call while one part after another breaks. `make test-faults` is the long form.

Each check lists what is wrong, so that a failure shows the calls to look at.
"""

import contextlib
import re
import shutil
from collections import Counter, defaultdict

import pytest

from support import eventually
from support.faults import records
from support.faults.customers import CANCEL, NOTE
from support.faults.packages import NOTEBOOK

pytestmark = pytest.mark.docker
TOOL_ERRORS = ("tool_error", "tool_crashed")


def repeated(values):
    return [value for value, count in Counter(values).items() if count > 1]


def effects(diary, notes):
    """The tickets of the calls that have changed something."""
    return {change.ticket for change in diary.history} | set(notes)


def replayed(history):
    latest = {change.booking.number: change for change in history}
    return {number: one.booking for number, one in latest.items() if not one.is_removed}


def refused_first_tries(run):
    """After the tool's own error, a call that its agent sends again rightly runs anew."""
    tries = defaultdict(list)
    for row in run.ledger:
        if row.ticket in run.retried and row.ran != "no":
            tries[row.ticket].append(row)
    return {rows[0] for rows in tries.values() if len(rows) == 2 and rows[0].code in TOOL_ERRORS}


def test_nothing_acknowledged_is_lost(run):
    acknowledged = [one for one in run.outcomes.values() if one.answer.result]
    changes, notes = {change.ticket: change for change in run.diary.history}, set(run.notes)

    def is_kept(call):
        if call.tool == NOTE or call.ticket not in changes:
            return call.ticket in notes
        (_, is_removed, booking), told = changes[call.ticket], call.answer.result
        return (is_removed, booking.owner, *booking[:3]) == (
            *(call.tool == CANCEL, str(call.user_id)),
            *(told["booking_number"], told["date"], told["time"]),
        )

    assert len(run.outcomes) >= run.size.calls
    assert acknowledged
    assert [call for call in acknowledged if not is_kept(call)] == []
    assert (run.diary.integrity, run.diary.bookings) == ("ok", replayed(run.diary.history))


def test_no_mechanic_ever_had_two_bookings_at_once(run):
    days, places, clashes = defaultdict(dict), {}, []
    for _, is_removed, booking in run.diary.history:
        places.pop(booking.number, {}).pop(booking.number, None)
        if not is_removed:
            day = places[booking.number] = days[booking.mechanic, booking.date]
            start = int(booking.time[:2]) * 60 + int(booking.time[3:])
            minutes = set(range(start, start + booking.minutes))
            clashes += [(booking, other) for other, taken in day.items() if taken & minutes]
            day[booking.number] = minutes

    assert days
    assert clashes == []


def test_no_call_ran_twice(run):
    runs = Counter(one.ticket for one in run.runs)
    runs.subtract(row.ticket for row in refused_first_tries(run))

    assert runs
    assert repeated(runs.elements()) == []
    assert repeated([*(change.ticket for change in run.diary.history), *run.notes]) == []


def test_each_caller_was_told_the_truth(run):
    ran, changed = {one.ticket for one in run.runs}, effects(run.diary, run.notes)

    def is_true(call):
        was_refused = call.answer.ran == "yes" and not call.answer.result
        return call.answer.ran in ("maybe", "yes" if call.ticket in ran else "no") and not (
            was_refused and call.ticket in changed and "with this error" in call.answer.message
        )

    assert [call for call in run.outcomes.values() if not is_true(call)] == []


def test_no_mail_went_twice(run):
    assert run.mail
    assert repeated(run.mail) == []


def test_each_mail_is_about_a_change_that_was_made(run):
    due = {
        (run.addresses[int(booking.owner)], booking.number, booking.revision + gone, gone)
        for _, gone, booking in run.diary.history
    }

    assert [mail for mail in run.mail if mail not in due] == []
    # A mail is lost with its call's answer, but none may be missing because of a limit.
    assert [subject for subject in run.other_mail if "limit on emails" in subject] == []


def test_no_call_started_after_its_revocation_was_acknowledged(run):
    """A call starts after its agent and WordPress have sent it, and once its container is ready."""
    sent_at = {row.ticket: row.sent_at for row in run.ledger if row.ran != "no"}
    late = []
    for ticket, _, ready_at in run.runs:
        call = run.outcomes.get(ticket)
        if revoked_at := call and call.connection and call.connection.revoked_at:
            times = (call.began, sent_at.get(ticket, 0), ready_at)
            late += [(call, times)] if max(times) > revoked_at else []

    assert late == []
    if "revoke_while_calls_wait" in run.outages:
        assert any(connection.revoked_at for connection in run.connections)


def test_each_row_is_closed(run):
    assert [row for row in run.ledger if row.state not in ("done", "failed", "refused")] == []


def test_each_call_that_ran_has_one_row_and_each_row_is_true(run):
    rows = sorted({row for row in run.ledger if row.ran != "no"} - refused_first_tries(run))
    ran, changed = {one.ticket for one in run.runs}, effects(run.diary, run.notes)
    acknowledged = {ticket for ticket, call in run.outcomes.items() if call.answer.result}

    assert repeated(row.ticket for row in rows) == []
    assert ran - {row.ticket for row in rows} == set()
    certain = [row for row in rows if row.ran == "yes"]
    assert [row for row in certain if row.ticket not in ran] == []
    assert [row for row in certain if row.state == "done" and row.ticket not in changed] == []
    assert [row for row in certain if row.state != "done" and row.ticket in acknowledged] == []
    refused = [row for row in certain if row.code in TOOL_ERRORS]
    assert [row for row in refused if row.ticket in changed] == []


def test_each_backup_opens_and_has_all_that_was_acknowledged_before_it(run, tmp_path):
    assert len(run.backups) == len(run.outages.get("back_up", []))
    for due_at, folder in run.backups:
        diary, notes = records.backup(folder, tmp_path / "backup")
        shutil.rmtree(tmp_path / "backup")
        earlier = {t for t, one in run.outcomes.items() if one.answer.result and one.ended < due_at}

        assert (diary.integrity, diary.bookings) == ("ok", replayed(diary.history))
        assert diary.history == run.diary.history[: len(diary.history)]
        assert earlier - effects(diary, notes) == set()


def test_nothing_is_left_over(run):
    sidecar, site, count = run.shop.sidecar, run.shop.site, len(run.shop.packages)
    # An MCP server has a helper.
    expected = (count + (NOTEBOOK in run.shop.packages), count)
    found = lambda: ([one["Names"] for one in sidecar.containers()], sidecar.networks())
    with contextlib.suppress(AssertionError):
        eventually(lambda: tuple(map(len, found())) == expected)
    containers = sidecar.http.get("/v1/status").json()["containers"]

    assert tuple(map(len, found())) == expected, found()
    assert [one["state"] for one in containers] == ["idle"] * count
    assert [*sidecar.state.folder.glob("files/*/*"), *sidecar.state.folder.glob("scratch/*")] == []
    # A tool's own output is indented.
    assert "\nTraceback" not in sidecar.log.read_text()
    assert re.findall(r"PHP .*selu-bridge/src.*", site.take_debug_log()) == []


def test_each_fault_struck_and_service_came_back_by_itself(run):
    """The time is checked only in the long form, which has the machine to itself."""
    assert run.misses == []
    assert len({one.version for one in run.runs}) == 1 + len(
        run.outages.get("update_and_go_back", [])
    )
    assert not run.is_long or max(map(max, run.outages.values())) < 10
