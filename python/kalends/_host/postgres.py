"""The PostgreSQL store. Only this module imports psycopg."""

import math
import os
import socket
import threading
from contextlib import closing, suppress
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from kalends._errors import KalendsError
from kalends._host.backend import Backend, Row, Statement, Step

# So that a network which drops packets is an error, and not a hang. The URL may say otherwise.
_DEFAULTS = {
    "application_name": "kalends",
    "client_encoding": "utf8",
    "connect_timeout": 10,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "tcp_user_timeout": 30_000,
}
# The connections that a forked child must never use.
_inherited: list[object] = []


class _Connection:
    """Made when it is needed, and dropped at any failure: after a failover it may lead to a standby."""

    def __init__(self, options: dict[str, Any]) -> None:
        self._options = options
        self._connection: psycopg.Connection[Any] | None = None

    def run(self, statements: list[Statement]) -> list[Row]:
        rows: list[Row] = []
        for sql, parameters in statements:
            cursor = self._execute(sql.replace("$1", "%s") if parameters else sql, parameters or None)
            if cursor.pgresult and cursor.pgresult.ntuples:
                rows += cursor.fetchall()
        return rows

    def _execute(self, sql: str, parameters: list[str | None] | None) -> psycopg.Cursor[Any]:
        if self._connection and not sql.startswith("BEGIN"):
            return self._connection.execute(sql, parameters)
        if self._connection:
            # The server may have closed it while it was idle, which is no outage.
            with suppress(psycopg.OperationalError):
                return self._connection.execute(sql, parameters)
            self.close()
        # A pooler may give each transaction to another session, which has not prepared the statement.
        self._connection = psycopg.connect(**self._options, autocommit=True, prepare_threshold=None)
        return self._connection.execute(sql, parameters)

    def break_off(self) -> None:
        """Ends another thread's wait on it."""
        if connection := self._connection:
            with (
                suppress(OSError, psycopg.Error),
                socket.socket(fileno=socket.dup(connection.fileno())) as own,
            ):
                own.shutdown(socket.SHUT_RDWR)

    def disown(self) -> None:
        """For a forked child, whose copy of the socket would keep a dead parent's transaction open."""
        if self._connection:
            _inherited.append(self._connection)
            with suppress(OSError, psycopg.Error), socket.socket() as blank:
                os.dup2(blank.fileno(), self._connection.fileno(), inheritable=False)
        self._connection = None

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None


class _Heartbeat:
    """It has a thread and a connection of its own, so that no slow pass can cost a live worker its runs."""

    def __init__(self, options: dict[str, Any], statements: list[Statement], period: float) -> None:
        self.connection = _Connection(options)
        self._stopped = threading.Event()
        threading.Thread(
            target=self._beat, args=(statements, period), name="kalends-heartbeat", daemon=True
        ).start()

    def stop(self) -> None:
        self._stopped.set()

    def _beat(self, statements: list[Statement], period: float) -> None:
        with closing(self.connection):
            while not self._stopped.wait(period):
                try:
                    self.connection.run(statements)
                except psycopg.Error:
                    # The scheduler's own passes report an outage.
                    self.connection.close()


class PostgresBackend(Backend):
    def __init__(self, url: str, schema: str | None, lease: float, poll: float) -> None:
        try:
            self._options: dict[str, Any] = _DEFAULTS | conninfo_to_dict(url)
        except psycopg.Error:
            # The driver's message would quote the password.
            raise KalendsError("the PostgreSQL URL or connection string is not valid") from None
        self.kind = schema, math.ceil(lease * 1000), math.ceil(poll * 1000)
        self._connection = _Connection(self._options)
        self._heartbeat: _Heartbeat | None = None

    def transact(self, step: Step) -> None:
        try:
            super().transact(step)
        except BaseException:
            self._connection.close()
            raise

    def disconnect(self) -> None:
        # The heartbeat may hang on the same server, and would then never find the next.
        for connection in self._connections():
            connection.break_off()

    def run(self, statements: list[Statement]) -> list[Row]:
        return self._connection.run(statements)

    def beat(self, statements: list[Statement], period: int) -> None:
        self.unlock()
        self._heartbeat = _Heartbeat(self._options, statements, period / 1000)

    def unlock(self) -> None:
        if self._heartbeat:
            self._heartbeat.stop()
        self._heartbeat = None

    def close(self) -> None:
        self._connection.close()

    def after_fork(self, *, is_child: bool) -> None:
        if is_child:
            for connection in self._connections():
                connection.disown()
            self._heartbeat = None

    def _connections(self) -> list[_Connection]:
        heartbeat = self._heartbeat
        return [self._connection, *([heartbeat.connection] if heartbeat else [])]
