"""Kills workers at random moments and counts what became of every run: `python crashes.py KILLS [STORE]`."""

import argparse
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from datetime import datetime, timedelta, timezone
from pathlib import Path

from crash_history import disagreements, whole_history
from crash_log import Log
from kalends import Scheduler
from kalends.testing import ManualClock
from postgres_server import Server
from support import ON_DEMAND, PATIENCE, ROOT, eventually

PERIOD = timedelta(seconds=1)
POLICIES = {"default": {}, "allow": {"overlap": "allow"}, "queue": {"overlap": "queue"}}
JOBS = {f"{name}-{number}": policy for name, policy in POLICIES.items() for number in range(2)}
PROGRAMS = {
    "python": [sys.executable, Path(__file__).with_name("crash_worker.py")],
    "node": ["node", ROOT / "tests/js/host/crash-worker.js"],
}


class Fleet:
    def __init__(self, store, folder, languages, lease):
        self.log = Log(Path(folder, "runs.log"))
        self.store, self.languages = store, languages
        self.commands = [[*PROGRAMS[language], store, self.log.path, str(lease)] for language in languages]
        # Each language also has a job whose handler the other lacks.
        self.jobs = JOBS | {language: {"handler": language, "overlap": "queue"} for language in languages}
        self.skipped = set()
        self.start = datetime.now(timezone.utc).replace(microsecond=0)
        author = Scheduler(store, clock=ManualClock(self.start))
        author.add({**ON_DEMAND, "overlap": "allow"})
        for id, policy in self.jobs.items():
            author.add({"id": id, "handler": "work", "schedule": PERIOD, **policy})
        author.stop()
        self.workers = [subprocess.Popen(command) for command in self.commands]

    def wait_until_working(self, worker):
        eventually(lambda: self.log.lines("end", worker.pid))

    def freeze_in_a_run(self, worker):
        def is_caught():
            if not self.log.unfinished(worker.pid):
                return False
            worker.send_signal(signal.SIGSTOP)
            os.waitpid(worker.pid, os.WUNTRACED)
            return self.log.unfinished(worker.pid) or worker.send_signal(signal.SIGCONT)

        eventually(is_caught)

    def replace(self, index):
        worker = self.workers[index]
        assert worker.poll() is None, "a worker has ended of itself"
        worker.kill()
        self.log.deaths[worker.pid] = time.time()
        worker.wait()
        self.workers[index] = subprocess.Popen(self.commands[index])

    def occurrences(self):
        """The job and the time of each so far, by its run's id."""
        count = (datetime.now(timezone.utc) - self.start) // PERIOD
        return {
            f"{job}@{due:%FT%T}Z": (job, due.timestamp())
            for due in (self.start + PERIOD * (step + 1) for step in range(count))
            for job in self.jobs
        }

    def account(self):
        occurrences = self.occurrences()
        owed = {*occurrences, *(line.run for line in self.log.lines("promise"))}
        skipped = set()

        def lost():
            unended = owed - {line.run for line in self.log.lines("end")}
            started = {line.run: line for line in self.log.lines("start")}
            latest = {line.job: line.run for line in started.values()}
            for run in (unended & occurrences.keys()) - started.keys() - skipped:
                job, due = occurrences[run]
                # Until the job has gone past an occurrence, that may only be late.
                is_passed = job in latest and latest[job] > run
                if not self.jobs[job] and is_passed and self.log.was_overlapped(job, due):
                    skipped.add(run)
            return unended - skipped

        # Frequent kills leave a backlog. A run is lost only once that has stopped shrinking.
        left, since = lost(), time.monotonic()
        while left and time.monotonic() < since + PATIENCE:
            time.sleep(0.25)
            before, left = left, lost()
            since = since if left == before else time.monotonic()
        if left:
            print("Among those lost:", *sorted(left)[:10], file=sys.stderr)
        self.skipped = {occurrences[run] for run in skipped}
        return {"runs": len(owed), "lost": len(left), "skipped": len(skipped), **self.log.deliveries()}

    def audit(self):
        """Brings the jobs to rest, and holds their history against the log."""
        operator = Scheduler(self.store, on_notice=lambda _: None)
        try:
            for job in operator.jobs():
                operator.pause(job.id)
            eventually(lambda: not any(job.running for job in operator.jobs()))
            records, jobs = whole_history(operator), operator.jobs()
        finally:
            operator.stop()
        starts = self.log.lines("start")
        sharing = {start.language for start in starts if start.job not in PROGRAMS}
        return {
            "records": len(records),
            "history disagrees": disagreements(records, jobs, self.log, self.skipped),
            "ran no shared job": sorted(set(self.languages) - sharing),
        }


def endure(store, folder, kills, *, languages=("python",), lease=2, halfway=None):
    chance = random.Random(1)
    fleet = Fleet(store, folder, languages, lease)
    try:
        for number in range(kills):
            if halfway and number == kills // 2:
                for worker in fleet.workers:
                    fleet.wait_until_working(worker)
                halfway()
            # Left to chance, a few kills could all miss a language, or every run.
            is_aimed = number % 10 < len(set(languages))
            index = number % 10 if is_aimed else chance.randrange(len(languages))
            fleet.wait_until_working(fleet.workers[index])
            time.sleep(chance.uniform(0, 0.4))
            if is_aimed:
                fleet.freeze_in_a_run(fleet.workers[index])
            fleet.replace(index)
        return fleet.account() | fleet.audit()
    finally:
        for worker in fleet.workers:
            worker.kill()
            worker.wait()


def on_sqlite(folder, kills):
    return endure(str(Path(folder, "jobs.db")), folder, kills)


def on_postgres(server, folder, kills):
    def restart():
        server.crash()
        server.start()

    return endure(server.new_url(), folder, kills, languages=["python", "node"] * 2, halfway=restart)


def faults(figures):
    """What is wrong with the product, or with a test that interrupted nothing."""
    wrong = (
        "lost",
        "attempts started twice",
        "taken from a live worker",
        "history disagrees",
        "ran no shared job",
    )
    found = [name for name in wrong if figures[name]]
    return found + [f"none {name}" for name in ("interrupted", "delivered again") if not figures[name]]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kills", type=int)
    parser.add_argument("store", nargs="?", choices=["sqlite", "postgres"])
    options, found = parser.parse_args(), []
    for store in [options.store] if options.store else ["sqlite", "postgres"]:
        with tempfile.TemporaryDirectory() as folder:
            if store == "sqlite":
                figures = on_sqlite(folder, options.kills)
            else:
                with Server() as server:
                    figures = on_postgres(server, folder, options.kills)
        print(f"{store}, {options.kills} kills: {figures}", flush=True)
        found += [f"{store}: {fault}" for fault in faults(figures)]
    return "\n".join(found) or None


if __name__ == "__main__":
    sys.exit(main())
