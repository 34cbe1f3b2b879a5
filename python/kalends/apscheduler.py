"""A trigger for APScheduler 3. Install it with the `apscheduler` extra."""

import inspect
import logging
from collections.abc import Mapping
from datetime import datetime, timedelta, tzinfo
from datetime import timezone as fixed_zone
from typing import Any

from apscheduler.schedulers.base import BaseScheduler
from apscheduler.triggers.base import BaseTrigger

from kalends._errors import KalendsError
from kalends._held import HeldSchedule
from kalends._native import Schedule
from kalends._types import ScheduleLike

__all__ = ["PARKED", "KalendsTrigger"]

logger = logging.getLogger("kalends")

# A trigger cannot say "ask again later": a time runs the job, None removes it, and an error ends the
# scheduler's thread. Windows cannot read back a timestamp much later than this one.
PARKED = datetime(3000, 1, 1, tzinfo=fixed_zone.utc)
"""The next run time of a job whose schedule failed. `job.resume()` asks the schedule again."""

_INSTANT = timedelta(microseconds=1)
_ONE_TIME_LEEWAY = timedelta(minutes=1)


class KalendsTrigger(HeldSchedule, BaseTrigger):
    """Fires at each occurrence of a schedule. It takes the arguments of `Schedule`."""

    def __init__(self, schedule: ScheduleLike | None = None, **keys: Any) -> None:
        self.schedule = Schedule(schedule, **keys)
        self._fired = False

    def get_next_fire_time(self, previous_fire_time: datetime | None, now: datetime) -> datetime | None:
        """The occurrence after the previous one; for a new job, the first at or after `now`.

        A one-time schedule that is at most a minute late gives `now`. One that fails gives `PARKED`.
        """
        try:
            if previous_fire_time:
                self._fired = True
                time = self.schedule.next(previous_fire_time)
            else:
                time = self._first(now.astimezone(fixed_zone.utc))
        except KalendsError:
            logger.exception("%r has no next time, and is parked until its job is resumed", self)
            return PARKED
        # In their own zone, the two passes of a repeated hour would compare as equal.
        return time and time.astimezone(fixed_zone.utc)

    def _first(self, now: datetime) -> datetime | None:
        time = self.schedule.next(now - _INSTANT)
        # A job that is resumed comes here too, and may have had its run.
        if time or self._fired:
            return time
        late = self.schedule.next(now - _ONE_TIME_LEEWAY - _INSTANT)
        if late and not self.schedule.next(late) and not self.schedule.prev(late):
            # Its own time would count as a misfire after one second.
            return now
        return None

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "fired": self._fired}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        # Version 1 does not say, and a run must not be repeated.
        self._fired = state.get("fired", True)

    def __repr__(self) -> str:
        return f"KalendsTrigger({self._shown()})"


class _AliasTrigger(KalendsTrigger):
    """What the alias "kalends" builds. The zone that APScheduler adds must not displace a schedule's own."""

    def __init__(
        self, schedule: ScheduleLike | None = None, *, timezone: str | tzinfo | None = None, **keys: Any
    ) -> None:
        zoned = isinstance(schedule, Schedule | BaseTrigger) or (
            isinstance(schedule, Mapping) and "timezone" in schedule
        )
        if zoned and timezone is _calling_schedulers_zone():
            timezone = None
        super().__init__(schedule, timezone=timezone, **keys)


def _calling_schedulers_zone() -> object:
    """APScheduler passes its default zone just as it passes the user's, so only the stack tells which."""
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        if isinstance(caller := frame.f_locals.get("self"), BaseScheduler):
            return caller.timezone
    return None
