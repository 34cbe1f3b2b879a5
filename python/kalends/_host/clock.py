"""Where a scheduler gets its time."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from typing import Protocol, TypeAlias

from kalends._errors import KalendsError
from kalends._native import Schedule, add_duration
from kalends._types import DurationLike, TimeLike

Wait: TypeAlias = float | DurationLike
"""A duration, or a number of seconds."""

Times: TypeAlias = tuple[int, int, int]
"""Wall, steady and real milliseconds."""

EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
_MILLISECOND = timedelta(milliseconds=1)


class Clock(Protocol):
    """Tells the time and sets timers. Any thread may call it.

    It may also have `monotonic()`: seconds that no step of the wall time changes, for timeouts.
    """

    def now(self) -> datetime:
        """The present, as an aware datetime."""

    def set_timer(self, seconds: float, callback: Callable[[], None]) -> Callable[[], None]:
        """Calls back once after about that long, from any thread. Returns a function that cancels it."""


class Timekeeper:
    """Reads a clock, or with none the system's, and keeps one timer on it."""

    def __init__(self, clock: Clock | None, ring: Callable[[], None]) -> None:
        self._clock = clock
        self._ring = ring
        self._monotonic: Callable[[], float] | None = getattr(clock, "monotonic", None)
        self._wall: int | None = None
        self._latest: Times = 0, 0, 0
        self._steps_back = 0
        self._timer: tuple[int, Callable[[], None]] | None = None

    def read(self) -> Times:
        self._latest = self._read()
        return self._latest

    def read_or_recall(self) -> Times:
        """For news that must not be lost to a clock that fails. The next `read` reports that."""
        with suppress(Exception):
            self.read()
        return self._latest

    def _read(self) -> Times:
        real = int(time.monotonic() * 1000)
        if self._clock is None:
            # Looked up on every call, so that a test's fake is obeyed.
            return math.floor(time.time() * 1000), real, real
        wall = (self._clock.now() - EPOCH) // _MILLISECOND
        self._steps_back += 0 if self._wall is None else max(self._wall - wall, 0)
        self._wall = wall
        return wall, int(self._monotonic() * 1000) if self._monotonic else wall + self._steps_back, real

    def sleep(self, steady: int, on_clock: int | None, really: int | None) -> float | None:
        """Sets the timer, if it would be too late as it is. Returns the real seconds to wait, at most."""
        if self._clock is None:
            really = min((delay for delay in (on_clock, really) if delay is not None), default=None)
        elif on_clock is None:
            self.clear()
        elif not (self._timer and steady <= self._timer[0] <= steady + on_clock):
            self.clear()
            self._timer = steady + on_clock, self._clock.set_timer(max(on_clock, 1) / 1000, self._ring)
        return None if really is None else min(max(really, 1) / 1000, 86_400)

    def clear(self) -> None:
        if self._timer:
            self._timer[1]()
        self._timer = None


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
