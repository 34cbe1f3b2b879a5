"""The `backup` command."""

import os
import sqlite3
from argparse import Namespace
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from kalends._cli.report import Report
from kalends._cli.visit import connect, locate
from kalends._errors import KalendsError
from kalends._host.scheduler import sigterm_as_interrupt

_COMPANIONS = "-wal", "-shm", "-journal", "-lock"


def backup(options: Namespace) -> Report:
    source = locate(options)
    if not isinstance(source, Path):
        hint = "use pg_dump on the store's database or schema"
        raise KalendsError("backup copies only a SQLite store", code="unsupported", hint=hint)
    try:
        target = _target(options.file, source)
        # The copy gets its name only once it is whole.
        with sigterm_as_interrupt(), TemporaryDirectory(prefix=".kalends-", dir=target.parent) as folder:
            draft = Path(folder, "backup")
            _copy(source, draft)
            _publish(draft, target)
    except (OSError, RuntimeError, sqlite3.Error) as error:
        reason = getattr(error, "strerror", None) or error
        raise KalendsError(f"cannot back up to {options.file}: {reason}", code="store_failed") from error
    return Report({"file": str(target), "bytes": target.stat().st_size}, [f"Backed up to {options.file}"])


def _target(name: str, source: Path) -> Path:
    given = Path(name).expanduser()
    target = given.parent.resolve() / given.name
    if str(target) in (f"{source}{ending}" for ending in ("", *_COMPANIONS)):
        raise KalendsError(f"{name} is one of the store's own files", hint="give a new file's name")
    # SQLite would apply a leftover log to the copy.
    for ending in "", "-wal", "-journal":
        if os.path.lexists(f"{target}{ending}"):
            raise KalendsError(f"{name}{ending} already exists", hint="give a new file's name")
    return target


def _copy(source: Path, draft: Path) -> None:
    with closing(connect(source, "mode=rw")) as store, closing(sqlite3.connect(draft)) as copy:
        # One snapshot, taken here because `backup` would wait for ever on a locked file.
        store.executescript("BEGIN; SELECT count(*) FROM sqlite_master")
        store.backup(copy)
        # So that the copy is one file, wherever it is read.
        copy.execute("PRAGMA journal_mode = DELETE").fetchall()
    # Payloads may be secret. The owner must still be able to restore it.
    draft.chmod(source.stat().st_mode & 0o666 | 0o600)


def _publish(draft: Path, target: Path) -> None:
    """Unlike a rename, it fails if the name has been taken meanwhile."""
    try:
        target.hardlink_to(draft)
    except FileExistsError:
        raise
    except OSError:  # The file system has no hard links.
        target.touch(exist_ok=False)
        try:
            draft.replace(target)
        except BaseException:
            target.unlink()
            raise
