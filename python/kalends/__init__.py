"""Cron, recurrence rules, intervals and calendar algebra, right across DST."""

import importlib
from typing import TYPE_CHECKING

from kalends._engine import Abort, LastRun, Notice, Record, Routing, RunRecord, Synced
from kalends._errors import KalendsError
from kalends._inspect import DIALECTS, LOCALES, inspect
from kalends._names import NoticeKind, RunOutcome, SkipReason
from kalends._native import (
    TZDB_VERSION,
    Calendar,
    Engine,
    Hours,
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
from kalends._results import Conversion, Explanation, InspectedField, Inspection, LintWarning, Preview
from kalends._schemas import schema
from kalends._types import (
    CalendarLike,
    DateLike,
    DurationLike,
    History,
    HoursLike,
    Limits,
    ScheduleLike,
    TimeLike,
)

# The host needs asyncio, logging and sqlite3, which would make every import of the package slow.
_HOST_MODULES = {
    "Clock": "clock",
    "MemoryStore": "stores",
    "PostgresStore": "stores",
    "Scheduler": "scheduler",
    "SqliteStore": "sqlite",
    "Store": "backend",
}

if TYPE_CHECKING:
    from kalends._host.backend import Store
    from kalends._host.clock import Clock
    from kalends._host.scheduler import Scheduler
    from kalends._host.sqlite import SqliteStore
    from kalends._host.stores import MemoryStore, PostgresStore
else:

    def __getattr__(name: str) -> object:
        if name not in _HOST_MODULES:
            raise AttributeError(f"module 'kalends' has no attribute {name!r}")
        return getattr(importlib.import_module(f"kalends._host.{_HOST_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return [*globals(), *_HOST_MODULES]


__version__ = _VERSION

__all__ = [
    "DIALECTS",
    "LOCALES",
    "TZDB_VERSION",
    "Abort",
    "Calendar",
    "CalendarLike",
    "Clock",
    "Conversion",
    "DateLike",
    "DurationLike",
    "Engine",
    "Explanation",
    "History",
    "Hours",
    "HoursLike",
    "InspectedField",
    "Inspection",
    "KalendsError",
    "LastRun",
    "Limits",
    "LintWarning",
    "MemoryStore",
    "Notice",
    "NoticeKind",
    "PostgresStore",
    "Preview",
    "Record",
    "Routing",
    "Run",
    "RunOutcome",
    "RunRecord",
    "Schedule",
    "ScheduleLike",
    "Scheduler",
    "SkipReason",
    "SqliteStore",
    "Status",
    "Store",
    "Synced",
    "TimeLike",
    "inspect",
    "load_jobs",
    "local_time",
    "next_transition",
    "schema",
    "zone_info",
    "zones",
]
