"""Several workers on one database, reached directly and through PgBouncer."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psycopg
import pytest

from kalends import PostgresStore
from support import HOURLY, ON_DEMAND, PATIENCE, Calls, event, eventually, query


@pytest.fixture(params=["direct", "pgbouncer"])
def url(request, url):
    return url if request.param == "direct" else request.getfixturevalue("pooled_url")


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
        connection.execute("SELECT FROM kalends_records WHERE job = 'a' FOR UPDATE")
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
    silent = make(PostgresStore(url, poll="1h"))
    silent.add({**HOURLY, "overlap": overlap, "timeout": "10m"}, held)
    with ThreadPoolExecutor() as pool, ExitStack() as stack:
        stack.callback(held.gate.set)
        # Its time stands still, so it takes no more steps.
        stalled = pool.submit(silent.run_due, "2027-01-04T01:00Z")
        eventually(lambda: held)
        other = make(url, handlers={"report": calls})
        hours = [run.time.hour for run in other.run_due("2027-01-04T03:00Z")]
        assert hours == ([2, 3] if overlap == "allow" else [])
        query(url, "DELETE FROM kalends_leases RETURNING worker")
        other.run_due("2027-01-04T03:00Z")
        assert sorted((run.time.hour, run.attempt) for run in calls) == [(1, 2), (2, 1), (3, 1)]
        clock.advance(0, patience=0)
        stalled.result(PATIENCE)
    assert held[0].cancelled.is_set()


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
    tables = ("records", "filters", "leases", "offers")
    assert (len(calls), [query(url, f"TABLE kalends_{table}") for table in tables]) == (1, [[]] * 4)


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


def test_each_schema_has_jobs_of_its_own(make, url, calls):
    names = ["billing", 'Odd "one", 100%s']
    schedulers = [make(PostgresStore(url, schema=name), handlers={"work": calls}) for name in names]
    for name, scheduler in zip(names, schedulers, strict=True):
        scheduler.add({**ON_DEMAND, "overlap": "allow", "payload": name})
    # Enough turns for a driver to prepare its statements, and for each to meet the other's sessions.
    for number in range(12):
        assert [scheduler.emit(event(str(number))) for scheduler in schedulers] == [
            [f"work#{number + 1}"]
        ] * 2
    assert [[run.payload for run in each.run_due()] for each in schedulers] == [[name] * 12 for name in names]
    tables = query(url, "SELECT schemaname FROM pg_tables WHERE tablename = 'kalends_records'")
    assert {*names} <= {schema for (schema,) in tables}
    assert make(url).jobs() == []


def test_emit_leaves_alone_the_jobs_that_listen_for_another_subject(make, url):
    scheduler = make(url)
    for name in "ab":
        scheduler.add({"id": name, "on": {"one": {"with": {"type": "order.placed", "subject": name}}}})
    with psycopg.connect(url) as connection:
        connection.execute("SELECT FROM kalends_records WHERE job = 'a' FOR UPDATE")
        assert scheduler.emit({**event("1"), "subject": "b"}) == ["b#1"]
