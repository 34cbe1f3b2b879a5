"""Several workers on one database."""

import time
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from kalends import KalendsError, PostgresStore
from support import HOURLY, ON_DEMAND, Calls, event, eventually


def query(url, text):
    with psycopg.connect(url) as connection:
        return connection.execute(text).fetchall()


def test_workers_that_start_together_share_the_runs(make, url):
    handlers = [Calls(shut=True) for _ in range(3)]
    store = PostgresStore(url, poll=0.02)
    workers = [make(store, clock=None, handlers={"work": calls}, concurrency=2) for calls in handlers]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda worker: worker.add({**ON_DEMAND, "overlap": "allow"}), workers))
        list(pool.map(lambda worker: worker.start(), workers))
        list(pool.map(lambda number: workers[number % 3].emit(event(str(number))), range(30)))
    eventually(lambda: [len(calls) for calls in handlers] == [2, 2, 2])
    for calls in handlers:
        calls.gate.set()
    eventually(lambda: sum(map(len, handlers)) >= 30)
    attempts = [attempt for calls in handlers for attempt in calls.attempts]
    assert sorted(attempts) == sorted((f"work#{number}", 1) for number in range(1, 31))


def test_a_job_goes_to_the_worker_that_has_its_handler(make, url, clock, calls, notices):
    web, worker = make(url), make(url, handlers={"report": calls})
    worker.start()
    web.start()
    web.add(HOURLY)
    clock.advance("2h")
    assert (calls.times, notices) == (["01:00", "02:00"], [])


def test_a_locked_job_holds_up_no_other(make, url, calls):
    scheduler = make(url, handlers={"work": calls})
    for name in "ab":
        scheduler.add({**HOURLY, "id": name, "handler": "work"})
    with psycopg.connect(url) as connection:
        connection.execute("SELECT FROM kalends_jobs WHERE job = 'a' FOR UPDATE")
        assert [run.job for run in scheduler.run_due("2027-01-04T01:00Z")] == ["b"]
    assert [run.job for run in scheduler.run_due("2027-01-04T01:00Z")] == ["a"]


def test_a_job_that_a_worker_cannot_read_holds_up_no_other(make, url, calls, notices):
    author = make(url, calendars={"open": "weekdays"})
    author.add({"id": "a", "handler": "report", "schedule": {"cron": "@hourly", "calendar": "open"}})
    author.add(HOURLY)
    runs = make(url, handlers={"report": calls}, concurrency=1).run_due("2027-01-04T01:00Z")
    assert [run.job for run in runs] == ["report"]
    assert [(notice.kind, notice.job) for notice in notices] == [("error", "a")]


@pytest.mark.parametrize("overlap", ["skip", "allow"])
def test_a_silent_workers_run_moves_and_nothing_is_dropped(make, url, clock, held, calls, overlap):
    silent = make(url)
    silent.add({**HOURLY, "overlap": overlap, "timeout": "10m"}, held)
    with ThreadPoolExecutor() as pool:
        # Its time stands still, so it takes no more steps.
        stalled = pool.submit(silent.run_due, "2027-01-04T01:00Z")
        eventually(lambda: held)
        other = make(url, handlers={"report": calls})
        assert other.run_due("2027-01-04T03:00Z") == []
        query(url, "DELETE FROM kalends_workers RETURNING worker")
        other.run_due("2027-01-04T03:00Z")
        assert sorted((run.time.hour, run.attempt) for run in calls) == [(1, 2), (2, 1), (3, 1)]
        silent.handle("report", held)  # Any operation makes it take a step.
        stalled.result()
    assert held[0].cancelled.is_set()


def test_a_live_workers_run_stays_through_a_database_outage(make, server, url, held, calls, notices):
    store = PostgresStore(url, lease=1.5, poll=0.05)
    busy, idle = make(store, clock=None), make(store, clock=None, handlers={"work": calls})
    busy.add(ON_DEMAND, held)
    busy.trigger("work")
    busy.start()
    eventually(lambda: held)
    idle.start()
    server.crash()
    try:
        with pytest.raises(KalendsError) as raised:
            idle.trigger("work")
        time.sleep(1.6)
    finally:
        server.start()
    time.sleep(2)
    held.gate.set()
    eventually(lambda: idle.get("work").last)
    assert (raised.value.code, notices.kinds) == ("store_failed", ["store", "store"])
    assert (held.attempts, held[0].cancelled.is_set(), calls) == ([("work#1", 1)], False, [])


def test_a_start_that_was_saved_but_seemed_to_fail_comes_again(make, url, calls, monkeypatch):
    scheduler, commit = make(url), psycopg.Connection.commit

    def lose_the_answer(connection):
        has_started = connection.execute(
            "SELECT FROM kalends_attempts WHERE xmin = pg_current_xact_id()::xid"
        )
        commit(connection)
        if has_started.rowcount:
            raise psycopg.OperationalError("the connection was lost")

    scheduler.add(ON_DEMAND, calls)
    scheduler.trigger("work")
    with monkeypatch.context() as patch:
        patch.setattr(psycopg.Connection, "commit", lose_the_answer)
        with pytest.raises(KalendsError, match="lost"):
            scheduler.run_due()
    scheduler.run_due()
    assert calls.attempts == [("work#1", 2)]


def test_run_due_looks_past_jobs_that_only_expire(make, url, calls):
    scheduler = make(url, concurrency=1)
    scheduler.add(HOURLY)
    scheduler.remove("report")
    scheduler.add({"id": "once", "schedule": "2027-02-01T00:00Z"}, calls)
    assert [run.job for run in scheduler.run_due("2027-02-01")] == ["once"]


def test_spent_jobs_and_stopped_workers_leave_no_rows(make, url, clock, calls):
    with make(url) as scheduler:
        scheduler.add({"id": "once", "schedule": "2027-01-04T01:00Z"}, calls)
        scheduler.add(HOURLY)
        scheduler.remove("report")
        clock.advance("8 days")
    tables = ("records", "jobs", "workers", "handlers", "attempts")
    assert (len(calls), [query(url, f"TABLE kalends_{table}") for table in tables]) == (1, [[]] * 5)


def test_a_change_takes_as_many_statements_for_many_jobs_as_for_one(make, url, monkeypatch):
    scheduler, execute, statements = make(url), psycopg.Connection.execute, []
    kinds = ['a "quoted", 🕘', "NULL"]
    for number in range(21):
        scheduler.add({"id": f"job-{number}", "on": {"one": {"with": {"type": kinds[number > 0]}}}})
    monkeypatch.setattr(
        psycopg.Connection, "execute", lambda *given: statements.append(given) or execute(*given)
    )
    assert len(scheduler.emit(event("1", kinds[0]))) == 1
    for_one = len(statements)
    assert len(scheduler.emit(event("2", kinds[1]))) == 20
    assert len(statements) == 2 * for_one
