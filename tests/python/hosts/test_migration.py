"""Opens the stores in tests/fixtures. tests/cases/stored says what each must then do."""

import itertools
import json
import re
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import psycopg
import pytest

from kalends import Engine, KalendsError, MemoryStore, Scheduler, SqliteStore
from kalends._host import sqlite
from kalends._host.postgres import PostgresBackend
from kalends.testing import ManualClock
from scenario_answers import worded
from support import PATIENCE, ROOT, Calls, Notices, query, run_sql

VERSIONS = [1, 2]
CALLS = ["emit", "resume", "add", "trigger"]


def case_of(version):
    return json.loads((ROOT / f"tests/cases/stored/full-v{version}.json").read_text(encoding="utf-8"))


def is_url(store):
    return isinstance(store, str)


def fill(store, name):
    kind = "postgres" if is_url(store) else "store"
    run_sql(store, (ROOT / f"tests/fixtures/{kind}-{name}.sql").read_text(encoding="utf-8"))
    return store


def contents(store):
    if not is_url(store):
        with closing(sqlite3.connect(store)) as database:
            return list(database.iterdump())
    with psycopg.connect(store) as database:
        here = "= current_schema::regnamespace ORDER BY 1"
        relations = database.execute(
            f"SELECT relname, relkind FROM pg_class WHERE relnamespace {here}"
        ).fetchall()
        functions = database.execute(f"SELECT proname FROM pg_proc WHERE pronamespace {here}").fetchall()
        tables = [name for name, kind in relations if kind == "r"]
        rows = [database.execute(f"SELECT t::text FROM {name} t ORDER BY 1").fetchall() for name in tables]
    return relations, functions, rows


def compare(runs, jobs, expected):
    runs = sorted(runs, key=lambda run: run.job)
    given = [{"id": run.id, "attempt": run.attempt, "input": [it["id"] for it in run.input]} for run in runs]
    assert given == expected["runs"]
    assert {job.id: job.next and f"{job.next:%Y-%m-%dT%H:%M:%SZ}" for job in jobs} == expected["next"]
    assert [job.id for job in jobs if job.error or job.running] == []


def check(store, expected):
    calls, notices = Calls(), Notices()
    scheduler = Scheduler(
        store,
        handlers=dict.fromkeys(expected["handlers"], calls),
        calendars=expected["calendars"],
        clock=ManualClock(expected["now"]),
        on_notice=notices.append,
    )
    try:
        for method in CALLS:
            for value in expected[method]:
                getattr(scheduler, method)(value)
        runs = scheduler.run_due()
        jobs, records = scheduler.jobs(), scheduler.runs()
    finally:
        scheduler.stop()

    # The attempts of before the crash began with no record, so only the new ones need have one.
    succeeded = [(record.id, record.attempt) for record in records if record.outcome == "succeeded"]
    assert sorted(succeeded) == sorted(calls.attempts)
    assert {record.outcome for record in records} <= {"succeeded", "interrupted", "skipped"}
    compare(runs, jobs, expected)
    assert sorted(calls.attempts) == sorted((run.id, run.attempt) for run in runs)
    assert {"error", "store"}.isdisjoint(notices.kinds)


def list_jobs(store):
    scheduler = Scheduler(store, calendars=case_of(1)["calendars"], on_notice=lambda _: None)
    try:
        return scheduler.jobs()
    finally:
        scheduler.stop()


def refusal(store):
    with pytest.raises(KalendsError) as caught:
        list_jobs(store)
    return caught.value


@pytest.fixture
def path(tmp_path):
    return tmp_path / "jobs.db"


@pytest.mark.parametrize("version", VERSIONS)
def test_a_database_opens_whole(durable, version):
    check(fill(durable, f"full-v{version}"), case_of(version))


@pytest.mark.parametrize("version", VERSIONS)
def test_a_file_opens_whole_through_load_and_commit(path, version):
    class Subclass(SqliteStore):
        pass

    check(Subclass(fill(path, f"full-v{version}")), case_of(version))


@pytest.mark.parametrize("version", VERSIONS)
def test_a_custom_store_opens_whole(path, version):
    store = MemoryStore()
    with closing(SqliteStore(fill(path, f"full-v{version}"))) as file:
        store.commit(file.load())
    check(store, case_of(version))


def layout(store):
    if not is_url(store):
        return sorted(query(store, "SELECT name, sql FROM sqlite_master"))
    catalogue = """
        SELECT table_name || '.' || column_name, data_type FROM information_schema.columns
        WHERE table_schema = current_schema
        UNION ALL SELECT indexname, split_part(indexdef, 'USING', 2) FROM pg_indexes
        WHERE schemaname = current_schema
        UNION ALL SELECT proname, prosrc FROM pg_proc WHERE pronamespace = current_schema::regnamespace"""
    return sorted(query(store, catalogue))


def test_a_new_store_has_the_layout_of_the_latest_fixture(durable, path, request):
    """A change to a numbered file would never reach the stores that it has already made."""
    other = request.getfixturevalue("server").new_url() if is_url(durable) else path.with_name("other.db")
    list_jobs(durable)
    assert layout(durable) == layout(fill(other, f"full-v{VERSIONS[-1]}"))


def test_an_engines_snapshot_of_version_2_opens_whole():
    expected, snapshot = case_of(2), (ROOT / "tests/fixtures/engine-v2.json").read_text(encoding="utf-8")
    engine = Engine.restore(snapshot, handlers=expected["handlers"], calendars=expected["calendars"])
    now, runs = expected["now"], []
    engine.recover(now)
    for method in CALLS:
        for value in expected[method]:
            getattr(engine, method)(value, now)
    while due := engine.tick(now):
        runs += due
        for run in due:
            engine.finish(run, now)
    compare(runs, engine.jobs(), expected)


def test_version_1_delivers_its_unfinished_run_again_and_keeps_a_payload(durable, make, calls):
    handlers, clock = {"report": calls, "remind": calls}, ManualClock("2027-01-05T12:00Z")
    make(fill(durable, "v1"), handlers=handlers, clock=clock).run_due()
    assert sorted((run.id, run.attempt, run.payload) for run in calls) == [
        ("report@2027-01-04T09:00:00Z", 2, None),
        ("report@2027-01-05T09:00:00Z", 1, None),
        ("user-7@2027-01-05T12:00:00Z", 1, {"user": 7}),
    ]


def test_version_1_keeps_its_pause_and_then_has_history_and_groups(durable, make, calls):
    case = case_of(1)
    options = {"handlers": {"work": calls}, "calendars": case["calendars"], "clock": ManualClock(case["now"])}
    first = make(fill(durable, "full-v1"), **options)
    assert first.runs() == []
    assert first.sync([]).removed == []
    assert first.cancel("paused#4")
    first.run_due()
    first.stop()

    second = make(durable, **options)
    assert (second.get("paused").paused, second.get("paused").waiting) == (True, 4)
    assert [(record.id, record.outcome) for record in second.runs("paused")] == [("paused#4", "cancelled")]
    assert second.rerun("retry@2027-01-04T06:00:00Z") == second.run_due()[0].id
    assert second.sync([second.get("after").document]).added == []
    assert second.sync([]).removed == ["after"]


def test_a_store_with_history_a_group_a_phase_and_a_request_opens_whole(durable, make, calls):
    case = json.loads((ROOT / "tests/cases/stored/operated-v2.json").read_text(encoding="utf-8"))
    if is_url(durable):
        list_jobs(durable)
    scheduler = make(fill(durable, "operated-v2"), handlers={"work": calls}, clock=ManualClock(case["now"]))
    for step in case["steps"]:
        method = scheduler.run_due if step["call"] == "runDue" else getattr(scheduler, step["call"])
        answer = method(*step.get("with", []), **step.get("options", {}))
        assert worded(answer, step["gives"]) == step["gives"]


def top_level(script):
    """A script's statements. A semicolon inside a function's body ends none."""
    return re.findall(r"(?:\$\$.*?\$\$|--[^\n]*|[^;])+;", script, re.DOTALL)


@pytest.mark.parametrize("backend", [sqlite.SqliteBackend, PostgresBackend], ids=["sqlite", "postgres"])
def test_a_migration_that_fails_at_any_statement_changes_nothing(backend, path, request, monkeypatch):
    is_postgres, run = backend is PostgresBackend, backend.run
    store = fill(request.getfixturevalue("url") if is_postgres else path, "full-v1")
    fault = "SELECT pg_terminate_backend(pg_backend_pid())" if is_postgres else "SELECT json('broken')"
    before, lengths = contents(store), []

    def run_some(self, statements):
        if any("ALTER TABLE" in sql for sql, _ in statements):
            if is_postgres:
                statements = [(part, []) for sql, _ in statements for part in top_level(sql) or [sql]]
            lengths.append(len(statements))
            statements = [*statements[:failing], (fault, [])]
        return run(self, statements)

    with monkeypatch.context() as patch:
        patch.setattr(backend, "run", run_some)
        for failing in itertools.count():
            error = refusal(store)
            assert error.code == "store_failed"
            assert re.search("terminating connection|malformed JSON", str(error))
            assert contents(store) == before, f"statement {failing}"
            if failing == lengths[0] - 1:
                break
    assert len(lengths) > 10
    check(store, case_of(1))


KILLED = """
import os, signal, sys
from kalends import Scheduler
scheduler = Scheduler(sys.argv[1])
backend = scheduler._loop._backend
def run(statements, run=backend.run):
    if any("ALTER TABLE" in sql for sql, _ in statements):
        run(statements[:-1])
        os.kill(os.getpid(), signal.SIGKILL)
    return run(statements)
backend.run = run
scheduler.jobs()
"""


def test_a_process_that_is_killed_before_its_migration_commits_changes_nothing(durable):
    before = contents(fill(durable, "full-v1"))
    child = subprocess.run([sys.executable, "-c", KILLED, durable], timeout=PATIENCE)
    assert child.returncode == -signal.SIGKILL
    assert contents(durable) == before
    check(durable, case_of(1))


def test_a_file_that_release_0_1_0_has_open_is_not_migrated(path, monkeypatch):
    monkeypatch.setattr(sqlite, "_FILE_PATIENCE", 0.05)
    before = contents(fill(path, "full-v1"))
    with closing(sqlite3.connect(path)) as old:
        old.executescript(
            "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; BEGIN EXCLUSIVE; COMMIT"
        )
        assert refusal(path).code == "store_locked"
    assert contents(path) == before
    check(path, case_of(1))


def test_release_0_1_0_cannot_write_to_a_file_that_has_been_migrated(path):
    list_jobs(fill(path, "full-v1"))
    with closing(sqlite3.connect(path)) as old:
        # It refuses any version but its own.
        assert old.execute("SELECT version FROM kalends_version").fetchall() == [(2,)]
        with pytest.raises(sqlite3.OperationalError, match="4 values were supplied"):
            old.execute(
                "INSERT OR REPLACE INTO kalends_records VALUES (?, ?, ?, ?)", ("wide", "job", "{}", None)
            )
    check(path, case_of(1))


WORKER = "'bd9a778f-2b52-4173-a02b-5b0c6f30c920'"
# Each of that release's transactions has one of these before it writes a record, or as its only write.
OLD_STATEMENTS = [
    "INSERT INTO kalends_jobs VALUES ('wide') ON CONFLICT (job) DO UPDATE SET wake = NULL WHERE false",
    "SELECT job FROM kalends_jobs WHERE job = ANY('{wide}') ORDER BY job FOR UPDATE",
    "SELECT job FROM kalends_jobs WHERE types && '{ping}'::text[] ORDER BY job FOR UPDATE",
    "SELECT job FROM kalends_jobs j WHERE wake <= now() ORDER BY wake, job LIMIT 10 FOR UPDATE SKIP LOCKED",
    f"INSERT INTO kalends_workers VALUES ({WORKER}, clock_timestamp(), '30s') ON CONFLICT DO NOTHING",
    f"UPDATE kalends_workers SET seen = clock_timestamp() WHERE worker = {WORKER}",
    f"DELETE FROM kalends_workers WHERE worker = {WORKER}",
]


def test_release_0_1_0_fails_its_writes_once_postgres_has_been_migrated(url):
    def write(old, statement):
        with old.transaction(force_rollback=True):
            old.execute(statement, prepare=True)
            old.execute("UPDATE kalends_records SET value = '{}'")

    with psycopg.connect(fill(url, "full-v1"), autocommit=True) as old:
        for statement in OLD_STATEMENTS:
            write(old, statement)
        list_jobs(url)
        for statement in OLD_STATEMENTS:
            with pytest.raises(psycopg.errors.UndefinedTable):
                write(old, statement)
        assert old.execute("SELECT version FROM kalends_version").fetchall() == [(2,)]
    check(url, case_of(1))
