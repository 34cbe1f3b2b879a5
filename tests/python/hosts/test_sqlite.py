"""One SQLite file, with one runner and any number of other processes."""

import shutil
import sqlite3
from contextlib import ExitStack, closing

import pytest

from kalends import SqliteStore
from support import HOURLY, ON_DEMAND, code_of, event, eventually, python, run_python

START = """
import sys, kalends
try:
    kalends.Scheduler(sys.argv[1]).start()
except kalends.KalendsError as error:
    print(error.code)
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "new folder" / "jobs.db"


def test_one_scheduler_at_a_time_runs_the_jobs(make, path):
    first, second = make(path), make(SqliteStore(str(path)))
    first.start()
    assert code_of(second.start) == code_of(second.run_due) == "store_locked"
    assert run_python(START, path).stdout == "store_locked\n"
    first.add(HOURLY)
    first.stop()
    second.start()
    assert code_of(first.start) == "store_locked"
    assert second.get("report")


def test_a_link_to_the_file_leads_to_the_same_lock(make, path, tmp_path):
    make(path).start()
    (tmp_path / "link.db").symlink_to(path)
    assert code_of(make(tmp_path / "link.db").start) == "store_locked"


def test_the_lock_and_later_changes_outlive_a_copy_by_the_runner(make, path, tmp_path):
    scheduler = make(path)
    scheduler.add(HOURLY)
    scheduler.start()
    for part in (path, f"{path}-wal", f"{path}-shm"):
        shutil.copy(part, tmp_path)
    assert run_python(START, path).stdout == "store_locked\n"
    program = "import sys, kalends; s = kalends.Scheduler(sys.argv[1]); print(len(s.jobs())); s.stop()"
    for count in (1, 2, 3):
        assert run_python(program, path).stdout == f"{count}\n"
        scheduler.add({"id": f"job-{count}"})
    assert [status.id for status in make(tmp_path / "jobs.db").jobs()] == ["report"]


def test_a_runner_that_copies_the_whole_folder_shares_no_run(make, path, tmp_path, clock, calls, notices):
    program = """
import sys, kalends
with kalends.Scheduler(sys.argv[1]):
    print("started")
    sys.stdin.read()
"""
    scheduler = make(path)
    scheduler.add(HOURLY, calls)
    scheduler.start()
    # A process loses its POSIX locks on a file when it closes any handle to it, here the lock's own file.
    shutil.copytree(path.parent, tmp_path / "copy")
    with python(program, path) as other:
        assert other.stdout.readline() == "started\n"
        clock.jump("1h")
        clock.advance(0)
        assert (calls, notices[0].exception.code) == ([], "store_locked")
    clock.advance("1m")
    assert calls.times == ["01:00"]


def test_another_program_backs_it_up_while_it_runs(make, path, tmp_path, clock, held, calls):
    scheduler = make(path)
    scheduler.add(HOURLY, held)
    scheduler.start()
    clock.advance("1h", patience=0)
    with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(tmp_path / "copy.db")) as copy:
        source.backup(copy)
    make(tmp_path / "copy.db", handlers={"report": calls}).run_due()
    assert calls.attempts == [("report@2027-01-04T01:00:00Z", 2)]


def test_of_processes_that_open_a_new_file_together_exactly_one_runs_it(tmp_path):
    program = """
import sys
from kalends import KalendsError, Scheduler
print("ready")
schedulers = []
for path in sys.stdin:
    schedulers.append(Scheduler(path.strip()))
    try:
        schedulers[-1].start()
        print("started")
    except KalendsError as error:
        print(error.code)
"""
    with ExitStack() as stack:
        processes = [stack.enter_context(python(program)) for _ in range(3)]
        assert [process.stdout.readline() for process in processes] == ["ready\n"] * 3
        for number in range(8):
            for process in processes:
                process.stdin.write(f"{tmp_path}/{number}.db\n")
            answers = sorted(process.stdout.readline().strip() for process in processes)
            assert answers == ["started", "store_locked", "store_locked"]


def test_another_process_changes_jobs_while_one_runs(make, path, held, calls):
    runner = make(path, clock=None, handlers={"other": calls})
    runner.add(ON_DEMAND, held)
    runner.add({"id": "old"})
    runner.trigger("work")
    runner.start()
    eventually(lambda: held)
    program = f"""
import sys, kalends
scheduler = kalends.Scheduler(sys.argv[1])
scheduler.remove("old")
scheduler.add({{"id": "new", "handler": "other", "on": {{"any": []}}}})
scheduler.pause("work")
print(scheduler.emit({event("1")}), [run.attempt for run in scheduler.get("work").running])
"""
    assert run_python(program, path).stdout == "['new#1', 'work#2'] [1]\n"
    eventually(lambda: calls.attempts == [("new#1", 1)])
    held.gate.set()
    eventually(lambda: runner.get("work").last)
    assert [(status.id, status.paused, status.waiting) for status in runner.jobs()] == [
        ("new", False, 0),
        ("work", True, 1),
    ]
    assert (held.attempts, runner.get("work").last.outcome) == ([("work#1", 1)], "succeeded")


def test_a_file_that_is_not_a_database_is_left_alone(make, tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("Buy milk. " * 100)
    assert code_of(make(path).jobs) == "store_failed"
    assert path.read_text() == "Buy milk. " * 100
