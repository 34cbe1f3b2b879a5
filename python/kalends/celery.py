"""A schedule for Celery beat. Install it with the `celery` extra."""

from collections.abc import Callable
from datetime import datetime, timedelta, timezone
from typing import Any

from celery import Celery
from celery.schedules import BaseSchedule, schedstate

from kalends._native import Schedule
from kalends._pickles import check_version
from kalends._types import ScheduleLike

__all__ = ["KalendsSchedule"]

# Beat has no way to say "never", so a schedule that has ended asks for a look this much later.
_IDLE = timedelta(days=1)


class KalendsSchedule(BaseSchedule):
    """Is due at each occurrence of a schedule. It takes the arguments of `Schedule`, and Celery's two."""

    def __init__(
        self,
        schedule: ScheduleLike | None = None,
        *,
        nowfun: Callable[[], datetime] | None = None,
        app: Celery | None = None,
        **keys: Any,
    ) -> None:
        super().__init__(nowfun=nowfun, app=app)
        self.schedule = Schedule(schedule, **keys)

    def remaining_estimate(self, last_run_at: datetime) -> timedelta:
        """The time until the occurrence after `last_run_at`; negative if that has passed."""
        return self._until_next(self._utc(last_run_at), self._utc(self.now()))

    def is_due(self, last_run_at: datetime) -> schedstate:
        """Whether an occurrence has passed since `last_run_at`, and the seconds until the next."""
        since, now = self._utc(last_run_at), self._utc(self.now())
        if (deadline := self.app.conf.beat_cron_starting_deadline) is not None:
            since = max(since, now - timedelta(seconds=deadline, microseconds=1))
        due = self._until_next(since, now) <= timedelta(0)
        return schedstate(due, self._until_next(max(since, now), now).total_seconds())

    def _until_next(self, after: datetime, now: datetime) -> timedelta:
        time = self.schedule.next(after)
        return _IDLE if time is None else time - now

    def _utc(self, time: datetime) -> datetime:
        aware: datetime = self.maybe_make_aware(time)
        return aware.astimezone(timezone.utc)

    # The inherited comparison looks at `nowfun` alone, so beat would miss an edit.
    def __eq__(self, other: object) -> bool:
        return isinstance(other, KalendsSchedule) and self.schedule == other.schedule

    def __hash__(self) -> int:
        return hash(self.schedule)

    def __getstate__(self) -> dict[str, Any]:
        return {"version": 1, "schedule": self.schedule, "nowfun": self.nowfun}

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_version(state["version"])
        super().__init__(nowfun=state["nowfun"])
        self.schedule = state["schedule"]

    def __repr__(self) -> str:
        return f"KalendsSchedule({self.schedule!r})"
