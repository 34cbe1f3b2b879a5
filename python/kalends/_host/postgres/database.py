"""One connection, made when needed and made again when lost."""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from kalends._errors import KalendsError
from kalends._host.postgres.tables import Tables
from kalends._host.stores import PostgresStore, store_errors

# So that a network which drops packets is an error, and not a hang. The URL may say otherwise.
_DEFAULTS = {
    "application_name": "kalends",
    "client_encoding": "utf8",
    "connect_timeout": 10,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "tcp_user_timeout": 30_000,
}
# A worker that freezes inside a transaction loses its locks as it does its lease. Sorting is discouraged
# because stale statistics would have each step sort every due job, where the index gives the first few.
_BEGIN = """
SELECT set_config('idle_in_transaction_session_timeout', %s, true), set_config('enable_sort', 'off', true),
    set_config('jit', 'off', true)
"""
_SHORTEST_FREEZE = 5


class Database:
    """For one thread at a time."""

    def __init__(self, store: PostgresStore) -> None:
        try:
            self._options: dict[str, Any] = _DEFAULTS | conninfo_to_dict(store.url)
        except psycopg.Error:
            # The driver's message would quote the password.
            raise KalendsError("the PostgreSQL URL or connection string is not valid") from None
        self._freeze_limit = f"{math.ceil(max(store.lease, _SHORTEST_FREEZE))}s"
        self._connection: psycopg.Connection[Any] | None = None
        self._process = 0

    @contextmanager
    def transaction(self) -> Iterator[Tables]:
        with store_errors(psycopg.Error):
            connection = self._begin()
            try:
                yield Tables(connection)
                connection.commit()
            except BaseException:
                with suppress(psycopg.Error):
                    connection.rollback()
                raise

    def close(self) -> None:
        if self._connection and self._process == os.getpid():
            self._connection.close()
        self._connection = None

    def _begin(self) -> psycopg.Connection[Any]:
        # A forked process must leave its parent's connection alone.
        if self._connection and self._process == os.getpid():
            with suppress(psycopg.Error):
                self._connection.execute(_BEGIN, [self._freeze_limit])
                return self._connection
            self._connection.close()
        connection = self._connect()
        self._connection, self._process = connection, os.getpid()
        connection.execute(_BEGIN, [self._freeze_limit])
        return connection

    def _connect(self) -> psycopg.Connection[Any]:
        connection = psycopg.connect(**self._options)
        try:
            connection.isolation_level = psycopg.IsolationLevel.READ_COMMITTED
            Tables(connection).prepare()
            connection.commit()
        except BaseException:
            connection.close()
            raise
        return connection
