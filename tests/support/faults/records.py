"""Reads what the tools, the diary, the ledger, the mailer and the backups have recorded."""

import json
import re
import sqlite3
import tarfile
from collections import namedtuple
from contextlib import closing

from selu_bridge.backups import state_archive
from selu_bridge.backups.index import Index
from selu_bridge.state.folder import State
from support import eventually
from support.faults.packages import NOTEBOOK, SHOP

Run = namedtuple("Run", "ticket version ready_at")
Booking = namedtuple("Booking", "number date time minutes mechanic owner revision")
Change = namedtuple("Change", "ticket is_removed booking")
Diary = namedtuple("Diary", "integrity bookings history")
Row = namedtuple("Row", "id state code ran sent_at ticket")
Mail = namedtuple("Mail", "to number sequence is_cancelled")

_QUERIES = [
    "PRAGMA integrity_check",
    f"SELECT {', '.join(Booking._fields)} FROM bookings",
    "SELECT * FROM history ORDER BY rowid",
]
_READ_DIARY = f"""
import json, sqlite3
diary = sqlite3.connect('bookings.sqlite3')
print(json.dumps([diary.execute(query).fetchall() for query in {_QUERIES}]))
"""
_LEDGER = """
return $GLOBALS['wpdb']->get_results( "
    SELECT id, state, code, ran, sent_at, JSON_VALUE( arguments, '$.ticket' ) FROM wp_selu_bridge_calls
    WHERE id > {$values['after']} AND ( is_write AND state <> 'repeat' OR state IN ( 'running', 'job' ) )
    ORDER BY id LIMIT 10000", 'ARRAY_N' );
"""
# The plugin waits ten minutes before it decides that a call never reached the sidecar.
_AGE_SECONDS = 11 * 60


def _lines(shop, name, capability):
    return shop.on_volume(f"print(end=open('{name}').read())", capability).splitlines()


def runs(shop):
    lines = (line.split() for name in shop.packages for line in _lines(shop, "runs", name))
    return [Run(ticket, int(version), float(ready_at)) for ticket, version, ready_at in lines]


def notes(shop):
    return _lines(shop, "notes", NOTEBOOK) if NOTEBOOK in shop.packages else []


def diary(shop):
    return _diary(*json.loads(shop.on_volume(_READ_DIARY)))


def _diary(integrity, bookings, history):
    changes = [Change(ticket, bool(gone), Booking(*rest)) for ticket, gone, *rest in history]
    return Diary(integrity[0][0], {row[0]: Booking(*row) for row in bookings}, changes)


def closed_ledger(shop):
    """The rows of writing calls, after the hourly job has had its chance to close them."""
    site, status = shop.site, lambda: shop.sidecar.http.get("/v1/status").json()
    eventually(lambda: {one["state"] for one in status()["containers"]} <= {"idle"})
    site.age_calls(seconds=_AGE_SECONDS)
    site.php("do_action( 'selu_bridge_upkeep' );")
    rows = []
    while page := site.php(_LEDGER, after=rows[-1].id if rows else 0):
        rows += [
            Row(int(number), state, code, ran, int(sent_at) / 1000 + _AGE_SECONDS, ticket)
            for number, state, code, ran, sent_at, ticket in page
        ]
    return rows


def mail(site):
    """The mails about bookings, and the subjects of all others."""
    about_bookings, others = [], []
    with site.mail_log.open("a+") as log:
        log.seek(0)
        for sent in map(json.loads, log):
            if number := re.search(r"^Booking number: (\d+)", sent["message"], re.M):
                event = sent["files"]["event.ics"]
                sequence = int(re.search(r"^SEQUENCE:(\d+)", event, re.M)[1])
                about_bookings.append(
                    Mail(sent["to"], int(number[1]), sequence, "STATUS:CANCELLED" in event)
                )
            else:
                others.append(sent["subject"])
    return about_bookings, others


def backup(folder, scratch):
    """Opens all of a backup's files. Returns its diary and its notes."""
    index = Index.of(folder)
    with state_archive.unpacked(folder, State(scratch)) as state:
        assert (state / "packages").is_dir()
    for entry in index.data:
        with tarfile.open(folder / entry.file) as archive:
            archive.extractall(scratch / entry.capability, filter="data")
    with closing(sqlite3.connect(scratch / SHOP / "data/bookings.sqlite3")) as database:
        saved = _diary(*(database.execute(query).fetchall() for query in _QUERIES))
    return saved, (scratch / NOTEBOOK / "data/notes").read_text().split()
