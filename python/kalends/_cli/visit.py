"""Reaching a store that some other program made, without ever making one."""

import os
import re
import sqlite3
from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from kalends._errors import KalendsError
from kalends._host.backend import Backend
from kalends._host.loop import Loop
from kalends._host.operations import Operations
from kalends._host.options import Options
from kalends._host.sqlite import SqliteBackend, set_up
from kalends._host.stores import PostgresStore, backend_of, postgres_url

_TABLE = "kalends_version"
_PATIENCE = 5.0
# An unescaped @ or / in a password makes the rest of it a host or a database, which errors would quote.
_AMBIGUOUS_URL = re.compile(r"\w+://[^/@]*[/@][^?]*@")


@contextmanager
def visit(options: Namespace) -> Iterator[Operations]:
    """The operations of a scheduler that is never started."""
    store = locate(options)
    backend: Backend = _ExistingFile(str(store)) if isinstance(store, Path) else backend_of(store)
    # Notices are for the program's log. A command's answer says all that it did.
    operations = Operations(Loop(backend, Options(is_visitor=True, on_notice=lambda _: None)))
    try:
        yield operations
    finally:
        # Each change is committed by now, so a failure to close is no failure of the command.
        operations.stop(0, 0).exception()


def locate(options: Namespace) -> PostgresStore | Path:
    """The store that the options or the environment name. A path is that of a file with Kalends's tables."""
    name = os.environ.get("KALENDS_STORE", "") if options.store is None else options.store
    if not name.strip():
        hint = "give --store PATH_OR_URL, or set KALENDS_STORE"
        raise KalendsError("no store was given", hint=hint)
    if url := postgres_url(name):
        if _AMBIGUOUS_URL.match(url):
            hint = "in a name or a password, write @ as %40 and / as %2F"
            raise KalendsError("the PostgreSQL URL is not valid", hint=hint)
        schema = os.environ.get("KALENDS_SCHEMA") or None if options.schema is None else options.schema
        return PostgresStore(url, schema=schema)
    if options.schema is not None:
        raise KalendsError("--schema is for PostgreSQL, and this store is a SQLite file")
    try:
        path = Path(name).expanduser().resolve()
        fault = _fault(path)
    except (OSError, RuntimeError, sqlite3.Error) as error:
        fault = getattr(error, "strerror", None) or str(error)
    if fault:
        hint = "give the path or the postgresql:// URL that your program gives its Scheduler"
        message = f"there is no Kalends store at {name}: {fault}"
        raise KalendsError(message, code="store_failed", hint=hint)
    return path


def connect(path: Path, mode: str, timeout: float = _PATIENCE) -> sqlite3.Connection:
    """No `mode` given here lets SQLite create the file."""
    uri = f"{path.as_uri()}?{mode}"
    return sqlite3.connect(uri, timeout, isolation_level=None, check_same_thread=False, uri=True)


def _fault(path: Path) -> str | None:
    if not path.exists():
        return "no such file"
    if not path.is_file():
        return "it is not a file"
    if not path.stat().st_size:
        return "the file is empty"
    return None if _has_tables(path) else "the database has none of its tables"


def _has_tables(path: Path) -> bool:
    """Even a read-only connection leaves a log and its index beside a WAL file that lacked them."""
    log, is_in_use = Path(f"{path}-wal"), Path(f"{path}-shm").exists()
    if log.exists() and not is_in_use and _TABLE.encode() in log.read_bytes():
        return True
    with closing(connect(path, "mode=ro" if is_in_use and log.exists() else "immutable=1")) as database:
        return bool(database.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [_TABLE]).fetchall())


class _ExistingFile(SqliteBackend):
    """It leaves the journal mode as it is, so that looking into a backup does not change it."""

    def _connect(self) -> sqlite3.Connection:
        return set_up(connect(Path(self._path), "mode=rw", timeout=0), "PRAGMA synchronous = FULL")
