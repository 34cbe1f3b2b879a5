"""Where a scheduler gets its time."""

import math
import threading
import time
from collections.abc import Callable
from datetime import datetime, timedelta, timezone
from typing import Protocol, TypeAlias

from kalends._errors import KalendsError
from kalends._native import Schedule, add_duration
from kalends._types import DurationLike, TimeLike

Wait: TypeAlias = float | DurationLike
"""A duration, or a number of seconds."""

EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)


class Clock(Protocol):
    """Tells the time and sets timers. Any thread may call it."""

    def now(self) -> datetime:
        """The present, as an aware datetime."""

    def set_timer(self, seconds: float, callback: Callable[[], None]) -> Callable[[], None]:
        """Calls back once after about that long, from any thread. Returns a function that cancels it."""


class SystemClock:
    """Reads `time.time()` on every call, so that a test's fake is obeyed."""

    def now(self) -> datetime:
        return datetime.fromtimestamp(time.time(), timezone.utc)

    def set_timer(self, seconds: float, callback: Callable[[], None]) -> Callable[[], None]:
        timer = threading.Timer(seconds, callback)
        timer.name, timer.daemon = "kalends-timer", True
        timer.start()
        return timer.cancel


def instant(moment: TimeLike) -> datetime:
    """A time in UTC, which is also the zone of one that names none."""
    return Schedule(at=moment).take(1, "0001-01-01")[0].astimezone(timezone.utc)


def span(wait: Wait, start: datetime = EPOCH) -> timedelta:
    """How long a wait lasts. Months take their length from `start`."""
    if isinstance(wait, int | float):
        if not math.isfinite(wait):
            raise KalendsError(f"expected a number of seconds, not {wait}", code="out_of_range")
        return timedelta(seconds=wait)
    return wait if isinstance(wait, timedelta) else add_duration(start, wait) - start


def seconds(name: str, wait: Wait) -> float:
    """Reads an option that is a length of real time."""
    if (length := span(wait).total_seconds()) < 0:
        raise KalendsError(f"`{name}` cannot be negative", code="out_of_range")
    return length
