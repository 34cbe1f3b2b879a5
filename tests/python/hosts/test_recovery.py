"""Runs that kill their process, and what is owed after downtime."""

import signal

import pytest

from kalends import PostgresStore
from support import HOURLY, ON_DEMAND, eventually, run_python, run_sql

# Innocent runs last long enough to be in progress at the crash, if they start beside the guilty one.
WORKER = """
import os, signal, sys, time
from kalends import Scheduler

def work(run):
    if run.id == sys.argv[2]:
        os.kill(os.getpid(), signal.SIGKILL)
    time.sleep(0.02)

Scheduler(sys.argv[1], handlers={"work": work}, on_notice=lambda notice: None).run_due()
"""


def crash_until_it_ends(store, guilty, has_ended=lambda: True):
    """Starts one worker after another. Gives the number that died."""
    crashes = 0
    for _ in range(20):
        done = run_python(WORKER, store, guilty)
        if done.returncode != -signal.SIGKILL:
            assert (done.returncode, done.stderr) == (0, "")
            # A worker passes over a job that another has locked at that moment.
            if has_ended():
                return crashes
            continue
        crashes += 1
        if isinstance(store, str):
            # In place of waiting for the dead worker's lease, which is the default one.
            run_sql(store, "DELETE FROM kalends_leases WHERE lease = '30 seconds'")
    raise AssertionError("the run never ends")


def test_a_run_that_kills_its_process_takes_no_neighbour_with_it(make, durable):
    scheduler = make(durable, clock=None)
    for number in range(10):
        scheduler.add({"id": f"job-{number}", "handler": "work"})
        scheduler.trigger(f"job-{number}")
    crashes = crash_until_it_ends(durable, "job-4#1")
    outcomes = [status.last.outcome for status in scheduler.jobs()]
    assert (crashes, outcomes) == (5, ["succeeded"] * 4 + ["failed"] + ["succeeded"] * 5)


def test_crashes_count_while_another_run_of_the_job_lives_elsewhere(make, url, held):
    scheduler = make(PostgresStore(url, lease="1h"), clock=None, concurrency=1)
    scheduler.add({**ON_DEMAND, "overlap": "allow"}, held)
    scheduler.trigger("work")
    scheduler.start()
    eventually(lambda: held)
    crashes = crash_until_it_ends(url, scheduler.trigger("work"), lambda: scheduler.get("work").last)
    status = scheduler.get("work")
    assert (crashes, status.last.id, status.last.outcome) == (5, "work#2", "failed")
    assert [(run.id, run.attempt) for run in status.running] == held.attempts == [("work#1", 1)]


@pytest.mark.parametrize("way", ["start", "run_due"])
def test_what_fell_due_in_downtime_follows_a_retry(make, lasting, clock, calls, notices, way):
    with make(lasting) as first:
        first.add({**HOURLY, "retry": {"attempts": 2, "delay": "10m"}}, lambda run: 1 / 0)
        clock.advance("61m")
    clock.jump("3h")
    getattr(make(lasting, handlers={"report": calls}), way)()
    clock.advance(0)
    assert [(run.time.hour, run.attempt) for run in calls] == [(1, 2), (2, 1), (3, 1), (4, 1)]
    assert notices.kinds == ["threw"]
