"""Building schedules from Python's values, and the forms that answers take."""

import copy
import gc
import time as clock
from collections import OrderedDict
from dataclasses import FrozenInstanceError
from datetime import date, datetime, time, timedelta, timezone
from types import MappingProxyType

import numpy as np
import pandas as pd
import pytest

from kalends import Preview, Schedule

UTC = timezone.utc
NEW_YORK = "America/New_York"


def utc(*fields):
    return datetime(*fields, tzinfo=UTC)


@pytest.mark.parametrize(
    ("schedule", "expected"),
    [
        (lambda: Schedule(cron="0 9 * * *"), "2027-01-01T09:00:00"),
        (lambda: Schedule(OrderedDict(cron="0 9 * * *")), "2027-01-01T09:00:00"),
        (lambda: Schedule(MappingProxyType({"cron": "0 9 * * *"})), "2027-01-01T09:00:00"),
        (lambda: Schedule(Schedule("0 9 * * *"), start=date(2027, 2, 1)), "2027-02-01T09:00:00"),
        (lambda: Schedule("0 9 * * *", except_=["0 9 1 * *"]), "2027-01-02T09:00:00"),
        (lambda: Schedule("0 9 * * *", **{"except": ("0 9 1 * *",)}), "2027-01-02T09:00:00"),
        (lambda: Schedule({"cron": "0 9 * * *", "start": "2027-03-01"}, start=None), "2027-03-01T09:00:00"),
        (lambda: Schedule(timedelta(minutes=90)), "2027-01-01T01:30:00"),
        (lambda: Schedule(every=timedelta(milliseconds=250)), "2027-01-01T00:00:00.250000"),
        (lambda: Schedule(every=pd.Timedelta(hours=2)), "2027-01-01T02:00:00"),
        (lambda: Schedule(every={"hours": np.int64(3)}), "2027-01-01T03:00:00"),
        (lambda: Schedule(datetime(2027, 5, 1, 8)), "2027-05-01T08:00:00"),
        (lambda: Schedule(at=(utc(2027, month, 2) for month in (3, 2))), "2027-02-02T00:00:00"),
        (lambda: Schedule(times=[time(18, 30), time(7, 15, 5)]), "2027-01-01T07:15:05"),
        (lambda: Schedule(union=[Schedule("0 9 * * *"), timedelta(hours=6)]), "2027-01-01T06:00:00"),
    ],
)
def test_sources(schedule, expected):
    assert schedule().next("2027-01-01").isoformat() == f"{expected}+00:00"


def test_a_timedelta_of_days_is_elapsed_time():
    start = datetime(2027, 3, 13, 9)
    assert Schedule(every=timedelta(days=1), start=start, timezone=NEW_YORK).next(start).hour == 10
    assert Schedule(every="P1D", start=start, timezone=NEW_YORK).next(start).hour == 9


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        (datetime(2027, 1, 4, 8, 59), "2027-01-04T09:00:00-05:00"),
        (utc(2027, 1, 4, 8, 59), "2027-01-04T04:00:00-05:00"),
        (datetime(2027, 1, 4, 8, tzinfo=timezone(timedelta(hours=5.5))), "2027-01-03T22:00:00-05:00"),
        (date(2027, 1, 4), "2027-01-04T01:00:00-05:00"),
        ("2027-01-04T08:59", "2027-01-04T09:00:00-05:00"),
        (datetime(2027, 11, 7, 1, 30), "2027-11-07T01:00:00-05:00"),
        (datetime(2027, 11, 7, 1, 30, fold=1), "2027-11-07T02:00:00-05:00"),
        (datetime(2027, 3, 14, 2, 30), "2027-03-14T04:00:00-04:00"),
        (utc(1969, 12, 31, 23, 59, 59, 999999), "1969-12-31T19:00:00-05:00"),
    ],
)
def test_time_arguments(after, expected):
    assert Schedule("@hourly", timezone=NEW_YORK).next(after).isoformat() == expected


@pytest.mark.parametrize("tick", [timedelta(microseconds=1), pd.Timedelta(1, "ns")])
@pytest.mark.parametrize("zone", [None, "UTC"])
def test_a_time_finer_than_a_millisecond_is_compared_exactly(tick, zone):
    daily, midnight = Schedule("@daily"), pd.Timestamp("2027-01-02", tz=zone)
    assert daily.prev(midnight + tick) == daily.next(midnight - tick) == utc(2027, 1, 2)
    assert not daily.matches(midnight + tick)
    assert daily.count(midnight, midnight + tick) == 1


def test_the_ends_of_time():
    daily = Schedule("@daily")
    assert daily.next(datetime.max) is None
    assert daily.prev(datetime.min) is None
    assert daily.prev(datetime.max) == utc(9999, 12, 31)
    assert daily.count(date.min, datetime.max) == date.max.toordinal()


def test_an_omitted_time_is_the_clock(monkeypatch):
    daily = Schedule("@daily")
    monkeypatch.setattr(clock, "time", utc(2031, 5, 5, 12).timestamp)
    assert daily.prev() == utc(2031, 5, 5)
    assert (
        daily.next() == next(daily.iter()) == daily.take(1)[0] == daily.preview(1)[0].time == utc(2031, 5, 6)
    )


def test_an_iterator_ends_with_its_schedule():
    runs = Schedule("@daily", end="2027-01-03").iter("2027-01-01")
    assert list(runs) == [utc(2027, 1, 2), utc(2027, 1, 3)]
    assert list(runs) == []


def test_epochs_are_an_int64_buffer_that_outlives_the_schedule():
    epochs = Schedule("@daily").epochs("1969-12-31", "1970-01-03")
    gc.collect()
    assert (epochs.format, epochs.itemsize, epochs.tolist()) == ("q", 8, [-86_400_000, 0, 86_400_000])
    assert np.asarray(epochs).dtype == np.int64


def test_to_numpy_gives_utc_without_a_copy():
    nine = Schedule("0 9 * * *", timezone=NEW_YORK)
    array = nine.to_numpy("2027-03-13", "2027-03-15")
    assert array.astype(str).tolist() == ["2027-03-13T14:00:00.000", "2027-03-14T13:00:00.000"]
    assert (array.dtype, array.flags.owndata, array.flags.writeable) == ("datetime64[ms]", False, True)
    assert nine.to_numpy("2027-03-13", "2027-03-13").shape == (0,)


def test_preview_tells_of_moves():
    payday = Schedule("0 9 15 * *", timezone=NEW_YORK, reschedule={"skip": "weekends", "by": "preceding"})
    plain, moved = payday.preview(2, "2027-04-01")
    assert plain == Preview(utc(2027, 4, 15, 13), "2027-04-15T09:00:00-04:00", None, None, plain.time)
    assert (moved.local, moved.origin) == ("2027-05-14T09:00:00-04:00", date(2027, 5, 15))
    assert "2027-05-15" in moved.note
    with pytest.raises(FrozenInstanceError):
        moved.note = None


def test_schedules_are_immutable_values():
    document = {"times": ["09:00"], "timezone": NEW_YORK}
    schedule = Schedule(document)
    document["times"].append("10:00")
    schedule.to_dict().clear()
    assert {schedule: 1}[Schedule(times=["09:00"], timezone=NEW_YORK)] == 1
    assert schedule != Schedule(times=["09:00"])
    assert schedule != schedule.to_dict()
    assert copy.copy(schedule) is copy.deepcopy(schedule) is schedule
    with pytest.raises(AttributeError):
        schedule.timezone = "UTC"


def test_repr_rebuilds_the_schedule_unless_it_is_long():
    schedule = Schedule("0 9 * * 1-5", timezone=NEW_YORK, calendar="weekdays")
    assert eval(repr(schedule)) == schedule
    assert len(repr(Schedule(at=[utc(year, 1, 1) for year in range(2000, 3000)]))) < 600
