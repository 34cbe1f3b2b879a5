"""What a scheduler does on every store."""

import json
import logging
import subprocess
import sys
import threading
from datetime import timedelta

import holidays
import pytest

from kalends import Calendar, KalendsError, MemoryStore, PostgresStore, Schedule, Scheduler
from support import HOURLY, ON_DEMAND, PATIENCE, Calls, event, eventually


def test_each_run_happens_at_its_own_time(make, store, clock):
    scheduler, seen = make(store), []
    job = {
        "id": "report",
        "schedule": {"cron": "0 9 * * 1-5", "timezone": "America/New_York"},
        "payload": [7],
    }
    status = scheduler.add(job, lambda run: seen.append((run.local, clock.now() == run.time, run.payload)))
    assert status.next.isoformat() == "2027-01-04T09:00:00-05:00"
    scheduler.start()
    clock.advance("7 days")
    assert seen == [(f"2027-01-0{day}T09:00:00-05:00", True, [7]) for day in range(4, 9)]
    assert scheduler.get("report").last.outcome == "succeeded"


def test_every_operation(make, store, clock, calls):
    scheduler = make(store, handlers={"report": calls})
    scheduler.add({**HOURLY, "on": {"one": {"with": {"type": "order.placed"}}}})
    scheduler.add({"id": "any", "handler": "report", "on": {"one": {"with": {"source": "/shop"}}}})
    scheduler.start()
    assert scheduler.trigger("report") == "report#1"
    assert scheduler.emit(event("a")) == ["any#1", "report#2"]
    assert scheduler.emit(event("a")) == []
    assert scheduler.emit("\ufeff" + json.dumps(event("b", "other\0"))) == ["any#2"]
    assert scheduler.backfill("report", "2027-01-03T22:00", "2027-01-04") == ["report#3", "report#4"]
    clock.advance(0)
    assert sorted(run.cause for run in calls) == ["backfill"] * 2 + ["event"] * 3 + ["manual"]
    assert {run.id: run.input for run in calls}["report#2"] == [event("a")]

    calls.clear()
    assert scheduler.pause("report").paused
    clock.advance("2h")
    assert not scheduler.resume("report").paused
    clock.advance("1h")
    assert [status.id for status in scheduler.jobs()] == ["any", "report"]
    assert (scheduler.remove("report"), scheduler.remove("report")) == (True, False)
    clock.advance("2h")
    assert calls.times == ["03:00"]
    assert scheduler.get("report") is None


@pytest.mark.parametrize(
    ("call", "code"),
    [
        (lambda s: s.add({"id": "a", "schedule": "61 * * * *"}), "out_of_range"),
        (lambda s: s.add({"id": "a", "shedule": "@daily"}), "unknown_key"),
        (lambda s: s.add(HOURLY, "report"), "invalid"),
        (lambda s: s.emit({"type": "a"}), "invalid"),
        (lambda s: s.trigger("no\0such"), "unknown_job"),
        (lambda s: s.pause(7), "invalid"),
        (lambda s: s.stop(timeout=-1), "out_of_range"),
    ],
)
def test_bad_input_changes_nothing(make, store, call, code):
    scheduler = make(store)
    with pytest.raises(KalendsError) as raised:
        call(scheduler)
    assert (raised.value.code, scheduler.jobs()) == (code, [])


@pytest.mark.parametrize(
    ("options", "mentions"),
    [
        ({"concurrency": 0}, "concurrency"),
        ({"handlers": [print]}, "handlers"),
        ({"handlers": {"a": 1}}, "function"),
        ({"on_notice": "log"}, "on_notice"),
        ({"clock": 0}, "clock"),
        ({"store": MemoryStore}, "store"),
        ({"store": ""}, "empty"),
        ({"store": "sqlite:///jobs.db"}, "sqlite://"),
        ({"store": PostgresStore("secret")}, "connection string is not valid"),
    ],
)
def test_bad_options(options, mentions):
    with pytest.raises(KalendsError, match=mentions):
        Scheduler(**options)


@pytest.mark.parametrize("error", [ValueError("no data"), SystemExit(1)])
def test_a_handler_that_raises_is_retried_and_stops_nothing(make, store, clock, notices, error):
    def fail(run):
        raise error

    scheduler = make(store)
    scheduler.add({**HOURLY, "retry": {"attempts": 2, "delay": "1m"}}, fail)
    scheduler.start()
    clock.advance("2h30m")
    assert notices.kinds == ["threw", "threw", "failed"] * 2
    assert (notices[1].exception, notices[1].attempt, f"{notices[1].time:%H:%M}") == (error, 2, "01:01")
    assert scheduler.get("report").last.error == f"{type(error).__name__}: {error}"


@pytest.mark.parametrize(
    ("policy", "kind"), [({"timeout": "10m"}, "timeout"), ({"overlap": "replace"}, "replaced")]
)
def test_a_stuck_thread_is_signalled_and_gives_up_its_slot(make, store, clock, notices, held, policy, kind):
    scheduler = make(store, concurrency=1)
    scheduler.add({**HOURLY, **policy}, held)
    scheduler.start()
    clock.advance("2h", patience=0)
    eventually(lambda: len(held) == 2)
    assert sorted((run.time.hour, run.cancelled.is_set()) for run in held) == [(1, True), (2, False)]
    assert sorted(notices.kinds) == sorted([kind, "stuck"])


def test_an_occurrence_during_a_run_is_skipped(make, store, clock, notices, held):
    scheduler = make(store)
    scheduler.add(HOURLY, held)
    scheduler.start()
    clock.advance("2h30m", patience=0)
    held.gate.set()
    clock.advance("1h")
    assert (held.times, notices.kinds) == (["01:00", "03:00"], ["overlap"])


def test_a_job_waits_for_its_handler_and_loses_nothing(make, store, clock, notices, calls):
    scheduler = make(store)
    scheduler.add(HOURLY)
    scheduler.start()
    clock.advance("2h")
    clock.advance("1h")
    assert [(notice.kind, notice.job) for notice in notices] == [("unhandled", "report")]
    scheduler.handle("report", calls)
    clock.advance(0)
    assert calls.times == ["01:00", "02:00", "03:00"]


def test_concurrency_is_bounded(make, store, clock, held):
    scheduler = make(store, handlers={"work": held}, concurrency=3)
    for number in range(8):
        scheduler.add({"id": f"job-{number}", "handler": "work", "schedule": "@hourly"})
    scheduler.start()
    clock.advance("1h", patience=0)
    assert sum(len(status.running) for status in scheduler.jobs()) == 3
    held.gate.set()
    clock.advance(0)
    assert len(held) == 8


def test_fifty_thousand_jobs_drain_without_a_flood(make):
    threads = set()
    scheduler = make(handlers={"work": lambda run: threads.add(threading.current_thread())}, concurrency=100)
    scheduler.sync(
        {"id": f"job-{number}", "handler": "work", "schedule": "@daily"} for number in range(50_000)
    )
    assert len({run.job for run in scheduler.run_due("2027-01-05")}) == 50_000
    assert len(threads) <= 100


def test_run_due_runs_the_backlog_once(make, store, calls):
    scheduler = make(store)
    scheduler.add(HOURLY, calls)
    assert scheduler.run_due() == []
    assert scheduler.run_due("2027-01-04T03:00Z") == calls
    assert calls.times == ["01:00", "02:00", "03:00"]
    assert scheduler.run_due("2027-01-04T03:00Z") == []
    scheduler.start()
    with pytest.raises(KalendsError, match="already running"):
        scheduler.run_due()


def test_run_due_by_the_clock_counts_the_time_that_runs_take_and_ends(make, store, clock):
    scheduler = make(store)
    scheduler.add({"id": "poll", "after": "5m"}, lambda run: clock.jump("1h"))
    scheduler.add({"id": "later", "schedule": "@every 1m", "overlap": "queue"}, lambda run: clock.jump("1h"))
    assert [run.job for run in scheduler.run_due()] == ["poll"]
    assert f"{scheduler.get('poll').next:%H:%M}" == "01:05"


@pytest.mark.parametrize("now", [None, "2999-01-01"])
def test_run_due_enforces_a_timeout(make, store, notices, held, now):
    scheduler = make(store, clock=None)
    scheduler.add({**ON_DEMAND, "timeout": "50ms"}, held)
    scheduler.trigger("work")
    [run] = scheduler.run_due(now)
    assert run.cancelled.is_set()
    assert (scheduler.get("work").last.outcome, sorted(notices.kinds)) == ("timeout", ["stuck", "timeout"])


def test_a_handler_may_use_and_stop_its_scheduler(make, store):
    scheduler, second = make(store, clock=None), Calls()
    scheduler.add(
        {"id": "first", "after": "1h"}, lambda run: scheduler.add({"id": "second", "after": "1h"}, last)
    )

    def last(run):
        second(run)
        scheduler.stop()

    scheduler.run()
    assert len(second) == 1
    assert scheduler.get("second").last.outcome == "succeeded"


def test_threads_may_share_a_scheduler(make, store, calls):
    scheduler = make(store, clock=None)
    scheduler.add({"id": "work", "overlap": "allow"}, calls)
    threads = [
        threading.Thread(target=lambda: [scheduler.trigger("work") for _ in range(10)]) for _ in range(4)
    ]
    with scheduler:
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join(PATIENCE)
        eventually(lambda: len(calls) >= 40)
    assert sorted(calls.attempts) == sorted((f"work#{number}", 1) for number in range(1, 41))


def test_the_decorator(make):
    scheduler = make(calendars={"open": "weekdays"})

    @scheduler.job("0 9 * * *", timezone="Asia/Tokyo", overlap="queue")
    def report(run):
        return "called"

    scheduler.job(id="poll", after=timedelta(minutes=5))(report)
    scheduler.job({"id": "whole", "schedule": "@daily"})(report)
    scheduler.job({"times": ["09:00"], "calendar": "open"}, id="named", timezone="Europe/Paris")(report)
    assert report(None) == "called"
    assert {status.id: status.next.isoformat() for status in scheduler.jobs()} == {
        "named": "2027-01-04T09:00:00+01:00",
        "poll": "2027-01-04T00:00:00+00:00",
        "report": "2027-01-05T09:00:00+09:00",
        "whole": "2027-01-05T00:00:00+00:00",
    }
    with pytest.raises(KalendsError, match="needs arguments"):
        scheduler.job(report)
    with pytest.raises(KalendsError, match="no name"):
        scheduler.job("@daily")(lambda run: None)
    scheduler.handle("loads", report)
    with pytest.raises(KalendsError, match="another module"):
        scheduler.job("@daily")(json.loads)


def test_a_code_calendar_needs_a_name_only_to_be_stored(make, calls):
    job = {"id": "a", "schedule": Schedule("@daily", calendar=Calendar("all") & holidays.US())}
    assert f"{make().add(job, calls).next:%F}" == "2027-01-18"
    with pytest.raises(KalendsError):
        make(MemoryStore()).add(job, calls)


def test_notices_are_logged_unless_there_is_a_callback(make, caplog):
    for on_notice in (None, lambda notice: [][0]):
        scheduler = make(on_notice=on_notice)
        scheduler.add(HOURLY, lambda run: 1 / 0)
        assert len(scheduler.run_due("2027-01-04T01:00Z")) == 1
    assert {(record.name, record.levelno) for record in caplog.records} == {("kalends", logging.ERROR)}
    raised = [record.exc_info and record.exc_info[0] for record in caplog.records]
    assert raised == [ZeroDivisionError, None, IndexError, IndexError]
    assert caplog.messages[0].startswith("report@2027-01-04T01:00:00Z (attempt 1) threw: ZeroDivisionError")


def test_importing_the_package_loads_no_host_and_a_scheduler_needs_no_extra():
    program = """
import sys, kalends
assert not {"asyncio", "sqlite3", "logging"} & set(sys.modules)
sys.modules["psycopg"] = None
from kalends import *
Scheduler().run_due()
try:
    Scheduler("postgresql:///jobs")
except KalendsError as error:
    print(error.hint)
"""
    assert "kalends[postgres]" in subprocess.check_output([sys.executable, "-c", program], text=True)
