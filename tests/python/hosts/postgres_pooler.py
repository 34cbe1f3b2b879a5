"""A real PgBouncer in transaction mode, in front of a private server."""

import subprocess
from contextlib import ExitStack

import psycopg
from psycopg.sql import SQL, Identifier

from postgres_server import Endpoint, located, unprivileged
from support import eventually

SESSIONS = 4

# Startup parameters stay as strict as they are by default. Prepared statements are left alone too:
# PgBouncer carries them between sessions only from 1.21 on, and by default only from 1.24 on.
_SETTINGS = """
[databases]
* = host={server} port=5432

[pgbouncer]
unix_socket_dir = {folder}
listen_port = 5432
auth_type = trust
auth_file = users.txt
logfile = pgbouncer.log
pool_mode = transaction
default_pool_size = {sessions}
server_round_robin = 1
"""


class Pooler(Endpoint):
    """Each transaction gets the session that has been idle longest, so state left in a session shows."""

    def __init__(self, server):
        self._server = server
        self._database = server.new_database()

    def empty_url(self):
        """Empties its database and gives the URL. A schema would need `options`, which PgBouncer refuses."""
        with psycopg.connect(self._database) as connection:
            names = "SELECT nspname FROM pg_namespace WHERE nspname !~ '^pg_|^information_schema$'"
            for (name,) in connection.execute(names).fetchall():
                connection.execute(SQL("DROP SCHEMA {} CASCADE").format(Identifier(name)))
            connection.execute("CREATE SCHEMA public")
        url = self.route(self._database)
        # The pool grows only while every session in it is inside a transaction.
        with ExitStack() as stack:
            for _ in range(SESSIONS):
                stack.enter_context(psycopg.connect(url)).execute("SELECT")
        return url

    def _open(self):
        settings = _SETTINGS.format(server=self._server.folder, folder=self.folder, sessions=SESSIONS)
        (self.folder / "pgbouncer.ini").write_text(settings)
        (self.folder / "users.txt").write_text('"kalends" ""\n')
        command = [located("pgbouncer.sh"), "--quiet", "pgbouncer.ini"]
        self._process = subprocess.Popen(command, cwd=self.folder, **unprivileged())
        eventually(self._is_listening)

    def _close(self):
        self._process.kill()
        self._process.wait()

    def _is_listening(self):
        assert self._process.poll() is None, f"PgBouncer has exited: see its log in {self.folder}"
        return psycopg.pq.PGconn.ping(self._url().encode()) == psycopg.pq.Ping.OK
