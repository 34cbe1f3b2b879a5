from collections.abc import Iterable, Iterator, Mapping
from datetime import date, datetime, time, timedelta, tzinfo
from threading import Event
from types import ModuleType
from typing import Any, Final, Literal, TypeAlias, final, overload

from numpy import datetime64
from numpy.typing import NDArray

from kalends._engine import Abort, LastRun, Notice, Record, Routing
from kalends._errors import KalendsError
from kalends._names import Cause
from kalends._results import Conversion, Explanation, InspectedField, LintWarning, Preview
from kalends._types import (
    CalendarLike,
    Column,
    DateLike,
    DurationLike,
    EventLike,
    History,
    HoursLike,
    Limits,
    Recurrence,
    ScheduleLike,
    TimeLike,
)

__all__ = [
    "COMMANDS",
    "DIALECT_NAMES",
    "JSON_SCHEMA",
    "LOCALE_TAGS",
    "TZDB_VERSION",
    "VERSION",
    "ArrowColumn",
    "Calendar",
    "Driver",
    "Engine",
    "Hours",
    "Run",
    "Schedule",
    "Status",
    "add_duration",
    "form_and_fields",
    "language_of",
    "live_document",
    "load_jobs",
    "local_time",
    "next_transition",
    "run_command",
    "sqlite_records",
    "translate_error",
    "zone_info",
    "zones",
]

COMMANDS: list[tuple[str, str]]
LOCALE_TAGS: Final[list[str]]
DIALECT_NAMES: Final[list[str]]
JSON_SCHEMA: Final[str]
TZDB_VERSION: Final[str]
VERSION: Final[str]

def zones() -> list[str]:
    """The names of the bundled IANA zones."""

def zone_info(name: str) -> tzinfo:
    """The `tzinfo` that answers in this zone carry. It reads the bundled zone data, not the host's."""

def local_time(time: TimeLike, zone: str) -> str:
    """A time as ISO text with the zone's offset, from the bundled data."""

def next_transition(zone: str, after: TimeLike | None = None) -> datetime | None:
    """The zone's first change of offset strictly after `after` (by default, now)."""

def run_command(words: list[str], files: ModuleType) -> tuple[str, str, int]:
    """Standard output, standard error and the exit code of one of `COMMANDS`."""

def language_of(tag: str) -> str:
    """The language of a tag, as the packs name it."""

def translate_error(wording: str, tag: str) -> tuple[str, str] | None:
    """An error's message and hint in a language, unless another release worded it."""

def form_and_fields(text: str, dialect: object, tag: str | None) -> tuple[str | None, list[InspectedField]]:
    """The form and the fields of schedule text."""

def live_document(schedule: Schedule) -> dict[str, Any]:
    """A schedule's document with its code calendars in place."""

@final
class Schedule:
    """When something runs. Keywords add keys to the document; `except` is spelled `except_`."""

    def __new__(
        cls,
        source: ScheduleLike | None = None,
        *,
        timezone: str | tzinfo | None = None,
        limits: Limits | None = None,
        cron: str | None = ...,
        dialect: str | None = ...,
        seed: str | None = ...,
        rrule: str | Iterable[str] | Mapping[str, Any] | Recurrence | None = ...,
        every: DurationLike | None = ...,
        at: TimeLike | Iterable[TimeLike] | None = ...,
        times: str | time | Iterable[str | time] | None = ...,
        union: Iterable[ScheduleLike] | None = ...,
        opens: HoursLike | None = ...,
        closes: HoursLike | None = ...,
        anchor: TimeLike | None = ...,
        calendars: Mapping[str, CalendarLike] | None = ...,
        calendar: CalendarLike | None = ...,
        reschedule: Mapping[str, CalendarLike | int] | None = ...,
        dst: Mapping[str, str] | None = ...,
        offset: DurationLike | None = ...,
        during: HoursLike | None = ...,
        except_: Iterable[ScheduleLike] | None = ...,
        start: TimeLike | None = ...,
        end: TimeLike | None = ...,
        limit: int | None = ...,
        overrides: Mapping[Any, TimeLike | None] | None = ...,
        lasting: DurationLike | None = ...,
    ) -> Schedule: ...
    @staticmethod
    def from_text(
        text: str,
        *,
        limits: Limits | None = None,
        timezone: str | tzinfo | None = ...,
        anchor: TimeLike | None = ...,
        calendars: Mapping[str, CalendarLike] | None = ...,
        calendar: CalendarLike | None = ...,
        reschedule: Mapping[str, CalendarLike | int] | None = ...,
        dst: Mapping[str, str] | None = ...,
        offset: DurationLike | None = ...,
        during: HoursLike | None = ...,
        except_: Iterable[ScheduleLike] | None = ...,
        start: TimeLike | None = ...,
        end: TimeLike | None = ...,
        limit: int | None = ...,
        overrides: Mapping[Any, TimeLike | None] | None = ...,
        lasting: DurationLike | None = ...,
    ) -> Schedule:
        """Reads English, such as "every other Friday at 5pm". Keywords add keys to its document."""

    @property
    def timezone(self) -> str:
        """The name of the schedule's zone."""

    @overload
    def next(self, after: TimeLike | None = None) -> datetime | None:
        """The first occurrence strictly after `after` (by default, now)."""

    @overload
    def next(self, after: Column) -> Any: ...
    @overload
    def prev(self, before: TimeLike | None = None) -> datetime | None:
        """The last occurrence strictly before `before` (by default, now)."""

    @overload
    def prev(self, before: Column) -> Any: ...
    def take(self, n: int, after: TimeLike | None = None) -> list[datetime]:
        """The next `n` occurrences; fewer if the schedule ends."""

    def iter(self, after: TimeLike | None = None, *, reverse: bool = False) -> Iterator[datetime]:
        """The occurrences strictly after `after` (by default, now), or back from before it, lazily."""

    def between(self, start: TimeLike, end: TimeLike) -> list[datetime]:
        """The occurrences from `start` up to, not including, `end`."""

    @overload
    def count(self, start: TimeLike, end: TimeLike) -> int:
        """The length of `between`, without listing it."""

    @overload
    def count(self, start: TimeLike | Column, end: TimeLike | Column) -> Any: ...
    def epochs(self, start: TimeLike, end: TimeLike) -> memoryview:
        """What `between` gives, as int64 epoch milliseconds."""

    def to_numpy(self, start: TimeLike, end: TimeLike) -> NDArray[datetime64]:
        """What `between` gives, as `datetime64[ms]` in UTC, with no copy. It needs NumPy."""

    @overload
    def matches(self, time: TimeLike) -> bool:
        """Whether that exact instant is an occurrence."""

    @overload
    def matches(self, time: Column) -> Any: ...
    @overload
    def window(self, time: TimeLike) -> tuple[datetime | None, datetime | None]:
        """The occurrence at or before `time`, and the next one."""

    @overload
    def window(self, time: Column) -> tuple[Any, Any]: ...
    def preview(self, n: int, after: TimeLike | None = None) -> list[Preview]:
        """The next `n` occurrences for display."""

    def spans(self, start: TimeLike, end: TimeLike) -> list[tuple[datetime, datetime]]:
        """The start and end of each occurrence that overlaps the span from `start` up to `end`, uncut."""

    def to_ics(self, start: TimeLike, end: TimeLike, summary: str | None = None) -> str:
        """An iCalendar file with an event for each occurrence from `start` up to, not including, `end`."""

    def conflicts(
        self, other: ScheduleLike, start: TimeLike, end: TimeLike
    ) -> list[tuple[datetime, datetime]]:
        """The starts of each two occurrences, this schedule's and the other's, that overlap in that span."""

    def skip(self, time: TimeLike) -> Schedule:
        """The same schedule without one occurrence, named as it stands or as it was, or those of a date."""

    def move(self, time: TimeLike, to: TimeLike) -> Schedule:
        """The same schedule with one occurrence at another time or, given a date, on that date."""

    def restore(self, time: TimeLike) -> Schedule:
        """The same schedule with a skipped or moved occurrence back where it was."""

    def split(self, time: TimeLike) -> tuple[Schedule, Schedule]:
        """The schedule before `time`, and the schedule from it on."""

    def with_timezone(self, zone: str | tzinfo) -> Schedule:
        """The same wall times in another zone."""

    def shifted(self, duration: DurationLike) -> Schedule:
        """Each occurrence, as it stands after every edit, a signed duration later."""

    def parts(self) -> dict[str, Any]:
        """The parts of its one rule, as the key `rrule` takes them."""

    def describe(
        self, *, clock: Literal[12, 24] | None = None, locale: str | None = None, brief: bool | None = None
    ) -> str:
        """The schedule in words, on the 24-hour clock unless `clock` is 12."""

    def lint(self, now: TimeLike | None = None, *, locale: str | None = None) -> list[LintWarning]:
        """Warnings about common slips, and about what will surprise after `now`."""

    def explain(self, time: TimeLike) -> Explanation:
        """Why `time` is an occurrence, or why not. A date alone asks about that whole day."""

    def convert(self, target: str) -> Conversion:
        """The same schedule as `rrule` or in a cron dialect; the error says what would be lost."""

    def to_dict(self) -> dict[str, Any]:
        """The document, which rebuilds an equal schedule."""

    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...
    @classmethod
    def __get_pydantic_core_schema__(cls, _source: object, _handler: object) -> Any: ...
    @classmethod
    def __get_pydantic_json_schema__(cls, _core: object, _handler: object) -> Any: ...
    def __copy__(self) -> Schedule: ...
    def __deepcopy__(self, memo: object, /) -> Schedule: ...

@final
class Calendar:
    """A set of dates with no zone."""

    def __new__(cls, source: CalendarLike, *, limits: Limits | None = None) -> Calendar: ...
    @overload
    def contains(self, date: DateLike) -> bool:
        """The same as `date in calendar`."""

    @overload
    def contains(self, date: Column) -> Any: ...
    def between(self, start: DateLike, end: DateLike) -> list[date]:
        """The dates from `start` up to, not including, `end`."""

    @overload
    def count(self, start: DateLike, end: DateLike) -> int:
        """The length of `between`, without listing it."""

    @overload
    def count(self, start: DateLike | Column, end: DateLike | Column) -> Any: ...
    @overload
    def distance(self, start: DateLike, end: DateLike) -> int:
        """`count`, or minus the count from `end` to `start` if that is earlier."""

    @overload
    def distance(self, start: DateLike | Column, end: DateLike | Column) -> Any: ...
    @overload
    def next(self, date: DateLike) -> date | None:
        """The first date strictly after `date`."""

    @overload
    def next(self, date: Column) -> Any: ...
    @overload
    def prev(self, date: DateLike) -> date | None:
        """The last date strictly before `date`."""

    @overload
    def prev(self, date: Column) -> Any: ...
    @overload
    def add(self, date: DateLike, n: int) -> date | None:
        """The nth date after `date`, or before it if `n` is negative; for 0, that date or the next."""

    @overload
    def add(self, date: DateLike | Column, n: int | Column) -> Any: ...
    @overload
    def roll(self, date: DateLike, by: str | int) -> date | None:
        """`date` if it is one of the calendar's, and otherwise where `by` moves it."""

    @overload
    def roll(self, date: Column, by: str | int) -> Any: ...
    def freeze(self, start: DateLike, end: DateLike, *, strict: bool = False) -> Calendar:
        """What `between` gives, as a plain calendar that can be serialised. `strict` sets its `covers`."""

    def to_ics(self, start: DateLike, end: DateLike, summary: str | None = None) -> str:
        """An iCalendar file with an all-day event for each date from `start` up to, not including, `end`."""

    def lint(self, *, locale: str | None = None) -> list[LintWarning]:
        """A warning for each event that `invalid: "skip"` has left out."""

    def union(self, *others: CalendarLike) -> Calendar: ...
    def intersection(self, *others: CalendarLike) -> Calendar: ...
    def difference(self, *others: CalendarLike) -> Calendar: ...
    def symmetric_difference(self, *others: CalendarLike) -> Calendar: ...
    def to_dict(self) -> dict[str, Any] | str:
        """The document, which rebuilds an equal calendar. A built-in one is its name."""

    def __contains__(self, date: object, /) -> bool: ...
    def __or__(self, other: CalendarLike, /) -> Calendar: ...
    def __and__(self, other: CalendarLike, /) -> Calendar: ...
    def __sub__(self, other: CalendarLike, /) -> Calendar: ...
    def __xor__(self, other: CalendarLike, /) -> Calendar: ...
    def __ror__(self, other: CalendarLike, /) -> Calendar: ...
    def __rand__(self, other: CalendarLike, /) -> Calendar: ...
    def __rsub__(self, other: CalendarLike, /) -> Calendar: ...
    def __rxor__(self, other: CalendarLike, /) -> Calendar: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...
    @classmethod
    def __get_pydantic_core_schema__(cls, _source: object, _handler: object) -> Any: ...
    @classmethod
    def __get_pydantic_json_schema__(cls, _core: object, _handler: object) -> Any: ...
    def __copy__(self) -> Calendar: ...
    def __deepcopy__(self, memo: object, /) -> Calendar: ...

_Spans: TypeAlias = str | Iterable[str]

@final
class Hours:
    """Working hours or market sessions. Keywords add keys to the document."""

    def __new__(
        cls,
        source: HoursLike | None = None,
        *,
        limits: Limits | None = None,
        open: _Spans | Mapping[str, _Spans] | None = ...,
        timezone: str | tzinfo | None = ...,
        calendars: Mapping[str, CalendarLike] | None = ...,
        calendar: CalendarLike | None = ...,
        overrides: Mapping[Any, _Spans] | None = ...,
    ) -> Hours: ...
    @property
    def timezone(self) -> str:
        """The name of the hours' zone."""

    @overload
    def contains(self, time: TimeLike) -> bool:
        """The same as `time in hours`. A closing instant is not open."""

    @overload
    def contains(self, time: Column) -> Any: ...
    @overload
    def next_open(self, after: TimeLike | None = None) -> datetime | None:
        """The first opening strictly after `after` (by default, now)."""

    @overload
    def next_open(self, after: Column) -> Any: ...
    @overload
    def next_close(self, after: TimeLike | None = None) -> datetime | None:
        """The first closing strictly after `after` (by default, now)."""

    @overload
    def next_close(self, after: Column) -> Any: ...
    @overload
    def add(self, time: TimeLike, duration: DurationLike) -> datetime | None:
        """The earliest instant by which that much open time has passed. It may be negative."""

    @overload
    def add(self, time: TimeLike | Column, duration: DurationLike | Column) -> Any: ...
    @overload
    def elapsed(self, start: TimeLike, end: TimeLike) -> timedelta:
        """The open time from `start` to `end`, which is negative if that is earlier."""

    @overload
    def elapsed(self, start: TimeLike | Column, end: TimeLike | Column) -> Any: ...
    def between(self, start: TimeLike, end: TimeLike) -> list[tuple[datetime, datetime]]:
        """The open spans from `start` up to, not including, `end`, cut to those bounds."""

    def free(
        self,
        busy: Iterable[ScheduleLike],
        start: TimeLike,
        end: TimeLike,
        lasting: DurationLike | None = None,
    ) -> list[tuple[datetime, datetime]]:
        """Those spans less the spans of the `busy` schedules. With `lasting`, none is shorter."""

    def describe(
        self, *, clock: Literal[12, 24] | None = None, locale: str | None = None, brief: bool | None = None
    ) -> str:
        """The hours in words, on the 24-hour clock unless `clock` is 12."""

    def to_dict(self) -> dict[str, Any]:
        """The document, which rebuilds equal hours."""

    def __contains__(self, time: object, /) -> bool: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...
    @classmethod
    def __get_pydantic_core_schema__(cls, _source: object, _handler: object) -> Any: ...
    @classmethod
    def __get_pydantic_json_schema__(cls, _core: object, _handler: object) -> Any: ...
    def __copy__(self) -> Hours: ...
    def __deepcopy__(self, memo: object, /) -> Hours: ...

@final
class ArrowColumn:
    """The answer for a column of any other Arrow library, which that library can take."""

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]: ...
    def __len__(self) -> int: ...

@final
class Run:
    """One attempt to start. A retry or redelivery has the same `id` and a higher `attempt`."""

    @property
    def id(self) -> str: ...
    @property
    def key(self) -> str:
        """The idempotency key: the same for every attempt of this run, and unlike that of any other."""

    @property
    def job(self) -> str: ...
    @property
    def handler(self) -> str: ...
    @property
    def time(self) -> datetime:
        """The nominal time, in the job's zone."""

    @property
    def local(self) -> str:
        """The nominal time as ISO text."""

    @property
    def previous(self) -> datetime | None:
        """The occurrence before it: the start of its data interval."""

    @property
    def origin(self) -> date | None:
        """The date that a rescheduled occurrence came from."""

    @property
    def cause(self) -> Cause: ...
    @property
    def attempt(self) -> int: ...
    @property
    def input(self) -> list[dict[str, Any]]:
        """The events that started it."""

    @property
    def payload(self) -> Any:
        """A fresh copy of the job's payload, or None."""

    @property
    def start(self) -> datetime:
        """When it was handed out; for an announced run, when it will be."""

    @property
    def deadline(self) -> datetime | None: ...
    @property
    def cancelled(self) -> Event:
        """Set by the host when the handler should stop."""

    def raise_if_cancelled(self) -> None:
        """Gives up, if the scheduler has cancelled the run. After a stop it is then delivered again."""

    def _cancel(self, reason: KalendsError) -> None: ...
    def __hash__(self) -> int: ...
    def __eq__(self, other: object, /) -> bool: ...

@final
class Status:
    """A job as it stood when asked."""

    @property
    def id(self) -> str: ...
    @property
    def handler(self) -> str: ...
    @property
    def document(self) -> dict[str, Any]:
        """The canonical document. Adding it changes nothing."""

    @property
    def next(self) -> datetime | None:
        """The oldest owed or next coming scheduled run; None if there is none, and while paused."""

    @property
    def paused(self) -> bool: ...
    @property
    def running(self) -> list[Run]: ...
    @property
    def waiting(self) -> int:
        """How many requests, retries and redeliveries wait."""

    @property
    def last(self) -> LastRun | None: ...
    @property
    def error(self) -> str | None:
        """Why the job, or its schedule, cannot be read at present."""

    def __eq__(self, other: object, /) -> bool: ...

@final
class Engine:
    """A deterministic state machine over jobs. An omitted `now` is the host's clock."""

    def __new__(
        cls,
        *,
        calendars: Mapping[str, CalendarLike] | None = None,
        limits: Limits | None = None,
        handlers: Iterable[str] | None = None,
        durable: bool = False,
    ) -> Engine: ...
    @staticmethod
    def restore(
        text: str,
        *,
        calendars: Mapping[str, CalendarLike] | None = None,
        limits: Limits | None = None,
        handlers: Iterable[str] | None = None,
        durable: bool = False,
    ) -> Engine:
        """The inverse of `snapshot()`. Call `recover` next if the process that took the snapshot is gone."""

    def add(self, job: Mapping[str, Any], now: TimeLike | None = None) -> Status:
        """Adds a job, or changes the one with its id from `now` on. An equal definition changes nothing."""

    def remove(self, id: str, now: TimeLike | None = None) -> bool:
        """Drops what the job has waiting and lets its runs in progress end. False if it is not there."""

    def get(self, id: str) -> Status | None:
        """The job's status, or None."""

    def jobs(self) -> list[Status]:
        """Every job's status, by id."""

    def tick(self, now: TimeLike | None = None, limit: int | None = None) -> list[Run]:
        """The runs to start now, ordered by time, then job. Those past `limit` stay owed."""

    def finish(self, run: Run | Mapping[str, Any], now: TimeLike | None = None, error: object = None) -> bool:
        """Ends an attempt: as a failure, unless `error` is None. False if the attempt is stale."""

    def release(self, run: Run | Mapping[str, Any], now: TimeLike | None = None) -> bool:
        """Gives an attempt back unfinished. It comes again, and counts as no failure or crash."""

    def emit(self, event: EventLike, now: TimeLike | None = None) -> list[str]:
        """Takes a CloudEvent, or its JSON. Returns the ids of the runs that it queued."""

    def trigger(self, id: str, now: TimeLike | None = None) -> str:
        """Queues one run, and returns its id."""

    def backfill(self, id: str, start: TimeLike, end: TimeLike, now: TimeLike | None = None) -> list[str]:
        """Queues a run for each past occurrence in the half-open span, and returns their ids."""

    def pause(self, id: str, now: TimeLike | None = None) -> Status:
        """Starts none of the job's runs until `resume`. What it owed stays owed."""

    def resume(self, id: str, now: TimeLike | None = None) -> Status:
        """Ends a pause. Paused time is not caught up."""

    def rebase(self, now: TimeLike | None = None) -> list[str]:
        """Frees the jobs that a wrong clock left in the future, and returns their ids."""

    def recover(self, now: TimeLike | None = None, jobs: Iterable[str] | None = None) -> None:
        """Says that the process which held the unfinished runs (of these jobs) is gone."""

    def next_wake(self) -> datetime | None:
        """When to tick next: at or before now if work is waiting, and None if idle."""

    def next_deadline(self) -> datetime | None:
        """`next_wake()` for a host with no free slot: it leaves out runs that only need starting."""

    def materialize(self, now: TimeLike | None = None, lookahead: DurationLike | None = None) -> list[Run]:
        """Announces each run up to `now + lookahead` (five minutes) once. Only `tick` starts them."""

    def notices(self) -> list[Notice]:
        """Drains the reports of everything dropped or ended."""

    def aborts(self) -> list[Abort]:
        """Drains the attempts that timed out or were replaced. It needs the `handlers` option."""

    def add_handler(self, name: str) -> None:
        """Lets the jobs with this handler start."""

    def remove_handler(self, name: str) -> None:
        """Makes the jobs with this handler wait."""

    def snapshot(self) -> str:
        """The whole state, as versioned JSON text."""

    def changes(self) -> list[Record]:
        """The records changed since the last call. Commit them together."""

    def load(self, records: Iterable[Record | tuple[str, str, str | None] | Mapping[str, Any]]) -> None:
        """Replaces the state of the jobs named. Give all of a job's records, or its later changes."""

    def unload(self, jobs: Iterable[str] | None = None) -> None:
        """Forgets these jobs (by default, all) and their uncommitted changes, leaving no trace."""

    def routing(self, id: str) -> Routing | None:
        """What a shared store indexes a job by. It also answers for a removed job whose record is kept."""

def load_jobs(source: object, id: str | None = None, *, limits: Limits | None = None) -> list[dict[str, Any]]:
    """Reads other systems' documents, as JSON or YAML text or parsed, into job documents."""

def add_duration(start: TimeLike, duration: DurationLike) -> datetime: ...

_Times: TypeAlias = tuple[int, int, int]

@final
class Driver:
    """The protocol of every host. Only `kalends._host` uses it."""

    def __new__(
        cls,
        store: str | tuple[str | None, int, int],
        config: tuple[str, int, bool, bool, bool],
        calendars: Mapping[str, CalendarLike] | None,
        limits: Limits | None,
        history: bool | History | None,
        timezone: str | tzinfo | None,
    ) -> Driver: ...
    def add(self, job: Mapping[str, Any], has_handler: bool) -> tuple[int, str]: ...
    def call(self, name: str, *given: object) -> int: ...
    def handle(self, name: str) -> None: ...
    def listen(self) -> None: ...
    def start(self) -> int: ...
    def run_due(self, at: TimeLike | None) -> int: ...
    def stop(self, grace: float, timeout: float, times: _Times) -> int: ...
    def ended(
        self, attempt: int, raised: BaseException | None, is_interrupted: bool, times: _Times
    ) -> None: ...
    def stuck(self, run: Run, times: _Times) -> tuple[Notice, str]: ...
    def ring(self, times: _Times) -> None: ...
    def nudge(self, retries: bool) -> None: ...
    def poll(self, times: _Times) -> list[tuple[Any, ...]]: ...
    def sleep(self, times: _Times) -> tuple[int | None, int | None]: ...
    def is_active(self) -> bool: ...
    def is_busy(self) -> bool: ...
    def step(self, response: object, times: _Times) -> tuple[Any, ...] | None: ...
    def settle(self, raised: BaseException | None, times: _Times) -> None: ...
    def forked(self, seed: str) -> None: ...

def sqlite_records(
    rows: list[tuple[str, str, str]] | None, records: Iterable[Record] | None
) -> list[tuple[str, list[str | None]]]: ...
