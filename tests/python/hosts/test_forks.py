"""A scheduler that was in use when its process forked, as under a preloading web server."""

import signal

import pytest

from support import eventually, python, query, run_python

PRELUDE = """
import os, signal, sys, threading, time, warnings
from kalends import KalendsError, PostgresStore, Scheduler

warnings.simplefilter("ignore", DeprecationWarning)
store = PostgresStore(sys.argv[1], poll=0.02) if "://" in sys.argv[1] else sys.argv[1] or None
scheduler = Scheduler(store)

def say(*words):
    os.write(1, (" ".join(map(str, words)) + "\\n").encode())

def fork(act):
    if pid := os.fork():
        return pid
    signal.alarm(120)
    act()
    sys.exit()

def join(pid):
    assert os.waitpid(pid, 0)[1] == 0
"""


def lines_of(program, store, status=0):
    done = run_python(PRELUDE + program, store or "")
    assert (done.stderr, done.returncode) == ("", status)
    return done.stdout.splitlines()


@pytest.mark.parametrize("start", ["", "scheduler.start()"])
@pytest.mark.parametrize("child", ["None", "scheduler.stop()", "scheduler.add({'id': 'child'})"])
def test_a_childs_exit_costs_the_parent_nothing(make, durable, start, child):
    program = f"""
scheduler.add({{"id": "first"}})
{start}
join(fork(lambda: {child}))
for number in range(25):
    scheduler.add({{"id": f"job-{{number}}"}})
os.kill(os.getpid(), signal.SIGKILL)
"""
    lines_of(program, durable, -signal.SIGKILL)
    assert len(make(durable).jobs()) == 26 + ("add" in child)


def test_a_child_neither_shares_nor_ends_its_parents_run_lock(tmp_path):
    program = """
def compete():
    try:
        scheduler.start()
    except KalendsError as error:
        say(error.code)
    else:
        say("started")
    scheduler.stop()

scheduler.start()
join(fork(compete))
join(fork(compete))
scheduler.stop()
join(fork(compete))
"""
    assert lines_of(program, tmp_path / "jobs.db") == ["store_locked", "store_locked", "started"]


def test_a_run_in_progress_stays_the_parents(durable):
    program = """
entered, gate = threading.Event(), threading.Event()
scheduler.add({"id": "work"}, lambda run: (say(run.id, run.attempt), entered.set(), gate.wait()))
scheduler.trigger("work")
scheduler.start()
entered.wait()
join(fork(lambda: (say(len(scheduler.get("work").running)), scheduler.stop())))
gate.set()
scheduler.stop()
say(scheduler.get("work").last.outcome, scheduler.run_due())
"""
    assert lines_of(program, durable) == ["work#1 1", "1", "succeeded []"]


def test_forked_workers_are_workers_of_their_own(url):
    program = """
(entered, enter), (gate, open_gate) = os.pipe(), os.pipe()

def work(run):
    say(run.id, run.attempt)
    os.write(enter, b".")
    os.read(gate, 1)

def serve():
    with scheduler:
        os.write(enter, b".")
        while not scheduler.get("work").last:
            time.sleep(0.02)

scheduler.add({"id": "work"}, work)
scheduler.run_due()
children = [fork(serve)]
os.read(entered, 1)
scheduler.trigger("work")
os.read(entered, 1)
for _ in range(2):
    children.append(fork(serve))
    os.read(entered, 1)
os.write(open_gate, b"...")
for child in children:
    join(child)
say(scheduler.get("work").last.outcome)
"""
    assert lines_of(program, url) == ["work#1 1", "succeeded"]


def test_children_keep_jobs_that_are_in_memory_and_have_keys_of_their_own():
    program = """
scheduler.add({"id": "work"}, lambda run: say(run.key))
for _ in range(2):
    join(fork(lambda: (scheduler.trigger("work"), scheduler.run_due())))
"""
    first, second = lines_of(program, None)
    assert first != second


def test_a_child_does_not_keep_its_dead_parents_sessions_open(url):
    program = """
scheduler.add({"id": "work"})
fork(lambda: (say("forked"), sys.stdin.read()))
os.wait()
"""
    sessions = "SELECT FROM pg_stat_activity WHERE application_name = 'parent'"
    with python(PRELUDE + program, f"{url}&application_name=parent") as parent:
        assert (parent.stdout.readline(), len(query(url, sessions))) == ("forked\n", 1)
        parent.kill()
        eventually(lambda: not query(url, sessions))


def test_a_childs_records_name_the_child():
    program = """
scheduler.add({"id": "work"}, lambda run: None)

def work():
    scheduler.trigger("work")
    scheduler.run_due()
    say(scheduler.runs()[0].worker.split(":")[1] == str(os.getpid()))

work()
join(fork(work))
"""
    assert lines_of(program, None) == ["True", "True"]
