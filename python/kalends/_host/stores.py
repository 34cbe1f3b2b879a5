"""Where a scheduler keeps its jobs."""

import os
import re
from collections.abc import Sequence
from typing import TypeAlias

from kalends._engine import Record
from kalends._errors import KalendsError
from kalends._host.backend import Backend, CustomBackend, Store
from kalends._host.clock import Wait, seconds
from kalends._host.sqlite import SqliteBackend, SqliteStore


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
        schema: Where the tables are, if not in the connection's current schema. It is made if need be.
        lease: How long a worker may be silent before its runs move to another.
        poll: How often a worker looks for what other processes have changed.
    """

    def __init__(self, url: str, *, schema: str | None = None, lease: Wait = 30, poll: Wait = 1) -> None:
        self.url = url
        self.schema = schema
        self.lease = seconds("lease", lease)
        self.poll = seconds("poll", poll)
        if not (self.lease and self.poll):
            raise KalendsError("`lease` and `poll` must be more than zero", code="out_of_range")
        if schema is not None and not (isinstance(schema, str) and schema and "\0" not in schema):
            raise KalendsError("`schema` must be the name of a schema")


StoreLike: TypeAlias = Store | PostgresStore | str | os.PathLike[str]


def backend_of(store: StoreLike | None) -> Backend:
    """The way to the store that the `store` option stands for."""
    if isinstance(store, str) and (url := postgres_url(store)):
        store = PostgresStore(url)
    if isinstance(store, str | os.PathLike):
        store = SqliteStore(store)
    if store is None:
        return Backend()
    # A subclass has a `load` or `commit` of its own, which must be called.
    if type(store) is SqliteStore:
        return SqliteBackend(store.path)
    if isinstance(store, PostgresStore):
        return _postgres_backend(store)
    if isinstance(store, Store) and not isinstance(store, type):
        return CustomBackend(store)
    raise KalendsError("`store` must be a path, a postgresql:// URL, or an object with load() and commit()")


def postgres_url(text: str) -> str | None:
    """The URL as libpq takes it, or None for a path."""
    url = re.match(r"\s*([\w+.-]{2,})://(.*)", text, re.DOTALL)
    if url and url[1].lower() not in ("postgresql", "postgres"):
        hint = "give the path of a SQLite file, or a postgresql:// URL"
        raise KalendsError(f"there is no store for {url[1]}:// URLs", hint=hint)
    return f"postgresql://{url[2].rstrip()}" if url else None


def _postgres_backend(store: PostgresStore) -> Backend:
    try:
        from kalends._host.postgres import PostgresBackend
    except ImportError as error:
        hint = 'pip install "kalends[postgres]"'
        raise KalendsError("the PostgreSQL store needs psycopg", code="unsupported", hint=hint) from error
    return PostgresBackend(store.url, store.schema, store.lease, store.poll)
