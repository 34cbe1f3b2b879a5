from collections.abc import Iterable, Iterator, Mapping
from datetime import date, datetime, time, tzinfo
from typing import Any, Final, final

from numpy import datetime64
from numpy.typing import NDArray

from kalends._errors import KalendsError
from kalends._results import Preview
from kalends._types import CalendarLike, DateLike, DurationLike, Limits, Recurrence, ScheduleLike, TimeLike

__all__ = [
    "TZDB_VERSION",
    "VERSION",
    "Calendar",
    "Schedule",
    "crontab_lines",
    "local_time",
    "next_transition",
    "zone_info",
    "zones",
]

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

def crontab_lines(
    text: str,
) -> list[tuple[int, dict[str, str] | KalendsError | None, KalendsError | None]] | None:
    """Each line's number, schedule or error, and caveat; None if the text is not a crontab."""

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
        seed: str | int | None = ...,
        rrule: str | Recurrence | None = ...,
        every: DurationLike | None = ...,
        at: TimeLike | Iterable[TimeLike] | None = ...,
        times: str | time | Iterable[str | time] | None = ...,
        union: Iterable[ScheduleLike] | None = ...,
        calendars: Mapping[str, CalendarLike] | None = ...,
        calendar: CalendarLike | None = ...,
        reschedule: Mapping[str, CalendarLike | int] | None = ...,
        dst: Mapping[str, str] | None = ...,
        except_: Iterable[ScheduleLike] | None = ...,
        start: TimeLike | None = ...,
        end: TimeLike | None = ...,
        limit: int | None = ...,
    ) -> Schedule: ...
    @property
    def timezone(self) -> str:
        """The name of the schedule's zone."""

    def next(self, after: TimeLike | None = None) -> datetime | None:
        """The first occurrence strictly after `after` (by default, now)."""

    def prev(self, before: TimeLike | None = None) -> datetime | None:
        """The last occurrence strictly before `before` (by default, now)."""

    def take(self, n: int, after: TimeLike | None = None) -> list[datetime]:
        """The next `n` occurrences; fewer if the schedule ends."""

    def iter(self, after: TimeLike | None = None) -> Iterator[datetime]:
        """The occurrences strictly after `after` (by default, now), lazily."""

    def between(self, start: TimeLike, end: TimeLike) -> list[datetime]:
        """The occurrences from `start` up to, not including, `end`."""

    def count(self, start: TimeLike, end: TimeLike) -> int:
        """The length of `between`, without listing it."""

    def epochs(self, start: TimeLike, end: TimeLike) -> memoryview:
        """What `between` gives, as int64 epoch milliseconds."""

    def to_numpy(self, start: TimeLike, end: TimeLike) -> NDArray[datetime64]:
        """What `between` gives, as `datetime64[ms]` in UTC."""

    def matches(self, time: TimeLike) -> bool:
        """Whether that exact instant is an occurrence."""

    def preview(self, n: int, after: TimeLike | None = None) -> list[Preview]:
        """The next `n` occurrences for display."""

    def to_dict(self) -> dict[str, Any]:
        """The document, which rebuilds an equal schedule."""

    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...
    def __copy__(self) -> Schedule: ...
    def __deepcopy__(self, memo: object, /) -> Schedule: ...

@final
class Calendar:
    """A set of dates with no zone."""

    def __new__(cls, source: CalendarLike, *, limits: Limits | None = None) -> Calendar: ...
    def contains(self, date: DateLike) -> bool:
        """The same as `date in calendar`."""

    def between(self, start: DateLike, end: DateLike) -> list[date]:
        """The dates from `start` up to, not including, `end`."""

    def count(self, start: DateLike, end: DateLike) -> int:
        """The length of `between`, without listing it."""

    def next(self, date: DateLike) -> date | None:
        """The first date strictly after `date`."""

    def prev(self, date: DateLike) -> date | None:
        """The last date strictly before `date`."""

    def add(self, date: DateLike, n: int) -> date | None:
        """The nth date after `date`, or before it if `n` is negative; for 0, that date or the next."""

    def freeze(self, start: DateLike, end: DateLike) -> Calendar:
        """What `between` gives, as a plain calendar that can be serialised."""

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
    def __copy__(self) -> Calendar: ...
    def __deepcopy__(self, memo: object, /) -> Calendar: ...
