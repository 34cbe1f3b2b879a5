"""What the case tables cannot say of series: Python's own objects, and options."""

import gc
import pickle
from datetime import date, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pandas as pd
import pytest
from dateutil import rrule, tz

from kalends import Engine, Hours, Schedule
from refusals import refusal

NEW_YORK = ZoneInfo("America/New_York")
LESSONS = Schedule("FREQ=WEEKLY;COUNT=4", start=datetime(2027, 3, 2, 10), lasting=timedelta(hours=1))


def walls(times):
    return [f"{time:%m-%d %H:%M}" for time in times]


@pytest.mark.parametrize("key", ["start", "anchor"])
@pytest.mark.parametrize(
    "start",
    [
        datetime(2027, 3, 8, 20, 0, 0, 123_456, NEW_YORK),
        datetime(2027, 3, 8, 20, tzinfo=tz.gettz("America/New_York")),
        pd.Timestamp("2027-03-08 20:00:00.000000001", tz="America/New_York"),
    ],
)
def test_a_zoned_start_gives_its_zone(key, start):
    mondays = Schedule({"rrule": "FREQ=WEEKLY;BYDAY=MO;COUNT=2", key: start})
    assert mondays.timezone == "America/New_York"
    assert walls(mondays.take(3, "2027-01-01")) == ["03-08 20:00", "03-15 20:00"]
    assert Schedule(mondays.to_dict()) == mondays


def test_a_start_with_an_offset_alone():
    start = datetime(2027, 3, 8, 20, tzinfo=timezone(timedelta(hours=-5)))
    assert Schedule("FREQ=WEEKLY", start=start).timezone == "-05:00"
    assert [warning.code for warning in Schedule("0 9 * * *", start=start).lint(start)] == ["zone_missing"]
    in_utc = Schedule("FREQ=WEEKLY", start=start.astimezone(timezone.utc))
    assert in_utc.to_dict() == {"rrule": "FREQ=WEEKLY", "start": "2027-03-09T01:00:00Z"}


def test_a_zone_with_no_name_counts_as_its_offset():
    start = datetime(2027, 3, 8, 20, tzinfo=tz.tzstr("EST5EDT"))
    assert Schedule("FREQ=WEEKLY", start=start).timezone == "-05:00"


def test_a_job_takes_the_zone_of_its_start():
    engine = Engine()
    schedule = {"rrule": {"freq": "weekly"}, "start": datetime(2027, 3, 8, 20, tzinfo=NEW_YORK)}
    engine.add({"id": "job", "schedule": schedule}, "2027-03-10T00:00Z")
    assert [run.local for run in engine.tick("2027-03-16T00:00Z")] == ["2027-03-15T20:00:00-04:00"]


def test_overrides_take_dates_and_datetimes():
    overrides = {
        date(2027, 3, 2): None,
        datetime(2027, 3, 9, 10): date(2027, 3, 10),
        datetime(2027, 3, 16, 6, tzinfo=NEW_YORK): datetime(2027, 3, 17, 14),
    }
    edited = pickle.loads(pickle.dumps(Schedule(LESSONS, overrides=overrides)))
    rows = edited.preview(9, "2027-01-01")
    assert walls(row.time for row in rows) == ["03-10 10:00", "03-17 14:00", "03-23 10:00"]
    assert walls(row.original for row in rows) == ["03-09 10:00", "03-16 10:00", "03-23 10:00"]


def test_iter_goes_back():
    assert walls(LESSONS.iter("2027-03-16T10:00", reverse=True)) == ["03-09 10:00", "03-02 10:00"]


def test_zones_and_shifts_take_objects():
    moved = LESSONS.with_timezone(NEW_YORK).shifted(timedelta(minutes=-15))
    assert moved.next("2027-01-01").isoformat() == "2027-03-02T09:45:00-05:00"
    assert refusal(LESSONS.with_timezone, 5).code == "invalid"


def test_each_side_of_a_conflict_is_in_its_zone():
    other = Schedule("30 5 2 3 *", timezone=NEW_YORK, lasting="1h")
    assert [walls(pair) for pair in LESSONS.conflicts(other, "2027-01-01", "2028-01-01")] == [
        ["03-02 10:00", "03-02 05:30"]
    ]


def test_free_keeps_the_spans_that_are_long_enough():
    office, day = Hours(open="09:00-13:00"), (date(2027, 3, 2), date(2027, 3, 3))
    free = office.free({"ann": LESSONS}.values(), *day, lasting=timedelta(minutes=90))
    assert [walls(span) for span in free] == [["03-02 11:00", "03-02 13:00"]]
    endless = rrule.rrule(rrule.DAILY, datetime(2027, 1, 1))
    for busy in LESSONS, "0 9 * * *", {"cron": "0 9 * * *"}, endless, [office]:
        assert refusal(office.free, busy, *day).code == "invalid"


def test_an_edit_keeps_its_code_calendar_alive():
    daily = Schedule("0 9 * * *", calendar=lambda year: [date(year, 3, 2), date(year, 3, 4)])
    _, later = daily.skip("2027-03-02").split("2027-01-01")
    del daily
    gc.collect()
    assert [run.date() for run in later.take(2, "2020-01-01")] == [date(2027, 3, 4), date(2028, 3, 2)]
