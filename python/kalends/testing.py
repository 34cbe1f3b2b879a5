"""A clock for testing scheduled code without waiting."""

import asyncio
import threading
import time
import weakref
from collections.abc import Callable
from datetime import datetime, timedelta, timezone

from kalends._errors import KalendsError
from kalends._host.clock import Wait, instant, seconds, span
from kalends._host.loop import Loop
from kalends._types import TimeLike

__all__ = ["ManualClock"]

# The least real time that a store or a callback is given, before it is left in progress too.
_HOST_PATIENCE = 3


class ManualClock:
    """Stands still at `start` (by default, the present) until told to move. With no offset it is in UTC."""

    def __init__(self, start: TimeLike | None = None) -> None:
        self._now = instant(datetime.fromtimestamp(time.time(), timezone.utc) if start is None else start)
        self._lock = threading.Lock()
        self._timers: dict[object, tuple[datetime, Callable[[], None]]] = {}
        self._followers: list[weakref.ref[Loop]] = []

    def now(self) -> datetime:
        """The clock's time, in UTC."""
        return self._now

    def set_timer(self, seconds: float, callback: Callable[[], None]) -> Callable[[], None]:
        """Calls back when `advance` gets that far. Returns a function that cancels it."""
        key = object()
        with self._lock:
            self._timers[key] = (self._now + timedelta(seconds=seconds), callback)

        def cancel() -> None:
            with self._lock:
                self._timers.pop(key, None)

        return cancel

    def advance(self, duration: Wait, *, patience: Wait = 5) -> None:
        """Moves forward. Started schedulers run what falls due, each run at its own time.

        The clock waits for each handler. One that takes more than `patience` of real time is left in
        progress, which is how to test a timeout or an overlap.
        """
        end, patience = self._now + span(duration, self._now), seconds("patience", patience)
        if end < self._now:
            raise KalendsError("advance cannot go back", code="out_of_range", hint="jump can")
        excused: set[object] = set()
        self._look(patience, excused, retries=end == self._now)
        while callback := self._next_timer(end):
            callback()
            self._settle(patience, excused)
        self._now = max(self._now, end)
        self._look(patience, excused, retries=False)

    async def advance_async(self, duration: Wait, *, patience: Wait = 5) -> None:
        """`advance`, leaving the event loop free to run async handlers."""
        await asyncio.to_thread(self.advance, duration, patience=patience)

    def jump(self, duration: Wait) -> None:
        """Moves the time and runs nothing, as downtime does. A negative one, such as "-2h", steps back."""
        with self._lock:
            if isinstance(duration, str) and duration.strip().startswith("-"):
                self._now -= span(duration.replace("-", "", 1), self._now)
            else:
                self._now += span(duration, self._now)

    def _next_timer(self, end: datetime) -> Callable[[], None] | None:
        """Moves to the first timer that is due by `end`, and takes it."""
        with self._lock:
            key = min(self._timers, key=lambda key: self._timers[key][0], default=None)
            if key is None or self._timers[key][0] > end:
                return None
            due, callback = self._timers.pop(key)
            self._now = max(self._now, due)
            return callback

    def follow(self, loop: Loop) -> None:
        """A scheduler calls this, to be told when the clock has moved and to be waited for."""
        with self._lock:
            self._followers = [*(other for other in self._followers if other()), weakref.ref(loop)]

    def _loops(self) -> list[Loop]:
        return [loop for follower in self._followers if (loop := follower())]

    def _look(self, patience: float, excused: set[object], *, retries: bool) -> None:
        self._settle(patience, excused)
        for loop in self._loops():
            loop.nudge(retries=retries)
            _settle(loop, patience, excused)

    def _settle(self, patience: float, excused: set[object]) -> None:
        for loop in self._loops():
            _settle(loop, patience, excused)


def _settle(loop: Loop, patience: float, excused: set[object]) -> None:
    """Waits until nothing is under way but what has outlasted `patience`, which joins `excused`."""
    while True:
        loop.stirred.clear()
        activity = loop.activity()
        others = {(loop, other) for other in activity.others} - excused
        handlers = {attempt for attempt in activity.handlers if attempt not in excused}
        if not (others or handlers):
            return
        if patience and loop.is_on_handlers_loop() and any(attempt.is_async for attempt in handlers):
            hint = "use `await clock.advance_async(...)`"
            raise KalendsError("advance blocks the event loop that its handlers need", hint=hint)
        if not loop.stirred.wait(max(patience, _HOST_PATIENCE) if others else patience):
            excused.update(others or handlers)
