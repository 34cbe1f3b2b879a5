"""Each row of a column gets the scalar call's answer, whatever the library and the layout."""

from datetime import date, datetime, timedelta, timezone
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from kalends import Calendar, Hours, Schedule
from seeds import draws, each_seed

ZONE = "America/New_York"
CLOSED = ["2027-03-15", "2027-11-08/2027-11-09", "2027-12-24/2028-01-03"]
NANOS = {
    "D": 86_400 * 10**9,
    "h": 3_600 * 10**9,
    "m": 60 * 10**9,
    "s": 10**9,
    "ms": 10**6,
    "us": 1_000,
    "ns": 1,
}
FINE_UNITS = ["s", "ms", "us", "ns"]
# Two changes of clocks and a new year.
AROUND = [pd.Timestamp(day).value for day in ("2027-03-14", "2027-11-07", "2028-01-01")]


def methods(random):
    """New objects, so that their tables start empty, and what each method's arguments are."""
    working = Calendar(random.choice(["weekdays", {"dates": ["2027-03-01/2027-11-09"]}])) - CLOSED
    spans = random.choice([["09:00-12:30", "13:30-18:00"], "22:00-02:30", "00:00-24:00"])
    hours = Hours(open=spans, calendar=working, timezone=ZONE)
    schedule = Schedule(random.choice(["30 1,2 * * *", "PT7H0.25S"]), calendar=working, timezone=ZONE)
    by = random.choice(["following", "preceding", "modified-following", "modified-preceding", "nearest", -3])
    one = [working.contains, working.next, working.prev, partial(working.roll, by=by)]
    one += [schedule.next, schedule.prev, schedule.matches, schedule.window]
    one += [hours.contains, hours.next_open, hours.next_close]
    two = [working.count, working.distance, schedule.count, hours.elapsed]
    return [
        *((method, ["time"]) for method in one),
        *((method, ["time", "time"]) for method in two),
        (working.add, ["time", "integer"]),
        (hours.add, ["time", "duration"]),
    ]


def numbers(random, role, unit, rows):
    """Counts of `unit`, with None for null."""

    def one():
        if role == "integer":
            return random.randint(-100, 100)
        nanos = random.randint(-200, 200) * 30 * NANOS["m"] + random.choice([0, 0, 1, -1, 1_500, 250 * 10**6])
        return (nanos + (random.choice(AROUND) if role == "time" else 0)) // NANOS[unit]

    return [None if random.random() < 0.1 else one() for _ in range(rows)]


def scalar(number, role, unit, zone):
    if role == "integer":
        return number
    nanos = number * NANOS[unit]
    return pd.Timedelta(nanos) if role == "duration" else pd.Timestamp(nanos, tz=zone)


def in_numpy(random, values, role, unit, _zone):
    nulls = np.array([value is None for value in values], bool)
    array = np.array([value or 0 for value in values], "int64")
    if role == "integer":
        array = np.ma.array(array.astype(random.choice(["int8", "int32", ">i8"])), mask=nulls)
    else:
        array = array.view(f"{'M' if role == 'time' else 'm'}8[{unit}]")
        array[nulls] = "NaT"
    return random.choice([array, array[::-1].copy()[::-1], array.repeat(3)[1::3]])


def in_arrow(random, values, role, unit, zone):
    kind = {
        "integer": random.choice([pa.int8(), pa.int64()]),
        "duration": pa.duration(unit) if unit != "D" else None,
    }
    kind = kind.get(role) or (pa.date32() if unit == "D" else pa.timestamp(unit, zone))
    return pa.array([None, 0, 0, *values, 0], kind)[3:-1]


def in_chunks(random, *arguments):
    array = in_arrow(random, *arguments)
    first, second = sorted(random.randint(0, len(array)) for _ in range(2))
    return pa.chunked_array([array[:first], array[:0], array[first:second], array[second:]])


def in_polars(random, *arguments):
    return pl.from_arrow(in_chunks(random, *arguments), rechunk=False)


def in_pandas(random, values, role, unit, zone):
    array = in_arrow(random, values, role, unit, zone)
    if unit == "D" or random.random() < 0.25:
        return pd.Series(pd.arrays.ArrowExtensionArray(array))
    series = array.to_pandas(types_mapper={pa.int8(): pd.Int8Dtype(), pa.int64(): pd.Int64Dtype()}.get)
    return random.choice([series, pd.Index(series), series.array])


def rows_of(column):
    if isinstance(column, np.ndarray) and column.dtype.kind in "mM" and column.dtype != "M8[D]":
        column = pd.Series(column)
    if isinstance(column, pl.Series):
        column = column.to_arrow()
    rows = column.to_pylist() if hasattr(column, "to_pylist") else column.tolist()
    return [None if pd.isna(row) else row for row in rows]


def comparable(row, is_aware):
    """An instant in UTC, a wall time, or a date's midnight; cut to the microsecond, as a scalar answer is."""
    if isinstance(row, pd.Timedelta):
        return (row.floor("us") if row > pd.Timedelta(0) else row.ceil("us")).to_pytimedelta()
    if isinstance(row, pd.Timestamp):
        row = (row.tz_convert("UTC") if row.tz else row).floor("us").to_pydatetime()
    if isinstance(row, datetime):
        return row.astimezone(timezone.utc) if is_aware and row.tzinfo else row.replace(tzinfo=None)
    return datetime(row.year, row.month, row.day) if isinstance(row, date) else row


@each_seed
@pytest.mark.parametrize("make", [in_numpy, in_arrow, in_chunks, in_polars, in_pandas])
def test_each_row_is_the_scalar_answer(seed, make):
    for random in draws(f"{seed}/{make.__name__}", 1):
        for method, roles in methods(random):
            rows = random.choice([0, 1, 30, 70])
            zone = None if make is in_numpy else random.choice([None, ZONE, "Asia/Tokyo"])
            units = list(NANOS) if make is in_numpy else FINE_UNITS if zone else ["D", *FINE_UNITS]
            columns, scalars = [], []
            for role in roles:
                unit = random.choice(units if role == "time" else FINE_UNITS)
                values = numbers(random, role, unit, rows)
                columns.append(make(random, values, role, unit, zone))
                scalars.append(
                    [None if value is None else scalar(value, role, unit, zone) for value in values]
                )
            gives_integers = getattr(method, "__name__", "") in ("count", "distance")
            if make is in_numpy and gives_integers:
                kept = [None not in row for row in zip(*scalars, strict=True)]
                columns = [column[np.array(kept, bool)] for column in columns]
                scalars = [[row for row, keep in zip(side, kept, strict=True) if keep] for side in scalars]

            found = method(*columns)
            sides = found if isinstance(found, tuple) else (found,)
            for index, side in enumerate(sides):
                null = False if make is in_numpy and side.dtype == bool else None
                expected = [null if None in row else method(*row) for row in zip(*scalars, strict=True)]
                expected = [row[index] if isinstance(row, tuple) else row for row in expected]
                assert [comparable(row, zone) for row in rows_of(side)] == [
                    comparable(row, zone) for row in expected
                ], (method, columns)


@each_seed
def test_long_columns_with_outliers_and_a_table_that_has_to_grow(seed):
    (random,) = draws(seed, 1)
    working = Calendar("weekdays") - CLOSED
    hours = Hours(open="09:00-17:00", calendar=working, timezone=ZONE)
    first = random.choice([date(1, 1, 1), date(2020, 1, 1), date(9988, 1, 1)])
    days = [first + timedelta(random.randrange(4383)) for _ in range(2500)]
    days = sorted(days, reverse=random.random() < 0.5) if seed % 2 else days
    for _ in range(random.choice([1, 1500])):
        days[random.randrange(len(days))] = date(random.choice([2, 9999]), 12, 31)
    column, step = np.array(days, "M8[D]"), random.choice([1, -1, 40])
    assert working.add(column, step).tolist() == [working.add(day, step) for day in days]
    deadlines = [hours.add(day, f"{step}h") for day in days]
    assert hours.add(column, f"{step}h").tolist() == [
        time and time.replace(tzinfo=None) for time in deadlines
    ]
