"""A private PostgreSQL server, reached through a socket in its own folder."""

import itertools
import os
import pwd
import shutil
import subprocess
import tempfile
from pathlib import Path

import psycopg

from support import ROOT


class Server:
    def __enter__(self):
        script = ["bash", ROOT / "scripts/postgres.sh"]
        self._programs = Path(subprocess.check_output(script, text=True).strip())
        # Not pytest's folder, which only its owner may enter.
        self._folder = tempfile.mkdtemp(prefix="kalends-")
        self._user = {}
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            self._user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            os.chown(self._folder, nobody.pw_uid, nobody.pw_gid)
        self._numbers = itertools.count()
        self._run(
            "initdb", "--username=kalends", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"
        )
        self.start()
        return self

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self._folder)

    def start(self):
        options = f"-c listen_addresses= -c fsync=off -k {self._folder} -p 5432"
        self._run("pg_ctl", "start", "--wait", "--log=server.log", "--options", options)

    def crash(self):
        self._run("pg_ctl", "stop", "--mode=immediate")

    def new_url(self):
        """The URL of an empty schema."""
        url, schema = (
            f"postgresql://kalends@/postgres?host={self._folder}&port=5432",
            f"s{next(self._numbers)}",
        )
        with psycopg.connect(url) as connection:
            connection.execute(f"CREATE SCHEMA {schema}")
        return f"{url}&options=-csearch_path%3D{schema}"

    def _run(self, program, *arguments):
        command = [self._programs / program, *arguments, "--pgdata=data"]
        done = subprocess.run(command, cwd=self._folder, capture_output=True, text=True, **self._user)
        assert done.returncode == 0, done.stdout + done.stderr
