"""Asks a function or a container for the dates of one year."""

from collections.abc import Callable, Container, Iterable
from datetime import date
from itertools import islice
from threading import RLock
from weakref import WeakValueDictionary

from kalends._errors import KalendsError

# A function may return other years' dates too, but not without end.
MOST_DATES = 1_000_000

_locks: "WeakValueDictionary[int, RLock]" = WeakValueDictionary()
_locks_guard = RLock()


class Years:
    """One code calendar, as the native module calls it."""

    def __init__(self, source: Callable[[int], Iterable[object]] | Container[date]) -> None:
        self.source = source
        with _locks_guard:
            self._lock = _locks.setdefault(id(source), RLock())

    def dates(self, year: int) -> Iterable[object]:
        if callable(self.source):
            dates = list(islice(self.source(year), MOST_DATES + 1))
            if len(dates) > MOST_DATES:
                raise KalendsError(f"it gave more than {MOST_DATES:,} dates for {year}", code="too_large")
            return dates
        days = map(date.fromordinal, range(date(year, 1, 1).toordinal(), date(year, 12, 31).toordinal() + 1))
        # A `holidays` object fills a year in when first asked, and meanwhile tells other threads "no".
        with self._lock:
            return [day for day in days if day in self.source]
