"""Kills workers at random moments and counts what became of every run: `python crashes.py KILLS`."""

import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from pathlib import Path

from kalends import Scheduler
from kalends.testing import ManualClock
from postgres_server import Server
from support import ON_DEMAND, eventually

PERIOD = timedelta(milliseconds=250)
JOBS = {f"{overlap}-{number}": overlap for overlap in ("allow", "queue") for number in range(3)}


class Fleet:
    def __init__(self, store, folder, size, lease):
        self.log = Path(folder, "runs.log")
        self.log.touch()
        self.command = [
            sys.executable,
            Path(__file__).with_name("crash_worker.py"),
            store,
            self.log,
            str(lease),
        ]
        self.killed = set()
        self.start = datetime.now(timezone.utc).replace(microsecond=0)
        author = Scheduler(store, clock=ManualClock(self.start))
        author.add({**ON_DEMAND, "overlap": "allow"})
        for id, overlap in JOBS.items():
            author.add({"id": id, "handler": "work", "schedule": PERIOD, "overlap": overlap})
        author.stop()
        self.workers = [subprocess.Popen(self.command) for _ in range(size)]

    def lines(self, what):
        """The `(run, attempt, pid)` of each such line."""
        rows = (line.split() for line in self.log.read_text().split("\n")[:-1])
        return [(run, int(attempt), int(pid)) for kind, run, attempt, pid in rows if kind == what]

    def wait_until_working(self, worker):
        eventually(lambda: any(pid == worker.pid for *_, pid in self.lines("end") + self.lines("promise")))

    def replace(self, index):
        self.kill(self.workers[index])
        self.workers[index] = subprocess.Popen(self.command)

    def kill(self, worker):
        worker.kill()
        worker.wait()
        self.killed.add(worker.pid)

    def owed(self):
        count = (datetime.now(timezone.utc) - self.start) // PERIOD
        times = (
            f"{self.start + PERIOD * (step + 1):%FT%T.%f}"[:-3].removesuffix(".000") for step in range(count)
        )
        return {f"{job}@{time}Z" for time in times for job in JOBS} | {
            run for run, *_ in self.lines("promise")
        }

    def account(self):
        owed = self.owed()

        def lost():
            return owed - {run for run, *_ in self.lines("end")}

        with suppress(AssertionError):
            eventually(lambda: not lost())
        starts = self.lines("start")
        deliveries = Counter((run, attempt) for run, attempt, _ in starts)
        again = {(run, attempt - 1) for run, attempt in deliveries if attempt > 1}
        return {
            "runs": len(owed),
            "lost": len(lost()),
            "delivered again": len(again),
            "attempts run twice": sum(count > 1 for count in deliveries.values()),
            "taken from a live worker": sum(row[:2] in again and row[2] not in self.killed for row in starts),
        }


def endure(store, folder, kills, *, size=1, lease=2, halfway=None):
    chance = random.Random(1)
    fleet = Fleet(store, folder, size, lease)
    try:
        for number in range(kills):
            if halfway and number == kills // 2:
                for worker in fleet.workers:
                    fleet.wait_until_working(worker)
                halfway()
            index = chance.randrange(size)
            fleet.wait_until_working(fleet.workers[index])
            time.sleep(chance.uniform(0, 0.4))
            fleet.replace(index)
        return fleet.account()
    finally:
        for worker in fleet.workers:
            fleet.kill(worker)


def on_sqlite(folder, kills):
    return endure(str(Path(folder, "jobs.db")), folder, kills)


def on_postgres(server, folder, kills):
    def restart():
        server.crash()
        server.start()

    return endure(server.new_url(), folder, kills, size=3, halfway=restart)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second, Server() as server:
        kills = int(sys.argv[1])
        results = {"SQLite": on_sqlite(first, kills), "PostgreSQL": on_postgres(server, second, kills)}
    for name, figures in results.items():
        print(f"{name}, {kills} kills: {figures}")
    sys.exit(any(figures["lost"] or figures["attempts run twice"] for figures in results.values()))
