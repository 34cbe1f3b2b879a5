"""Pickles of today and of every earlier format."""

import pickle
from datetime import date, timedelta

import holidays
import pytest

from case_tables import ROOT
from kalends import Calendar, Hours, KalendsError, Schedule, inspect


def samples():
    working = Calendar("weekdays") - ["2027-01-04"]
    schedule = Schedule("0 9 * * *", timezone="America/Vancouver", calendar=working, limits={"results": 5})
    return {
        "schedule": schedule,
        "calendar": working,
        "time": schedule.next("2027-01-02"),
        "preview": schedule.preview(1, "2027-01-02"),
    }


def check(loaded):
    assert loaded == samples()
    assert loaded["time"].isoformat() == "2027-01-05T09:00:00-07:00"
    with pytest.raises(KalendsError, match="5"):
        loaded["schedule"].take(6)


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_round_trip(protocol):
    check(pickle.loads(pickle.dumps(samples(), protocol)))


def test_version_1_still_loads():
    check(pickle.loads((ROOT / "tests/fixtures/python-v1.pickle").read_bytes()))


def test_version_1_records_get_the_fields_that_they_lacked():
    moved = Schedule("0 9 2 1 *", timezone="Europe/Paris", reschedule={"skip": "weekends", "by": "following"})
    [preview], field = moved.preview(1, "2027-01-01"), inspect("0 9 L * *").fields[2]
    for record, known in (preview, 4), (field, 3):
        old = object.__new__(type(record))
        old.__setstate__(record.__getstate__()[:known])
        assert old == record
    assert preview.original.isoformat() == "2027-01-02T09:00:00+01:00"


def test_stored_hours_still_load():
    hours, closes = pickle.loads((ROOT / "tests/fixtures/hours-v1.pickle").read_bytes())
    assert hours.add("2027-12-23T16:00", "6h").isoformat() == "2027-12-28T10:00:00+01:00"
    assert closes.next("2027-12-24").isoformat() == "2027-12-24T12:50:00+01:00"


@pytest.mark.parametrize("value", [Schedule(timedelta(hours=1)), Calendar("all"), Hours(open=[])])
def test_a_newer_version_is_refused(value):
    restore, (version, state) = value.__reduce__()
    with pytest.raises(KalendsError, match="version 2"):
        restore(version + 1, state)


def test_a_calendar_keeps_its_limits():
    few = pickle.loads(pickle.dumps(Calendar("all", limits={"results": 3})))
    with pytest.raises(KalendsError, match="3 results"):
        few.between("2027-01-01", "2027-01-09")


def test_a_named_code_calendar_travels_with_its_schedule():
    schedule = Schedule("@daily", calendar="closed", calendars={"closed": holidays.US()})
    assert pickle.loads(pickle.dumps(schedule)).next("2027-07-01").date() == date(2027, 7, 4)
