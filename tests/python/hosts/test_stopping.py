"""Stopping, and starting again."""

import signal
import subprocess
import sys
import threading

import pytest

from support import HOURLY, ON_DEMAND, PATIENCE, eventually


def begin(scheduler, handler):
    """Starts one run, and waits until its handler has it."""
    entered = threading.Event()
    scheduler.add(ON_DEMAND, lambda run: (entered.set(), handler(run)))
    scheduler.trigger("work")
    scheduler.start()
    assert entered.wait(PATIENCE)


def test_a_handler_that_returns_has_succeeded(make, store):
    scheduler = make(store)
    begin(scheduler, lambda run: run.cancelled.wait())
    scheduler.trigger("work")
    scheduler.stop()
    scheduler.stop()
    status = scheduler.get("work")
    assert (status.last.id, status.last.outcome, status.waiting) == ("work#1", "succeeded", 1)


def test_grace_holds_back_the_signal(make, held):
    scheduler = make()
    begin(scheduler, held)
    threading.Timer(0.05, held.gate.set).start()
    scheduler.stop(grace="1h")
    assert not held[0].cancelled.is_set()


def test_a_run_that_raises_at_the_signal_comes_again_however_often(make, store, notices, calls):
    def give_up(run):
        entered.release()
        run.cancelled.wait()
        raise InterruptedError

    scheduler, entered = make(store), threading.Semaphore(0)
    scheduler.add(ON_DEMAND, give_up)
    scheduler.trigger("work")
    for _ in range(6):
        with scheduler:
            assert entered.acquire(timeout=PATIENCE)
    scheduler.handle("work", calls)
    scheduler.run_due()
    assert (calls.attempts, notices) == ([("work#1", 7)], [])


def test_a_run_that_outlasts_the_timeout_comes_again(make, durable, notices, held, calls):
    scheduler = make(durable)
    begin(scheduler, held)
    scheduler.stop(timeout=0.01)
    make(durable, handlers={"work": calls}).run_due()
    assert (calls.attempts, notices.kinds) == ([("work#1", 2)], ["stuck"])


def test_what_fell_due_after_an_interrupted_run_is_a_backlog(make, store, clock, held, calls):
    scheduler = make(store)
    scheduler.add(HOURLY, held)
    scheduler.start()
    clock.advance("1h", patience=0)
    scheduler.stop(timeout=0)
    clock.jump("2h")
    scheduler.handle("report", calls)
    scheduler.run_due()
    assert [(run.time.hour, run.attempt) for run in calls] == [(1, 2), (2, 1), (3, 1)]


def test_no_thread_is_left(make, store):
    async def work(run):
        pass

    before = set(threading.enumerate())
    scheduler = make(store, clock=None)
    begin(scheduler, lambda run: None)
    scheduler.add({"id": "async", "after": "1h"}, work)
    eventually(lambda: scheduler.get("async").last)
    scheduler.stop()
    eventually(lambda: set(threading.enumerate()) <= before)


PROGRAM = """
import asyncio, signal, sys
from kalends import Scheduler

signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background job ignores it.
scheduler = Scheduler(sys.argv[1])

@scheduler.job(after="1h")
async def work(run):
    print("started", run.attempt, flush=True)
    await asyncio.Event().wait()

try:
    scheduler.run() if sys.argv[2] == "run" else asyncio.run(scheduler.serve())
except KeyboardInterrupt:
    assert sys.argv[2] == "serve"
print("waiting", scheduler.get("work").waiting)
"""


@pytest.mark.parametrize(
    ("way", "number"), [("run", signal.SIGINT), ("run", signal.SIGTERM), ("serve", signal.SIGINT)]
)
def test_a_signal_stops_the_program_cleanly(tmp_path, way, number):
    command = [sys.executable, "-c", PROGRAM, tmp_path / "jobs.db", way]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        assert process.stdout.readline() == "started 1\n"
        process.send_signal(number)
        assert (process.communicate(timeout=PATIENCE)[0], process.returncode) == ("waiting 1\n", 0)


def test_ctrl_c_inside_an_async_handler_stops_the_program_and_keeps_the_run(tmp_path):
    program = PROGRAM.replace("await asyncio.Event().wait()", "raise KeyboardInterrupt")
    command = [sys.executable, "-c", program, tmp_path / "jobs.db", "serve"]
    output = subprocess.check_output(command, stderr=subprocess.STDOUT, text=True, timeout=PATIENCE)
    assert output == "started 1\nwaiting 1\n"
