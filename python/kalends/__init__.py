"""Cron, recurrence rules, intervals and calendar algebra, right across DST."""

from kalends._engine import Abort, LastRun, Notice, NoticeKind, Record, Routing
from kalends._errors import KalendsError
from kalends._native import (
    TZDB_VERSION,
    Calendar,
    Engine,
    Run,
    Schedule,
    Status,
    load_jobs,
    local_time,
    next_transition,
    zone_info,
    zones,
)
from kalends._native import VERSION as _VERSION
from kalends._results import Preview
from kalends._types import CalendarLike, DateLike, DurationLike, Limits, ScheduleLike, TimeLike

__version__ = _VERSION

__all__ = [
    "TZDB_VERSION",
    "Abort",
    "Calendar",
    "CalendarLike",
    "DateLike",
    "DurationLike",
    "Engine",
    "KalendsError",
    "LastRun",
    "Limits",
    "Notice",
    "NoticeKind",
    "Preview",
    "Record",
    "Routing",
    "Run",
    "Schedule",
    "ScheduleLike",
    "Status",
    "TimeLike",
    "load_jobs",
    "local_time",
    "next_transition",
    "zone_info",
    "zones",
]
