"""The nightly backup. Its clock is the test's own, or its record says that a night was missed."""

import datetime as dt
import json
import shutil
import stat
from types import SimpleNamespace
from unittest import mock

import pytest

from selu_bridge.backups.nightly import RETRY_SECONDS, NightlyBackups
from selu_bridge.backups.schedule import Schedule
from support import at_once, eventually

NOON = dt.datetime.fromisoformat("2027-01-05T12:00").timestamp()
DAY = 24 * 3600


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def test_nights_with_failures_retries_and_two_replicas(start_notes, tmp_path):
    notes, root, reports = start_notes(), tmp_path / "backups", {}
    assert notes.status("default") is None
    schedule = Schedule(root, "a1", dt.time(3), keep=2)
    replicas = [NightlyBackups(notes.api.state, schedule, reports.update) for _ in range(2)]
    run = replicas[0].run_if_due

    # A folder that cannot be made fails every tenant.
    root.touch()
    run(NOON)
    assert [report.failed_at for report in reports.values()] == [NOON, NOON]
    assert f"written to {root}: File exists" in reports["bakery"].failure
    assert "serve --backups" in reports["bakery"].failure
    root.unlink()
    run(NOON + RETRY_SECONDS - 1)
    assert not root.exists()
    at_once(2, lambda number: replicas[number].run_if_due(NOON + RETRY_SECONDS))
    assert names_in(root) == ["2027-01-05-a1"]
    assert all(report.last_at and not report.failure for report in reports.values())
    assert {stat.S_IMODE(path.stat().st_mode) for path in (root, *root.rglob("*"))} == {
        0o600,
        0o700,
    }

    # One site's failure stops no other, and only its tenant hears of it.
    draft = root / "2027-01-08-a1.incomplete"
    with notes.uncopyable("bread"):
        for days in (1, 2, 3):
            run(NOON + days * DAY)
    assert names_in(root) == ["2027-01-05-a1", "2027-01-07-a1.incomplete", draft.name]
    assert names_in(draft / "bakery") == ["notes.south.tar.gz"]
    assert "notes on the site north was not backed up" in reports["bakery"].failure
    assert reports["bakery"].last_at
    assert (reports["default"].failure, reports["default"].failed_at) == (None, None)

    # The retry adds only what is missing, here on the other replica.
    first_try = (draft / "default/notes.shop.tar.gz").stat().st_ino
    replicas[1].run_if_due(NOON + 3 * DAY + RETRY_SECONDS)
    whole = root / "2027-01-08-a1"
    assert names_in(whole / "bakery") == ["notes.north.tar.gz", "notes.south.tar.gz"]
    assert (whole / "default/notes.shop.tar.gz").stat().st_ino == first_try
    assert (reports["bakery"].failure, reports["bakery"].failed_at) == (None, None)

    # While one replica is at work, the other leaves it to that one.
    with notes.api.state.locked("backups"):
        run(NOON + 4 * DAY)
    assert names_in(root)[-1] == whole.name
    run(NOON + 4 * DAY)
    assert names_in(root) == [whole.name, "2027-01-09-a1"]

    # Data that is left out because of a broken manifest is a failure. That of a deleted one is not.
    manifest = tmp_path / "served/notes/manifest.yaml"
    manifest.write_text("id: [")
    assert notes.api.catalog()["capabilities"] == []
    run(NOON + 5 * DAY)
    assert all("manifest has an error" in report.failure for report in reports.values())
    manifest.unlink()
    run(NOON + 5 * DAY + RETRY_SECONDS)
    assert [report.failure for report in reports.values()] == [None, None]


@pytest.mark.slow
def test_lost_data_stays_in_the_backups_and_deleted_data_does_not(start_notes, tmp_path):
    notes, root, reports = start_notes(), tmp_path / "backups", {}
    schedule = Schedule(root, "a1", dt.time(3), keep=1)
    run = NightlyBackups(notes.api.state, schedule, reports.update).run_if_due
    run(NOON)
    kept = (root / "2027-01-05-a1/bakery/notes.north.tar.gz").read_bytes()

    notes.api.http.delete("/v1/capabilities/notes/data?site=south", headers=notes.headers("bakery"))
    shutil.rmtree(notes.api.state.folder / "volumes")
    for days in (1, 2):
        run(NOON + days * DAY)
    [last] = root.iterdir()
    assert names_in(last / "bakery") == ["notes.north.tar.gz"]
    assert (last / "bakery/notes.north.tar.gz").read_bytes() == kept

    notes.note("default", "shop", text="bells")
    with mock.patch("shutil.disk_usage", return_value=SimpleNamespace(free=2**20)):
        run(NOON + 3 * DAY)
    assert "has no room for it" in reports["default"].failure
    assert last.exists()


@pytest.mark.slow
def test_a_missed_night_is_made_up_and_shown(start_notes, cli_main, tmp_path):
    # Half a day away, so that no night begins during the test.
    later = f"{dt.datetime.now().astimezone() + dt.timedelta(hours=12):%H:%M}"
    notes = start_notes(SELU_BRIDGE_BACKUPS=tmp_path / "backups", SELU_BRIDGE_BACKUP_TIME=later)
    api, state = notes.api, ("--state", notes.api.state.folder)
    assert notes.status("bakery") == {"last_at": None, "failed_at": None, "failure": None}
    assert not (tmp_path / "backups").exists()

    api.stop()
    (api.state.folder / "backups.json").write_text(json.dumps({"night": "2020-01-01"}))
    with notes.uncopyable("bread"):
        api.start()
        assert "north" in eventually(lambda: notes.status("bakery")["failure"])
    assert "north" in notes.status("bakery", site="north")["failure"]
    south = notes.status("bakery", site="south")
    assert (south["failure"], bool(south["last_at"])) == (None, True)
    own = notes.status("default")
    assert own == {"last_at": own["last_at"] or "a time", "failed_at": None, "failure": None}
    for command in (["status"], ["doctor", "--runtime=kubernetes"]):
        shown = cli_main(*command, *state).stdout
        assert "✓ Last nightly backup of the tenant default: 20" in shown
        assert "✗ The backup of the tenant bakery failed at 20" in shown
    scraper = {"Authorization": f"Bearer {api.state.metrics_token()}"}
    metrics = api.http.get("/metrics", headers=scraper).text
    assert 'selu_bridge_backup_failed{tenant="bakery"} 1.0' in metrics
    assert 'selu_bridge_backup_timestamp_seconds{tenant="default"} 1.' in metrics

    api.stop()
    api.start()
    eventually(lambda: notes.status("bakery")["last_at"])
    assert notes.status("bakery")["failure"] is None
    assert notes.status("default") == own


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flag", "says"),
    [
        ("--backups={state}/backups", "Name a folder outside it"),
        ("--backup-time=25:00", "such as 03:00"),
    ],
)
def test_a_wrong_flag_is_refused(cli, tmp_path, flag, says):
    done = cli("serve", "--runtime=process", "--state", tmp_path, flag.format(state=tmp_path))

    assert (done.returncode, says in done.stderr) == (2, True), done.stderr
