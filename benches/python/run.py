"""Kalends against Python's other libraries. Each ratio is the peer's time over Kalends'."""

import platform
from collections.abc import Callable
from datetime import date, datetime, timedelta
from functools import partial
from itertools import islice
from typing import Any

import croniter
import croniter_rs
import holidays
import numpy as np
from cronsim import CronSim

from kalends import Calendar, Schedule
from rules import NEW_YORK, compare_listing, compare_seeking, starts
from timing import compare

CRONITERS = {"croniter-rs": croniter_rs.croniter, "croniter": croniter.croniter}


def compare_cron(expression: str, zone: str) -> None:
    def first(library: Any, start: datetime) -> Any:
        return library(expression, start).get_next(datetime)

    def thousand(library: Any, start: datetime) -> list[datetime]:
        step = library(expression, start).get_next
        return [step(datetime) for _ in range(1000)]

    def croniters(work: Callable[[Any, datetime], object]) -> dict[str, Callable[[datetime], object]]:
        return {name: partial(work, library) for name, library in CRONITERS.items()}

    compare(
        f"{expression} in {zone}, build + next",
        starts(zone, 100),
        lambda start: Schedule(expression, timezone=zone).next(start),
        croniters(first) | {"cronsim": lambda start: next(CronSim(expression, start))},
    )
    compare(
        f"{expression} in {zone}, build + 1,000 occurrences",
        starts(zone, 3),
        lambda start: Schedule(expression, timezone=zone).take(1000, start),
        croniters(thousand) | {"cronsim": lambda start: list(islice(CronSim(expression, start), 1000))},
        is_listing=True,
    )


def compare_calendars() -> None:
    closed = holidays.US(years=range(2020, 2045))
    working = Calendar("weekdays") - closed
    theirs = np.busdaycalendar(holidays=list(closed))
    days = [date(2027, 1, 1) + timedelta(days=11 * index) for index in range(100)]
    # NumPy is given its own date type, and its answers are left in its own types.
    spans = [(day, day + timedelta(400), np.datetime64(day), np.datetime64(day) + 400) for day in days]
    for n in 10, 1000:
        compare(
            f"Calendar.add, {n:,} working days",
            spans,
            lambda span, n=n: working.add(span[0], n),
            {
                "numpy.busday_offset": lambda span, n=n: np.busday_offset(
                    span[2], n, "backward", busdaycal=theirs
                )
            },
        )
    compare(
        "Calendar.count, 400 days",
        spans,
        lambda span: working.count(span[0], span[1]),
        {"numpy.busday_count": lambda span: np.busday_count(span[2], span[3], busdaycal=theirs)},
    )

    bare = Schedule("0 9 * * 1-5", timezone=NEW_YORK)
    compare(
        "next, with a cached holiday calendar",
        starts(NEW_YORK, 100),
        Schedule(bare, calendar=working).next,
        {"with no calendar": bare.next},
        same_answers=False,
    )


if __name__ == "__main__":
    print(f"Python {platform.python_version()}")
    compare_cron("0 9 * * 1-5", NEW_YORK)
    compare_cron("*/5 * * * *", NEW_YORK)
    compare_cron("0 9 1 * *", NEW_YORK)
    compare_cron("0 9 * * 1-5", "UTC")
    compare_listing("dateutil")
    compare_seeking()
    compare_calendars()
