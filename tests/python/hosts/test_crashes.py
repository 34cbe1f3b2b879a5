"""The short form of `make crash-python`."""

import subprocess
import sys

from crashes import faults, on_postgres, on_sqlite
from kalends import PostgresStore
from support import eventually

HANG = """
import sys, time
from kalends import PostgresStore, Scheduler

store = PostgresStore(sys.argv[1], lease=0.5) if "://" in sys.argv[1] else sys.argv[1]
scheduler = Scheduler(store)
scheduler.add({"id": "work"}, lambda run: (print(flush=True), time.sleep(60)))
scheduler.trigger("work")
scheduler.run_due()
"""


def test_a_killed_run_comes_again(make, durable, calls):
    with subprocess.Popen([sys.executable, "-c", HANG, durable], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.kill()
    store = PostgresStore(durable, lease=0.5, poll=0.05) if isinstance(durable, str) else durable
    make(store, clock=None, handlers={"work": calls}).start()
    eventually(lambda: calls.attempts == [("work#1", 2)])


def test_sqlite_loses_no_run(tmp_path):
    figures = on_sqlite(tmp_path, kills=4)
    assert faults(figures) == [], figures


def test_node_and_python_workers_on_postgres_lose_no_run_through_a_restart(server, tmp_path):
    figures = on_postgres(server, tmp_path, kills=4)
    assert faults(figures) == [], figures
