"""A clock for testing scheduled code without waiting."""

import asyncio
import threading
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from kalends._errors import KalendsError
from kalends._host.clock import SystemClock, Wait, instant, seconds, span
from kalends._types import TimeLike

if TYPE_CHECKING:
    from kalends._host.dispatcher import Dispatcher
    from kalends._host.runner import Attempt

__all__ = ["ManualClock"]


class ManualClock:
    """Stands still at `start` (by default, the present) until told to move. With no offset it is in UTC."""

    def __init__(self, start: TimeLike | None = None) -> None:
        self._now = instant(SystemClock().now() if start is None else start)
        self._lock = threading.Lock()
        self._timers: dict[object, tuple[datetime, Callable[[], None]]] = {}
        self._dispatchers: list[Dispatcher] = []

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
        excused: set[Attempt] = set()
        self._settle(patience, excused)
        while callback := self._next_timer(end):
            callback()
            self._settle(patience, excused)
        self._now = max(self._now, end)
        self._settle(patience, excused)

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

    def _follow(self, dispatcher: "Dispatcher") -> None:
        with self._lock:
            self._dispatchers = [*(other for other in self._dispatchers if not other.done.done()), dispatcher]

    def _settle(self, patience: float, excused: set["Attempt"]) -> None:
        for dispatcher in self._dispatchers:
            dispatcher.settle(patience, excused)
