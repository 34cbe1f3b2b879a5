"""What the host tests share."""

import threading
import time
from pathlib import Path

from kalends import MemoryStore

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
