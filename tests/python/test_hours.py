"""Hours with Python's own values."""

import copy
import pickle
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import holidays
import pytest

from kalends import Calendar, Engine, Hours, KalendsError, Schedule

OFFICE = Hours({"open": {"mon-fri": "09:00-17:00"}}, timezone=ZoneInfo("Europe/Paris"))


def test_microseconds_are_kept_while_open_and_dropped_while_closed():
    opened = datetime(2027, 1, 8, 16, 0, 0, 123_456)
    deadline = OFFICE.add(opened, timedelta(hours=1))
    assert deadline.isoformat() == "2027-01-11T09:00:00.123456+01:00"
    assert OFFICE.elapsed(deadline, opened) == timedelta(hours=-1)
    assert OFFICE.add(opened.replace(hour=20), "1h").isoformat() == "2027-01-11T10:00:00+01:00"
    assert OFFICE.between(opened, deadline)[0][0].microsecond == 123_456


def test_a_timedelta_is_open_time_however_long_and_a_number_is_refused():
    assert OFFICE.add(date(2027, 1, 4), timedelta(days=1)).isoformat() == "2027-01-06T17:00:00+01:00"
    assert OFFICE.add(date(2027, 1, 4), timedelta.min) is None
    with pytest.raises(KalendsError) as caught:
        OFFICE.add(date(2027, 1, 4), 3600)
    assert caught.value.code == "invalid"


def test_keywords_dates_as_keys_and_holiday_objects():
    hours = Hours(OFFICE, calendar=Calendar("all") - holidays.France(), overrides={date(2027, 7, 13): []})
    assert hours.timezone == "Europe/Paris"
    assert datetime(2027, 7, 14, 10) not in hours
    assert hours.next_open("2027-07-12T12:00").date() == date(2027, 7, 15)


def test_a_named_code_calendar_is_stored_as_its_name_alone_or_inside_a_schedule():
    named = {"off": holidays.France()}
    hours = Hours(OFFICE, calendars=named, calendar={"difference": ["all", "off"]})
    for built in hours, Schedule(closes=hours, offset=timedelta(minutes=-10)):
        assert "calendars" not in str(built.to_dict())
        assert type(built)(built.to_dict(), calendars=named) == built
        assert pickle.loads(pickle.dumps(built)).to_dict() == built.to_dict()
    assert copy.deepcopy(hours) is hours
    assert repr(OFFICE) == "Hours({'open': {'mon-fri': '09:00-17:00'}, 'timezone': 'Europe/Paris'})"


def test_a_job_may_hold_hours_and_comes_back_from_a_snapshot():
    engine = Engine()
    engine.add({"id": "close", "schedule": {"closes": OFFICE, "offset": "-10m"}}, "2027-01-08")
    (run,) = Engine.restore(engine.snapshot()).tick("2027-01-08T15:50Z")
    assert run.time.isoformat() == "2027-01-08T16:50:00+01:00"


def test_hours_are_no_calendar():
    with pytest.raises(KalendsError, match="found hours") as caught:
        Schedule("@daily", calendar=OFFICE)
    assert caught.value.code == "invalid"
