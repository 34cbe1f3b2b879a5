"""A worker to be killed. It logs each run's start and end, and each manual run that it was promised."""

import os
import random
import sys
import time
from contextlib import suppress

from kalends import KalendsError, PostgresStore, Scheduler

store, log, lease = sys.argv[1:]
output = os.open(log, os.O_WRONLY | os.O_APPEND)


def write(what, run, attempt=0):
    os.write(output, f"{what} {run} {attempt} {os.getpid()}\n".encode())


def work(run):
    write("start", run.id, run.attempt)
    time.sleep(random.uniform(0, 0.06))
    write("end", run.id, run.attempt)


if store.startswith("postgresql://"):
    store = PostgresStore(store, lease=float(lease), poll=0.1)
parent = os.getppid()
with Scheduler(store, handlers={"work": work}, concurrency=4, on_notice=lambda notice: None) as scheduler:
    while os.getppid() == parent:
        with suppress(KalendsError):
            write("promise", scheduler.trigger("work"))
        time.sleep(0.2)
