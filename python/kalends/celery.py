"""A schedule for Celery beat. Install it with the `celery` extra."""

import logging
from collections.abc import Callable
from datetime import datetime, timedelta, timezone
from typing import Any
from uuid import uuid4

from celery import Celery
from celery.schedules import BaseSchedule, schedstate

from kalends._errors import KalendsError
from kalends._held import HeldSchedule
from kalends._native import Schedule
from kalends._types import ScheduleLike

__all__ = ["KalendsSchedule"]

logger = logging.getLogger("kalends")

# Beat has no way to say "never", so a schedule that has ended asks for a look this much later.
_IDLE = timedelta(days=1)
_RETRY = timedelta(minutes=1)

# Beat reads its entries back from its file after every sync. A schedule that cannot be pickled waits here
# meanwhile, and the file has its key. The next process takes the schedule from the configuration.
_unpicklable: dict[str, Schedule] = {}


class KalendsSchedule(HeldSchedule, BaseSchedule):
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
        self._key = uuid4().hex

    def remaining_estimate(self, last_run_at: datetime) -> timedelta:
        """The time until the occurrence after `last_run_at`; negative if that has passed."""
        return self._until_next(self._utc(last_run_at), self._utc(self.now()))

    def is_due(self, last_run_at: datetime) -> schedstate:
        """Whether an occurrence has passed since `last_run_at`, and the seconds until the next.

        If the schedule fails, that is logged, and beat is told to ask again in a minute.
        """
        since, now = self._utc(last_run_at), self._utc(self.now())
        if (deadline := self.app.conf.beat_cron_starting_deadline) is not None:
            since = max(since, now - timedelta(seconds=deadline, microseconds=1))
        due = False
        try:
            due = self._until_next(since, now) <= timedelta(0)
            wait = self._until_next(max(since, now), now)
        except KalendsError:
            # A run that is due still goes out when only the one after it cannot be found.
            logger.exception("%r has no next time, and will be asked again in a minute", self)
            wait = _RETRY
        return schedstate(due, wait.total_seconds())

    def _until_next(self, after: datetime, now: datetime) -> timedelta:
        time = self.schedule.next(after)
        return _IDLE if time is None else time - now

    def _utc(self, time: datetime) -> datetime:
        aware: datetime = self.maybe_make_aware(time)
        return aware.astimezone(timezone.utc)

    # The inherited comparison looks at `nowfun` alone, so beat would miss an edit.
    def __eq__(self, other: object) -> bool:
        try:
            return isinstance(other, KalendsSchedule) and self.schedule == other.schedule
        except KalendsError:
            return self is other

    def __hash__(self) -> int:
        return hash(self.schedule)

    def __getstate__(self) -> dict[str, Any]:
        try:
            state = super().__getstate__()
        except Exception:  # Pickling raises whatever an object chooses.
            _unpicklable[self._key] = self.schedule
            state = {"version": 2, "schedule": None}
        return {**state, "key": self._key, "nowfun": self.nowfun}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        super().__init__(nowfun=state["nowfun"])
        self._key = state.get("key") or uuid4().hex
        if state["schedule"] is None and self._key in _unpicklable:
            self.schedule = _unpicklable[self._key]

    def __repr__(self) -> str:
        return f"KalendsSchedule({self._shown()})"
