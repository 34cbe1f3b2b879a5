"""Recurrence rules against dateutil. Run as a program, against python-dateutil-rs in its place."""

from datetime import datetime, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

from dateutil.rrule import rrulestr

from kalends import Schedule
from timing import compare

NEW_YORK = "America/New_York"
WEEKDAYS = "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR"


def starts(zone: str, count: int) -> list[datetime]:
    """Times eleven days apart, at every time of day."""
    first = datetime(2027, 1, 4, 7, 1, tzinfo=ZoneInfo(zone))
    return [first + index * timedelta(days=11, minutes=437) for index in range(count)]


def rule_from(start: datetime) -> str:
    return f"DTSTART;TZID={NEW_YORK}:{start:%Y%m%d}T090000\nRRULE:{WEEKDAYS}"


def compare_listing(peer: str) -> None:
    compare(
        "weekday rule, parse + 1,000 occurrences",
        [(rule_from(start), start.date()) for start in starts(NEW_YORK, 3)],
        lambda job: Schedule(job[0]).take(1000, job[1]),
        {peer: lambda job: list(islice(rrulestr(job[0]), 1000))},
        is_listing=True,
    )


def compare_seeking() -> None:
    compare(
        "weekday rule, parse + next 27 years on",
        [(rule_from(start.replace(year=2000)), start) for start in starts(NEW_YORK, 10)],
        lambda job: Schedule(job[0]).next(job[1]),
        {"dateutil": lambda job: rrulestr(job[0]).after(job[1])},
    )


if __name__ == "__main__":
    compare_listing("dateutil-rs")
