"""Which night's backup is due, and which old ones are deleted."""

import datetime as dt

import pytest

from selu_bridge.backups.schedule import Schedule


@pytest.mark.parametrize(("clock", "day"), [("02:59", 4), ("03:00", 5), ("23:59", 5)])
def test_a_night_begins_at_the_backup_time(tmp_path, clock, day):
    now = dt.datetime.fromisoformat(f"2027-01-05T{clock}").timestamp()

    assert Schedule(tmp_path, "a1", dt.time(3), 7).last_night(now) == dt.date(2027, 1, day)


def test_only_our_own_old_backups_are_deleted_and_no_failed_one_pushes_out_a_good_one(tmp_path):
    kept = [
        "2027-01-03-a1",
        "2027-01-04-a1",
        "2027-01-06-a1.incomplete",
        "2027-01-07-a1.incomplete",
    ]
    not_ours = ["2027-01-01-b2", "2027-01-01-a1-keep", "photos"]
    from_a_wrong_clock = ["2031-01-01-a1", "2031-01-02-a1"]
    old = ["2027-01-01-a1", "2027-01-02-a1.incomplete", "2027-01-05-a1.incomplete"]
    for name in kept + not_ours + from_a_wrong_clock + old:
        (tmp_path / name).mkdir()
        (tmp_path / name / "index.json").touch()
    for half_written in ("2027-01-08-a1", "2027-01-09-a1.incomplete"):
        (tmp_path / half_written).mkdir()

    Schedule(tmp_path, "a1", dt.time(3), keep=2).prune(dt.date(2027, 1, 9))

    assert {path.name for path in tmp_path.iterdir()} == {*kept, *not_ours, *from_a_wrong_clock}
