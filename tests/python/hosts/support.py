"""What the host tests share."""

import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager
from pathlib import Path

import psycopg
import pytest

from kalends import KalendsError, MemoryStore

ROOT = Path(__file__).parents[3]
# Only a failing test waits this long.
PATIENCE = 60

HOURLY = {"id": "report", "schedule": "@hourly"}
ON_DEMAND = {"id": "work", "on": {"any": []}}


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)


def code_of(call):
    with pytest.raises(KalendsError) as raised:
        call()
    return raised.value.code


def run_sql(store, script):
    if isinstance(store, str):
        with psycopg.connect(store) as connection:
            connection.execute(script)
    else:
        with closing(sqlite3.connect(store)) as connection:
            connection.executescript(script)


def query(store, text):
    with psycopg.connect(store) if isinstance(store, str) else closing(sqlite3.connect(store)) as connection:
        return connection.execute(text).fetchall()


def run_python(program, *arguments):
    command = [sys.executable, "-c", program, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)


@contextmanager
def python(program, *arguments):
    """A process to talk to in lines, which is killed afterwards."""
    command = [sys.executable, "-u", "-c", program, *map(str, arguments)]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def event(id, type="order.placed", **data):
    return {"specversion": "1.0", "id": id, "source": "/shop", "type": type, "data": data}


class Calls(list):
    """A handler that keeps its runs. While `gate` is shut, it stays in progress."""

    def __init__(self, *, shut=False):
        self.gate = threading.Event()
        if not shut:
            self.gate.set()

    def __call__(self, run):
        self.append(run)
        assert self.gate.wait(PATIENCE)

    @property
    def times(self):
        return [f"{run.time:%H:%M}" for run in self]

    @property
    def attempts(self):
        return [(run.id, run.attempt) for run in self]


class Notices(list):
    @property
    def kinds(self):
        return [notice.kind for notice in self]


class FlakyStore(MemoryStore):
    def __init__(self):
        super().__init__()
        self.down = False
        self.saves_while_down = False
        self.commits = []

    def commit(self, records):
        if not self.down or self.saves_while_down:
            super().commit(records)
        if self.down:
            raise OSError("the disk is full")
        self.commits.append(records)
