"""A worker to be killed. It logs each run's start and end, each skip, and each manual run it was promised."""

import json
import os
import random
import sys
import time
from contextlib import suppress

from kalends import KalendsError, PostgresStore, Scheduler

store, log, lease = sys.argv[1:]
output = os.open(log, os.O_WRONLY | os.O_APPEND)


def write(what, **fields):
    os.write(output, f"{json.dumps({'what': what, 'pid': os.getpid(), **fields})}\n".encode())


def work(run):
    write(
        "start", job=run.job, run=run.id, attempt=run.attempt, time=run.start.timestamp(), language="python"
    )
    time.sleep(random.uniform(0, 0.06))
    write("end", run=run.id, attempt=run.attempt, time=time.time())


def hear(notice):
    if notice.kind == "overlap":
        write("skip", job=notice.job, first=notice.first.timestamp(), last=notice.last.timestamp())


if store.startswith("postgresql://"):
    store = PostgresStore(store, lease=float(lease), poll=0.1)
parent = os.getppid()
handlers = {"work": work, "python": work}
with Scheduler(store, handlers=handlers, on_notice=hear, history={"count": 10**9}) as scheduler:
    while os.getppid() == parent:
        with suppress(KalendsError):
            write("promise", run=scheduler.trigger("work"))
        time.sleep(0.2)
