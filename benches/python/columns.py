"""Whole columns against NumPy, Polars and pandas, beside a plain copy of the column as the floor."""

import multiprocessing
import resource
import warnings
from collections.abc import Callable, Mapping
from time import perf_counter
from typing import Any

import holidays
import numpy as np
import pandas as pd
import polars as pl

from kalends import Calendar, Hours, Schedule

ROWS = 2_000_000
# pandas adds business hours one row at a time.
PANDAS_ROWS = 2_000
ROUNDS = 9

RANDOM = np.random.default_rng(1)
HOLIDAYS = sorted(holidays.financial_holidays("NYSE", years=range(1999, 2033)))
WORKING = Calendar("weekdays") - HOLIDAYS
Work = Callable[[], Any]


def random_dates(rows: int) -> Any:
    return np.datetime64("2000-01-01") + RANDOM.integers(0, 30 * 365, rows)


def seconds(work: Work) -> float:
    started = perf_counter()
    work()
    return perf_counter() - started


def nanoseconds_a_row(contenders: Mapping[str, Work], rows: int = ROWS) -> dict[str, float]:
    """The best round of each, in turns."""
    rounds = [[seconds(work) for work in contenders.values()] for _ in range(ROUNDS)]
    return dict(zip(contenders, np.min(rounds, axis=0) * 1e9 / rows, strict=True))


def compare(
    title: str, ours: Mapping[str, Work], peers: Mapping[str, Work], copies: Mapping[str, Work]
) -> None:
    first, *others = (np.asarray(work()) for work in [*ours.values(), *peers.values()])
    if not all(np.array_equal(first, other) for other in others):
        raise AssertionError(f"{title}: the answers differ")
    our_times, peer_times, floors = map(nanoseconds_a_row, (ours, peers, copies))
    print(f"{title}: " + ", ".join(f"{name} {time:.1f} ns a row" for name, time in peer_times.items()))
    for name, time in our_times.items():
        ratio = min(peer_times.values()) / time
        print(
            f"  on {name:<8}{time:>6.1f} ns{ratio:>8.1f}x the faster; a copy takes {floors[name]:.1f} ns",
            flush=True,
        )


def compare_calendars() -> None:
    starts = random_dates(ROWS)
    ends = starts + RANDOM.integers(0, 365, ROWS)
    frame = pl.DataFrame({"start": starts, "end": ends})
    start, end, theirs = frame["start"], frame["end"], np.busdaycalendar(holidays=HOLIDAYS)
    days = start.to_physical().to_numpy()
    copies = {"NumPy": starts.copy, "Polars": days.copy}

    def in_polars(expression: pl.Expr) -> Work:
        return lambda: frame.select(expression).to_series()

    compare(
        "add",
        {"NumPy": lambda: WORKING.add(starts, 5), "Polars": lambda: WORKING.add(start, 5)},
        {
            "NumPy": lambda: np.busday_offset(starts, 5, "backward", busdaycal=theirs),
            "Polars": in_polars(pl.col("start").dt.add_business_days(5, holidays=HOLIDAYS, roll="backward")),
        },
        copies,
    )
    compare(
        "count",
        {"NumPy": lambda: WORKING.count(starts, ends), "Polars": lambda: WORKING.count(start, end)},
        {
            "NumPy": lambda: np.busday_count(starts, ends, busdaycal=theirs),
            "Polars": in_polars(pl.business_day_count("start", "end", holidays=HOLIDAYS)),
        },
        copies,
    )
    compare(
        "contains",
        {"NumPy": lambda: WORKING.contains(starts), "Polars": lambda: WORKING.contains(start)},
        {
            "NumPy": lambda: np.is_busday(starts, busdaycal=theirs),
            "Polars": in_polars(pl.col("start").dt.is_business_day(holidays=HOLIDAYS)),
        },
        copies,
    )


def compare_hours() -> None:
    # Half a minute keeps every answer off a closing, where pandas gives the next opening.
    naive = pd.Series(random_dates(ROWS) + (60 * RANDOM.integers(9 * 60, 17 * 60, ROWS) + 30).astype("m8[s]"))
    naive = naive.dt.as_unit("us")
    aware = naive.dt.tz_localize("America/New_York")
    hours = Hours(open="09:00-17:00", calendar=WORKING, timezone="America/New_York")
    offset, few = pd.offsets.CustomBusinessHour(4, holidays=HOLIDAYS), naive[:PANDAS_ROWS]
    warnings.simplefilter("ignore", pd.errors.PerformanceWarning)
    if not (hours.add(few, "4h") == few + offset).all():
        raise AssertionError("Hours.add: the answers differ")
    (theirs,) = nanoseconds_a_row({"pandas": lambda: few + offset}, PANDAS_ROWS).values()
    daily = Schedule("0 6 * * *", calendar=WORKING, timezone="America/New_York")
    times = nanoseconds_a_row(
        {
            "naive": lambda: hours.add(naive, "4h"),
            "aware": lambda: hours.add(aware, "4h"),
            "copy": naive.copy,
            "next": lambda: daily.next(aware),
        }
    )
    print(f"Hours.add: CustomBusinessHour {theirs:,.0f} ns a row")
    for name in "naive", "aware":
        ratio = theirs / times[name]
        print(f"  {name:<11}{times[name]:>6.1f} ns{ratio:>8,.0f}x; a copy takes {times['copy']:.1f} ns")
    print(f"Schedule.next: {times['next']:.1f} ns a row")


def megabytes_beyond_the_answer(rows: int) -> float:
    """The rise in a fresh process's peak memory, less the answer."""
    dates = np.resize(random_dates(10_000), rows)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    answer = WORKING.add(dates, 5)
    return float((resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) * 1024 - answer.nbytes) / 1e6


if __name__ == "__main__":
    for rows in ROWS, 20 * ROWS:
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            megabytes = pool.apply(megabytes_beyond_the_answer, [rows])
        print(f"Memory beyond the answer, {rows:,} rows: {megabytes:.1f} MB")
    compare_calendars()
    compare_hours()
