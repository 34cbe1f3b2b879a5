"""Private PostgreSQL servers, each reached through a socket in its own folder."""

import itertools
import os
import pwd
import re
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import psycopg

from support import ROOT, eventually


def unprivileged():
    """The options of `subprocess` for a server, which refuses to run as root."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


@cache
def located(script):
    """The path that one of the installing scripts prints."""
    return Path(subprocess.check_output(["bash", ROOT / "scripts" / script], text=True).strip())


class Endpoint:
    """Whatever a client can connect to. A subclass serves from `_open` until `_close`."""

    def __enter__(self):
        # Not pytest's folder, which only its owner may enter.
        self.folder = Path(tempfile.mkdtemp(prefix="kalends-"))
        self.socket = self.folder / ".s.PGSQL.5432"
        if user := unprivileged():
            os.chown(self.folder, user["user"], user["group"])
        self._open()
        return self

    def __exit__(self, *_):
        self._close()
        shutil.rmtree(self.folder)

    def route(self, url):
        """The same database and schema as `url`, reached through this endpoint."""
        return re.sub(r"(?<=\?host=)[^&]+", str(self.folder), url)

    def _url(self, database="postgres"):
        return f"postgresql://kalends@/{database}?host={self.folder}&port=5432"


class Server(Endpoint):
    def __init__(self):
        self._numbers = itertools.count()

    def start(self):
        options = f"-c listen_addresses= -c fsync=off -k {self.folder} -p 5432"
        self._run("pg_ctl", "start", "--wait", "--log=server.log", "--options", options)

    def crash(self):
        self._run("pg_ctl", "stop", "--mode=immediate")

    def new_url(self):
        """The URL of an empty schema."""
        schema = f"s{next(self._numbers)}"
        self.execute(f"CREATE SCHEMA {schema}")
        return f"{self._url()}&options=-csearch_path%3D{schema}"

    def new_database(self, encoding="UTF8"):
        """The URL of an empty database. It is slower to make than a schema, but needs no `options`."""
        name = f"d{next(self._numbers)}"
        self.execute(f"CREATE DATABASE {name} TEMPLATE template0 ENCODING '{encoding}'")
        return self._url(name)

    def execute(self, statement, *values):
        """Runs a statement in the database `postgres`, and gives its first value if it has any."""
        with psycopg.connect(self._url(), autocommit=True) as connection:
            cursor = connection.execute(statement, values or None)
            row = cursor.fetchone() if cursor.description else None
        return row and row[0]

    def _open(self):
        self._create()
        self.start()

    def _close(self):
        if (self.folder / "data/postmaster.pid").exists():
            self.crash()

    def _create(self):
        self._run(
            "initdb", "--username=kalends", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"
        )

    def _run(self, program, *arguments):
        command = [located("postgres.sh") / program, *arguments, "--pgdata=data"]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, **unprivileged())
        assert done.returncode == 0, done.stdout + done.stderr


class Standby(Server):
    """A read-only copy that streams from `primary`, which does not wait for it."""

    def __init__(self, primary):
        # Shared, so that a name made after a promotion is not one that was copied.
        self._numbers = primary._numbers
        self._primary = primary

    def catch_up(self):
        """Waits until it has all that the primary has committed."""
        position = self._primary.execute("SELECT pg_current_wal_flush_lsn()")
        eventually(lambda: self.execute("SELECT pg_last_wal_replay_lsn() >= %s::pg_lsn", position))

    def promote(self):
        """Returns once it takes writes. The primary is left as it is."""
        self._run("pg_ctl", "promote", "--wait")

    def _create(self):
        source = f"--dbname={self._primary._url()}"
        self._run("pg_basebackup", source, "--write-recovery-conf", "--checkpoint=fast", "--no-sync")
        # Otherwise a promotion can wait out five seconds between tries to reach the primary.
        with (self.folder / "data/postgresql.conf").open("a") as settings:
            settings.write("wal_retrieve_retry_interval = 100ms\n")
