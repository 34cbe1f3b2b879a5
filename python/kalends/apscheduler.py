"""A trigger for APScheduler 3. Install it with the `apscheduler` extra."""

from collections.abc import Mapping
from datetime import datetime, timedelta, tzinfo
from datetime import timezone as fixed_zone
from typing import Any

from apscheduler.triggers.base import BaseTrigger

from kalends._native import Schedule
from kalends._pickles import check_version
from kalends._types import ScheduleLike

__all__ = ["KalendsTrigger"]


class KalendsTrigger(BaseTrigger):
    """Fires at each occurrence of a schedule. It takes the arguments of `Schedule`."""

    def __init__(self, schedule: ScheduleLike | None = None, **keys: Any) -> None:
        self.schedule = Schedule(schedule, **keys)

    def get_next_fire_time(self, previous_fire_time: datetime | None, now: datetime) -> datetime | None:
        """The occurrence after the previous one; for a new job, the first at or after `now`."""
        after = previous_fire_time or now.astimezone(fixed_zone.utc) - timedelta(microseconds=1)
        time = self.schedule.next(after)
        # In their own zone, the two passes of a repeated hour would compare as equal.
        return time and time.astimezone(fixed_zone.utc)

    def __getstate__(self) -> dict[str, Any]:
        return {"version": 1, "schedule": self.schedule}

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_version(state["version"])
        self.schedule = state["schedule"]

    def __repr__(self) -> str:
        return f"KalendsTrigger({self.schedule!r})"


class _AliasTrigger(KalendsTrigger):
    """What the alias "kalends" builds. APScheduler always adds its own zone, which must not displace one."""

    def __init__(
        self, schedule: ScheduleLike | None = None, *, timezone: str | tzinfo | None = None, **keys: Any
    ) -> None:
        zoned = isinstance(schedule, Schedule) or (isinstance(schedule, Mapping) and "timezone" in schedule)
        super().__init__(schedule, timezone=None if zoned else timezone, **keys)
