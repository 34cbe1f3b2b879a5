"""Names for the values that the package accepts."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from datetime import date, datetime, timedelta
from typing import Any, Protocol, TypeAlias, TypedDict

from kalends._native import Calendar, Hours, Schedule


class Recurrence(Protocol):
    """A dateutil `rrule` or `rruleset`, described so that dateutil need not be installed."""

    def xafter(self, dt: datetime) -> object: ...


class Trigger(Protocol):
    """An APScheduler 3 cron, interval or date trigger."""

    def get_next_fire_time(self, previous_fire_time: Any, now: Any) -> object: ...


class Relative(Protocol):
    """A dateutil `relativedelta`."""

    def normalized(self) -> object: ...


class SdkEvent(Protocol):
    """An event of the CloudEvents SDK."""

    def get_attributes(self) -> Mapping[str, Any]: ...

    def get_data(self) -> object: ...


class ArrayLike(Protocol):
    """A NumPy array, or a pandas or Polars column."""

    def __array__(self) -> Any: ...

    def __len__(self) -> int: ...


class ArrowArray(Protocol):
    def __arrow_c_array__(self) -> Any: ...


class ArrowStream(Protocol):
    def __arrow_c_stream__(self) -> Any: ...


Column: TypeAlias = ArrayLike | ArrowArray | ArrowStream
EventLike: TypeAlias = Mapping[str, Any] | str | bytes | bytearray | memoryview | SdkEvent
TimeLike: TypeAlias = datetime | date | str
DateLike: TypeAlias = date | str
DurationLike: TypeAlias = timedelta | str | Mapping[str, float] | Relative
ScheduleLike: TypeAlias = Schedule | str | Mapping[str, Any] | timedelta | date | Recurrence | Trigger
HoursLike: TypeAlias = Hours | Mapping[str, Any]
CalendarLike: TypeAlias = (
    Calendar
    | str
    | dict[str, Any]
    | Callable[[int], Iterable[DateLike]]
    | Container[date]
    | Iterator[DateLike]
)


class History(TypedDict, total=False):
    """The `history` option: how long records are kept, and how many for each job."""

    keep: DurationLike
    count: int


class Limits(TypedDict, total=False):
    """The `limits` option. Sizes are in bytes."""

    expression: int
    document: int
    depth: int
    results: int
    event: int
    requests: int
    sets: int
    notices: int
    steps: int
    interval: DurationLike
