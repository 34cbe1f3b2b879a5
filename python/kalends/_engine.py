"""The records that the engine returns."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, Literal, NamedTuple

from kalends._names import Cause, NoticeKind, Outcome, RunOutcome, SkipReason


@dataclass(frozen=True, slots=True)
class Notice:
    """Something that was dropped or ended."""

    kind: NoticeKind
    job: str | None
    """None once the notices of several jobs have been merged."""
    message: str
    """One line for a log."""
    time: datetime
    """When it was found."""
    count: int | None = 1
    """How many occurrences, runs or events it covers; None if counting them passed the search limit."""
    first: datetime | None = None
    """The earliest nominal time that it covers."""
    last: datetime | None = None
    run: str | None = None
    """The run's id, if it is about exactly one attempt."""
    attempt: int | None = None
    error: str | None = None
    exception: BaseException | None = None
    """What a handler or a store raised."""


@dataclass(frozen=True, slots=True)
class LastRun:
    """The attempt of a job that ended last."""

    id: str
    time: datetime
    attempt: int
    outcome: Outcome
    end: datetime
    error: str | None


@dataclass(frozen=True, slots=True)
class RunRecord:
    """An entry of the history: an attempt, or work that was dropped without one."""

    number: int
    """Only grows, and orders the history."""
    id: str
    job: str
    handler: str
    time: datetime
    """The nominal time."""
    previous: datetime | None
    origin: date | None
    cause: Cause
    attempt: int
    """For work that was dropped, how many attempts it had had."""
    input: list[dict[str, Any]]
    start: datetime | None
    """None if it stands for no attempt."""
    end: datetime | None
    """None while it is running."""
    worker: str | None
    """Starts with the host's name and the process id."""
    error: str | None
    """The message, then the traceback."""
    outcome: RunOutcome
    reason: SkipReason | None
    count: int | None
    """How many occurrences were skipped. `id` and `time` are the first one's."""
    last: datetime | None
    """The time of the last that was skipped."""


@dataclass(frozen=True, slots=True)
class Synced:
    """The ids of the jobs that `sync` touched, each list in order."""

    added: list[str]
    changed: list[str]
    removed: list[str]


@dataclass(frozen=True, slots=True)
class Abort:
    """An attempt that the engine ended while the host may still be running it."""

    id: str
    job: str
    attempt: int
    reason: Literal["timeout", "replaced"]


class Record(NamedTuple):
    """One piece of one job's state. A store keeps the last value for each `job` and `key`."""

    job: str
    key: str
    """`"job"` for the record that every job has, and that changes whenever any of the others does."""
    value: str | None
    """Versioned JSON text; None deletes the record."""
    wake: datetime | None = None
    """On the `"job"` record, when the job next needs a tick."""


@dataclass(frozen=True, slots=True)
class Routing:
    """What a store that several workers share indexes a job by."""

    handler: str | None
    """None once the job is removed."""
    running: bool
    types: list[str] | None
    """The event types that can matter to the job; None if any type can."""
    expires: datetime | None
    """When the records of a removed or exhausted job may be deleted."""
