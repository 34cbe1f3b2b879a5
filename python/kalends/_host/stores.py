"""Where a scheduler keeps its jobs."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol, TypeAlias, runtime_checkable

from kalends._engine import Record
from kalends._errors import KalendsError
from kalends._host.clock import Wait, seconds

LAYOUT_VERSION = 1


@runtime_checkable
class Store(Protocol):
    """Records that one scheduler owns. It may also have `close()`, after which `load` may come again."""

    def load(self) -> Iterable[Record]:
        """The last record of each `job` and `key`, less those that were deleted."""

    def commit(self, records: Sequence[Record]) -> None:
        """Saves all of these or none. A `value` of None deletes."""


class MemoryStore:
    """Records in memory. Give one to a second scheduler to test a restart."""

    def __init__(self) -> None:
        self._records: dict[tuple[str, str], Record] = {}

    def load(self) -> list[Record]:
        """Every record."""
        return list(self._records.values())

    def commit(self, records: Sequence[Record]) -> None:
        """Saves the records."""
        for record in records:
            if record.value is None:
                self._records.pop((record.job, record.key), None)
            else:
                self._records[record.job, record.key] = record


class PostgresStore:
    """A PostgreSQL database that any number of workers share. It needs the `postgres` extra.

    Args:
        url: A `postgresql://` URL or a libpq connection string.
        lease: How long a worker may be silent before its runs move to another.
        poll: How often a worker looks for what other processes have changed.
    """

    def __init__(self, url: str, *, lease: Wait = 30, poll: Wait = 1) -> None:
        self.url = url
        self.lease = seconds("lease", lease)
        self.poll = seconds("poll", poll)
        if not (self.lease and self.poll):
            raise KalendsError("`lease` and `poll` must be more than zero", code="out_of_range")


StoreLike: TypeAlias = Store | PostgresStore | str | os.PathLike[str]


def resolve(store: StoreLike) -> Store | PostgresStore:
    """The store that the `store` option stands for."""
    if isinstance(store, str) and (url := re.match(r"\s*([\w+.-]{2,})://(.*)", store, re.DOTALL)):
        if url[1].lower() in ("postgresql", "postgres"):
            return PostgresStore(f"postgresql://{url[2].rstrip()}")
        hint = "give the path of a SQLite file, or a postgresql:// URL"
        raise KalendsError(f"there is no store for {url[1]}:// URLs", hint=hint)
    if isinstance(store, str | os.PathLike):
        from kalends._host.sqlite import SqliteStore

        return SqliteStore(store)
    if isinstance(store, Store | PostgresStore) and not isinstance(store, type):
        return store
    raise KalendsError("`store` must be a path, a postgresql:// URL, or an object with load() and commit()")


def check_layout(version: int) -> None:
    """Refuses tables that this release cannot read."""
    if version != LAYOUT_VERSION:
        message = (
            f"the store's tables have version {version}, and this release reads version {LAYOUT_VERSION}"
        )
        raise KalendsError(message, code="store_version", hint="upgrade kalends")


@contextmanager
def store_errors(*kinds: type[Exception]) -> Iterator[None]:
    """Raises a store's own exceptions as `store_failed`."""
    try:
        yield
    except KalendsError:
        raise
    except kinds as error:
        raise KalendsError(f"the store failed: {error}", code="store_failed") from error
