"""Cron, recurrence rules, intervals and calendar algebra, right across DST."""

from kalends._errors import KalendsError
from kalends._native import TZDB_VERSION, Calendar, Schedule, local_time, next_transition, zone_info, zones
from kalends._native import VERSION as _VERSION
from kalends._results import Preview
from kalends._types import CalendarLike, DateLike, DurationLike, Limits, ScheduleLike, TimeLike

__version__ = _VERSION

__all__ = [
    "TZDB_VERSION",
    "Calendar",
    "CalendarLike",
    "DateLike",
    "DurationLike",
    "KalendsError",
    "Limits",
    "Preview",
    "Schedule",
    "ScheduleLike",
    "TimeLike",
    "local_time",
    "next_transition",
    "zone_info",
    "zones",
]
