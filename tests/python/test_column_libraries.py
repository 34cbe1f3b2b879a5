"""Columns keep their library's class, name and zone, work inside its engines, and fail naming the row."""

import sys
import threading
import tracemalloc
from datetime import date, datetime, timedelta, timezone

import dask.dataframe as dd
import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pandas.testing import assert_index_equal, assert_series_equal

from kalends import Calendar, Hours, KalendsError, Schedule

WORKING = Calendar("weekdays") - ["2027-01-01"]
COVERED = WORKING.freeze("2027-01-01", "2028-01-01", strict=True)
SUPPORT = Hours(open="09:00-17:00", calendar=WORKING, timezone="Europe/Paris")
DAYS = [date(2026, 12, 31), None, date(2027, 1, 8)]
NEXT_DAYS = [date(2027, 1, 4), None, date(2027, 1, 11)]


def days(*texts, unit="D"):
    return np.array(texts, f"M8[{unit}]")


def test_a_series_keeps_its_index_name_unit_and_zone():
    def series(values, dtype):
        return pd.Series(values, index=["a", "b"], name="opened", dtype=dtype)

    opened = series(["2027-01-05 00:30", None], "datetime64[us, Asia/Tokyo]")
    assert_series_equal(SUPPORT.add(opened, "1h"), series(["2027-01-05 17:30", None], opened.dtype))
    assert_series_equal(WORKING.next(opened), series(["2027-01-06", None], "datetime64[us]"))
    assert_series_equal(SUPPORT.contains(opened), series([True, None], "boolean"))
    assert_series_equal(WORKING.count("2027-01-01", opened), series([1, None], "Int64"))
    assert_series_equal(SUPPORT.elapsed("2027-01-04", opened), series(["7.5h", None], "timedelta64[us]"))
    assert_series_equal(WORKING.next(opened.dt.date), series([date(2027, 1, 6), None], object))


def test_an_index_gives_an_index():
    index = pd.date_range("2026-12-31", periods=2, name="day", unit="ns")
    assert_index_equal(WORKING.add(index, 1), pd.DatetimeIndex(["2027-01-04"] * 2, name="day").as_unit("ns"))


def test_arrow_and_polars_keep_their_classes():
    assert WORKING.next(pa.array(DAYS)).equals(pa.array(NEXT_DAYS))
    assert WORKING.next(pa.chunked_array([DAYS[:1], DAYS[1:]])).equals(pa.chunked_array([NEXT_DAYS]))
    assert WORKING.next(pa.array([None])).equals(pa.array([None], pa.date32()))
    assert WORKING.next(pl.Series("day", DAYS)).equals(pl.Series("day", NEXT_DAYS), check_names=True)
    aware = pa.array([0], pa.timestamp("s", "+05:30"))
    assert SUPPORT.next_open(aware).type == pa.timestamp("ms", "+05:30")


def test_any_other_arrow_column_gives_one_that_its_library_can_take():
    class Foreign:
        def __arrow_c_array__(self, requested_schema=None):
            return pa.array(DAYS).__arrow_c_array__()

    answer = WORKING.next(Foreign())
    assert len(answer) == 3
    assert pl.Series(answer).to_list() == pa.array(answer).to_pylist() == NEXT_DAYS


def test_scalars_broadcast_on_either_side():
    assert WORKING.add("2026-12-31", np.arange(2)).tolist() == [date(2026, 12, 31), date(2027, 1, 4)]
    lengths, nine = pd.Series(pd.to_timedelta(["1h"])), datetime(2027, 1, 4, 9, 0, 0, 5)
    assert SUPPORT.add(nine, lengths)[0] == nine + timedelta(hours=1)
    deadline = SUPPORT.add(nine.replace(tzinfo=timezone.utc), lengths)[0]
    assert deadline.isoformat() == "2027-01-04T11:00:00.000005+01:00"
    deadlines = Hours(SUPPORT, timezone="+05:30").add("2027-01-04T00:00Z", pl.Series([timedelta(hours=1)]))
    assert deadlines[0].isoformat() == "2027-01-04T04:30:00+00:00"
    times = days("2027-01-04T09:00", unit="m")
    assert SUPPORT.add(times, np.timedelta64(1, "ns")).dtype == "M8[ns]"
    assert SUPPORT.add(times[0], np.timedelta64(-90, "m")).isoformat() == "2026-12-31T15:30:00+01:00"


def test_numpy_has_no_nulls_but_nat():
    assert WORKING.contains(days("NaT", "2027-01-04")).tolist() == [False, True]
    assert Schedule(at="2027-01-04").next(days("2027", "2028", unit="Y")).tolist() == [
        datetime(2027, 1, 4),
        None,
    ]


def test_inside_polars():
    frame = pl.LazyFrame({"day": DAYS}).select(
        pl.col("day").map_batches(WORKING.next, pl.Date, is_elementwise=True)
    )
    assert frame.collect(engine="streaming")["day"].to_list() == NEXT_DAYS


def test_inside_duckdb():
    with duckdb.connect() as database:
        database.create_function(
            "deadline", SUPPORT.add, ["TIMESTAMP", "INTERVAL"], "TIMESTAMP", type="arrow"
        )
        query = "SELECT deadline(TIMESTAMP '2026-12-31 16:00', to_minutes(range)) FROM range(5000)"
        found = [time for (time,) in database.sql(query).fetchall()]
    assert found == [
        SUPPORT.add("2026-12-31T16:00", f"{minutes}m").replace(tzinfo=None) for minutes in range(5000)
    ]


@pytest.mark.parametrize("scheduler", ["threads", "processes"])
def test_inside_dask(scheduler):
    opened = pd.Series(pd.date_range("2026-12-20", periods=500, freq="73min", tz="UTC"), name="opened")
    deadlines = dd.from_pandas(opened, npartitions=4).map_partitions(SUPPORT.add, "8h")
    assert_series_equal(deadlines.compute(scheduler=scheduler, num_workers=1), SUPPORT.add(opened, "8h"))


@pytest.mark.parametrize(
    "lend",
    [np.asarray, lambda array: array[::-1], pd.Series, lambda array: pd.Series(array).dt.tz_localize("UTC")],
)
def test_nothing_but_the_answer_is_allocated(lend):
    column = lend(np.full(200_000, "2027-01-04", "M8[us]"))
    SUPPORT.next_close(column[:1])
    tracemalloc.start()
    try:
        SUPPORT.next_close(column)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert 8 * len(column) < peak < 9 * len(column)


def test_other_threads_run_meanwhile():
    column, go, ran = np.full(2_000_000, "2027-01-04", "M8[us]"), threading.Event(), []
    SUPPORT.next_close(column[:1])
    other = threading.Thread(target=lambda: go.wait() and ran.append(True))
    interval = sys.getswitchinterval()
    # Now a thread gets the GIL only when another gives it up.
    sys.setswitchinterval(1000)
    try:
        other.start()
        go.set()
        SUPPORT.next_close(column)
        assert ran
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_a_code_calendar_may_fail_for_years_that_no_row_needs():
    def holidays(year):
        return [date(year, 1, 1)] if year in (2020, 2030) else 1 / 0

    assert Calendar(holidays).contains(days(*["2020-01-01", "2030-01-02"] * 600)).sum() == 600


@pytest.mark.parametrize(
    ("attempt", "code", "path", "says"),
    [
        (lambda: WORKING.next(np.array([1.5])), "invalid", "date", "float64"),
        (lambda: WORKING.next(np.arange(3)), "invalid", "date", "whole numbers"),
        (lambda: WORKING.next(pd.Series(["2027-01-04"])), "invalid", "date", "column of dates"),
        (lambda: WORKING.next(pd.Series([date.min, 7])), "invalid", "date[1]", "row 1"),
        (lambda: WORKING.next(days("2027-01-04").reshape(1, 1)), "invalid", "date", "2 dimensions"),
        (lambda: WORKING.next(pl.DataFrame({"day": DAYS})), "invalid", "date", "Struct"),
        (lambda: WORKING.add(pa.array(DAYS), pa.array([1.0] * 3)), "invalid", "n", "Float64"),
        (lambda: WORKING.add(pa.array(DAYS), "one"), "invalid", "n", "whole number"),
        (lambda: SUPPORT.add("2027-01-04", pl.Series([1])), "invalid", "duration", "durations"),
        (lambda: SUPPORT.add("2027-01-04", np.array([1], "m8[M]")), "invalid", "duration", "timedelta64[M]"),
        (lambda: SUPPORT.add(days("2027-01-04"), "1 day"), "invalid", "duration", "ambiguous"),
        (
            lambda: SUPPORT.add("2027-01-04", pa.array([(0, 1, 0), (1, 0, 0)], pa.month_day_nano_interval())),
            "invalid",
            "duration[1]",
            "months",
        ),
        (lambda: WORKING.count(days("2027", "2028"), days("2029")), "invalid", "end", '"start" has 2 rows'),
        (lambda: WORKING.add(pd.Series(days("2027"), [1]), pd.Series([1])), "invalid", "n", "indexes"),
        (
            lambda: WORKING.count("2027-01-01", days(*["2027"] * 1500, "NaT")),
            "invalid",
            "end[1500]",
            "row 1500",
        ),
        (
            lambda: WORKING.count(days("2027", "2027"), days("2028", "12000")),
            "out_of_range",
            "end[1]",
            "9999",
        ),
        (
            lambda: SUPPORT.contains(np.array([0, 2**62], "M8[s]")),
            "out_of_range",
            "time[1]",
            'row 1 of "time"',
        ),
        (lambda: SUPPORT.add(days("2262-04-11", unit="ns"), "80h"), "out_of_range", "time[0]", "nanoseconds"),
        (
            lambda: WORKING.add(pd.Series(days("2262-04-11", unit="ns")), 9),
            "out_of_range",
            "date[0]",
            "nanoseconds",
        ),
        (
            lambda: COVERED.add(days(*["2027-06-01"] * 2000, "2027-12-31"), 1),
            "not_covered",
            "date[2000]",
            "2028-01-01",
        ),
        (
            lambda: Calendar(lambda _: 1 / 0).next(days("NaT", "2027")),
            "calendar_failed",
            "date[1]",
            "division",
        ),
    ],
)
def test_an_error_names_the_argument_and_the_row(attempt, code, path, says):
    with pytest.raises(KalendsError) as caught:
        attempt()
    assert (caught.value.code, caught.value.path) == (code, path)
    assert says in str(caught.value)
