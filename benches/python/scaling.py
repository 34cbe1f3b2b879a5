"""Time and memory at a large input and at ten times that. Each size is measured in a new process."""

import resource
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from datetime import date, datetime, timedelta
from multiprocessing import get_context
from time import process_time
from typing import Any

from kalends import Calendar, Schedule

FIRST = date(1900, 1, 1)
YEAR = "2027-01-01", "2028-01-01"


def day(index: int) -> date:
    """Dates in no order, with gaps between them."""
    return FIRST + timedelta(index * 7919 % 1_000_003)


def feed(size: int, details: Callable[[int], str]) -> dict[str, str]:
    events = (f"BEGIN:VEVENT\r\nUID:{index}\r\n{details(index)}\r\nEND:VEVENT\r\n" for index in range(size))
    return {"ics": f"BEGIN:VCALENDAR\r\n{''.join(events)}END:VCALENDAR\r\n"}


def meeting(index: int) -> str:
    return (
        f"DTSTART;TZID=Europe/Berlin:{date(2020, 1, 1) + timedelta(index % 3000):%Y%m%d}T090000\r\n"
        "DURATION:PT1H\r\nRRULE:FREQ=WEEKLY;COUNT=20"
    )


def cron(index: int) -> str:
    return f"{index % 60} {index // 60 % 24} {index // 1440 + 1} * *"


def ask_calendar(document: Any) -> None:
    Calendar(document).between(*YEAR)


def ask_schedule(document: Any) -> None:
    Schedule(document, timezone="America/New_York").take(1000, YEAR[0])


# For each kind of input: its smaller size, its document, and what is done with it.
INPUTS: dict[str, tuple[int, Callable[[int], Any], Callable[[Any], None]]] = {
    "calendar of dates": (50_000, lambda size: {"dates": [str(day(n)) for n in range(size)]}, ask_calendar),
    "schedule of times": (
        50_000,
        lambda size: {"at": [datetime.fromisoformat(f"{day(n)}T09:00") for n in range(size)]},
        ask_schedule,
    ),
    ".ics of single events": (
        10_000,
        lambda size: feed(size, lambda n: f"DTSTART;VALUE=DATE:{day(n):%Y%m%d}"),
        ask_calendar,
    ),
    ".ics of recurring events": (2_000, lambda size: feed(size, meeting), ask_calendar),
    "union of cron schedules": (2_000, lambda size: {"union": [cron(n) for n in range(size)]}, ask_schedule),
    "union of calendars": (
        5_000,
        lambda size: {"union": [{"dates": [str(day(n))]} for n in range(size)]},
        ask_calendar,
    ),
}


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def measure(name: str, size: int) -> tuple[float, float]:
    """The best time, and the growth of the process's peak memory, the input included."""
    _, make, ask = INPUTS[name]
    ask(make(1))
    before, document, times = peak_megabytes(), make(size), []
    for _ in range(3):
        started = process_time()
        ask(document)
        times.append(process_time() - started)
    return min(times), peak_megabytes() - before


def measure_apart(name: str, size: int) -> tuple[float, float]:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(measure, name, size).result()


if __name__ == "__main__":
    print("Build + query, at one size and at ten times that")
    for name, (size, _, _) in INPUTS.items():
        (time, memory), (more_time, more_memory) = (measure_apart(name, each) for each in (size, 10 * size))
        print(
            f"  {name:<26}{size:>7,}: {time * 1e3:6.1f} ms {memory:5.1f} MB;"
            f"{10 * size:>9,}: {more_time * 1e3:6.1f} ms {more_memory:5.1f} MB;"
            f"  time {more_time / time:4.1f}x, memory {more_memory / max(memory, 0.1):4.1f}x",
            flush=True,
        )
