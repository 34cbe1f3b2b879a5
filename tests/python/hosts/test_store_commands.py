"""The commands of `kalends` that work on a store."""

import json
import os
import re
import shlex
import shutil
import sqlite3
import threading
import unicodedata
from contextlib import closing
from pathlib import Path

import pytest

from kalends import PostgresStore
from kalends._cli import main
from kalends.testing import ManualClock
from support import PATIENCE, ROOT, eventually, query, run_sql

DAILY = {"id": "load", "schedule": "0 2 * * *"}
COMMANDS = [
    "jobs",
    "runs",
    "pause load",
    "resume load",
    "trigger load",
    "remove load",
    "rerun load#1",
    "cancel load#1",
    "backfill load 2026-01-01 2026-01-02",
    "backup copy.db",
]


@pytest.fixture
def clock():
    """In the past, as the commands go by the system's clock."""
    return ManualClock("2026-01-04T12:00Z")


@pytest.fixture
def kalends(capsys, caplog, tmp_path, monkeypatch):
    """Gives the exit code, standard output and standard error."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("KALENDS_STORE", "jobs.db")
    monkeypatch.delenv("KALENDS_SCHEMA", raising=False)

    def run(line, *more):
        try:
            code = main([*shlex.split(line), *map(str, more)])
        except SystemExit as exit:
            code = exit.code
        assert caplog.messages == []
        return code, *capsys.readouterr()

    return run


@pytest.fixture
def ask(kalends):
    """Gives the JSON of a command that succeeds, or the code of its error."""

    def run(line, *more):
        code, out, err = kalends(line, *more, "--json")
        answer = json.loads(out)
        assert (code, err) == (2 if "error" in answer else 0, "")
        return answer["error"]["code"] if code else answer

    return run


@pytest.fixture
def chosen(durable, monkeypatch, kalends):
    monkeypatch.setenv("KALENDS_STORE", str(durable))
    return PostgresStore(durable, poll=0.02) if isinstance(durable, str) else durable


@pytest.fixture
def past(make, clock):
    """Leaves a store in which `load` has succeeded and then failed, and `report` is paused."""

    def load(run):
        clock.jump("4s")
        if run.time.day == 6:
            raise OSError("the warehouse is down")

    def fill(store):
        with make(store) as scheduler:
            scheduler.add(DAILY, load)
            scheduler.add({"id": "report", "schedule": "0 9 * * MON"}, id)
            clock.advance("2 days")
            scheduler.pause("report")

    return fill


def ids(rows):
    return [row["id"] for row in rows]


def files():
    return {str(path): path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def test_the_manuals_transcripts(kalends, past):
    past("jobs.db")
    page = (ROOT / "docs/cli.md").read_text(encoding="utf-8").partition("## Operating a store")[2]
    transcripts = re.findall(r"^\$ kalends (.*)\n((?:(?!\$ |```).*\n)*)", page, re.MULTILINE)
    assert len(transcripts) > 3
    for command, shown in transcripts:
        assert kalends(command) == (0, shown, ""), command


def test_listing(kalends, ask, past, chosen):
    past(chosen)
    load, report = ask("jobs")["jobs"]
    assert (load["next"], load["last"]["outcome"], report["paused"]) == (
        "2026-01-07T02:00:00Z",
        "failed",
        True,
    )
    assert ids(ask("jobs --prefix rep")["jobs"]) == ["report"]
    failed, reported, loaded = ask("runs")["runs"]
    assert (failed["end"], failed["previous"]) == ("2026-01-06T02:00:04Z", "2026-01-05T02:00:00Z")
    assert ask("runs load")["runs"] == [failed, loaded]
    assert ask("runs --outcome failed")["runs"] == ask("runs --since 2026-01-06")["runs"] == [failed]
    assert ask("runs --limit 1 --before", failed["number"])["runs"] == [reported]
    assert [len(ask("runs --since", since)["runs"]) for since in ("1h", "36500 days")] == [0, 3]
    assert ask("runs report --outcome failed") == {"runs": []}
    verbose = kalends("runs -n 1 -v")[1]
    assert all(line in verbose for line in [failed["worker"], *failed["error"].splitlines()])
    assert "in load\n" in verbose


def test_changing(ask, past, chosen, make, calls):
    past(chosen)
    assert ask("resume report")["job"]["paused"] is False
    assert ask("remove report") == {"removed": "report"}
    assert len(ask("runs report --outcome succeeded")["runs"]) == 1
    assert ask("runs report --outcome timeout") == {"runs": []}
    triggered = ask("trigger load --time 2025-12-01 --payload", '{"rows": 3}')["run"]
    missing = ask("backfill load 2026-01-04 2026-01-07 --missing")["runs"]
    rerun = ask("rerun load@2026-01-05T02:00:00Z")["run"]
    assert ask("cancel", missing[0]) == {"cancelled": missing[0]}
    make(chosen, handlers={"load": calls}, clock=None).run_due()
    assert {run.id: (f"{run.time:%m-%d}", run.payload) for run in calls if "#" in run.id} == {
        triggered: ("12-01", {"rows": 3}),
        missing[1]: ("01-06", None),
        rerun: ("01-05", None),
    }
    assert ask("pause load")["job"]["paused"] is True


def test_a_running_scheduler_obeys(ask, kalends, chosen, make):
    stopped = threading.Event()

    def work(run):
        assert run.cancelled.wait(PATIENCE)
        stopped.set()

    with make(chosen, clock=None) as scheduler:
        scheduler.add({"id": "work"}, work)
        id = ask("trigger work")["run"]
        eventually(lambda: ids(ask("runs --outcome running")["runs"]) == [id])
        assert ids(ask("jobs")["jobs"][0]["running"]) == [id]
        assert re.fullmatch(rf"work +running .* {id}", kalends("jobs")[1].splitlines()[1])
        assert kalends("cancel", id) == (0, f"Cancelled {id}\n", "")
        assert stopped.wait(PATIENCE)
        assert ask("cancel", id) == "unknown_run"


def test_overdue(kalends, ask, past, chosen):
    past(chosen)
    code, out, _ = kalends("jobs --overdue 5m")
    assert (code, [line.split()[0] for line in out.splitlines()]) == (1, ["JOB", "load"])
    code, out, _ = kalends("jobs --overdue 5m --json")
    assert (code, ids(json.loads(out)["jobs"])) == (1, ["load"])
    assert kalends("jobs --overdue 36500d") == kalends("jobs --overdue 5m --prefix rep") == (0, "", "")
    ask("pause load")
    assert ask("jobs --overdue 5m") == {"jobs": []}


def test_mistakes_change_nothing(ask, past, chosen):
    past(chosen)
    before = ask("jobs"), ask("runs")
    mistakes = {
        **{f"{name} lode": "unknown_job" for name in ("runs", "pause", "resume", "trigger", "remove")},
        "backfill lode 2026-01-01 2026-01-02": "unknown_job",
        "rerun load#7": "unknown_run",
        "rerun load": "unknown_run",
        "cancel load#7": "unknown_run",
        "cancel load@2026-01-06T02:00:00Z": "unknown_run",
        "runs --outcome broken": "invalid",
        "runs --limit 0": "out_of_range",
        "runs --before -1": "out_of_range",
        "runs --since yesterday": "invalid",
        "runs --since 2026-13-01": "out_of_range",
        "jobs --overdue soon": "syntax",
        "trigger load --payload {": "syntax",
        "trigger load --payload NaN": "invalid",
        "trigger load --time noon": "syntax",
        "backfill load 2026-01-01 later": "syntax",
        "jobs --store ''": "invalid",
        "jobs --store redis://localhost": "invalid",
        "jobs --store jobs.db --schema billing": "invalid",
    }
    assert {line: ask(line) for line in mistakes} == mistakes
    assert (ask("jobs"), ask("runs")) == before


def test_a_named_calendar_is_not_needed(ask, chosen, make, calls):
    options = {"calendars": {"open": "weekdays"}, "handlers": {"load": calls}}
    job = {"id": "load", "schedule": {"cron": "0 2 * * *", "calendar": "open"}, "catchup": "all"}
    make(chosen, **options).add(job)
    [listed] = ask("jobs")["jobs"]
    assert (listed["error"], listed["document"]["schedule"]["calendar"]) == (None, "open")
    assert ask("backfill load 2026-01-01 2026-01-03") == "unknown_calendar"
    ask("cancel", ask("trigger load")["run"])
    rerun = ask("rerun load#1")["run"]
    assert [ask(f"{name} load")["job"]["paused"] for name in ("pause", "resume")] == [True, False]
    make(chosen, **options, clock=None).run_due()
    assert rerun in [run.id for run in calls]
    assert [run.time.day for run in calls if run.cause == "schedule"][:6] == [5, 6, 7, 8, 9, 12]


def test_columns_line_up_and_nothing_acts_on_the_terminal(kalends, ask, make):
    hostile = "\x1b[2J\x07\r\x7f\x9b\x85\u202e\u2066\u2028\u2029"

    def fail(run):
        raise ValueError(f"{hostile}\n{hostile}")

    scheduler = make("jobs.db", handlers={"fail": fail}, clock=None)
    for id in "plain", "日本語", "e\u0301te\u0301", "\u202eevil\u2028":
        scheduler.add({"id": id, "handler": "fail"})
        scheduler.trigger(id)
    scheduler.run_due()
    starts = [line[: line.index("idle")] for line in kalends("jobs")[1].splitlines()[1:]]
    assert starts == [
        "e\u0301te\u0301" + " " * 15,
        "plain" + " " * 13,
        "\\u202eevil\\u2028  ",
        "日本語" + " " * 12,
    ]
    assert hostile in ask("runs")["runs"][0]["error"]
    lines = ["jobs", "runs", "runs -v", "runs --json", "pause \u202eevil\u2028", "trigger \u202eevil\u2028"]
    lines += [f"{start} '{hostile}'" for start in ("pause", "cancel", "jobs", "jobs --store", "runs --since")]
    for line in lines:
        shown = "".join(kalends(line)[1:]).replace("\n", "")
        assert shown
        assert not {"Cc", "Cf", "Zl", "Zp"} & set(map(unicodedata.category, shown)), line


@pytest.mark.parametrize("what", ["absent", "folder", "empty", "text", "delete", "wal", "copied wal"])
def test_what_is_no_store_is_left_as_it_is(ask, what):
    path = "new/jobs.db" if what == "absent" else "jobs.db"
    if what == "folder":
        Path(path).mkdir()
    elif what in ("empty", "text"):
        Path(path).write_text("" if what == "empty" else "no database\n" * 100)
    elif what == "copied wal":
        with closing(sqlite3.connect("other.db")) as other:
            other.executescript("PRAGMA journal_mode = wal; CREATE TABLE orders (id)")
            for ending in "", "-wal":
                shutil.copy(f"other.db{ending}", f"{path}{ending}")
    elif what != "absent":
        run_sql(Path(path), f"PRAGMA journal_mode = {what}; CREATE TABLE orders (id)")
    before = files()
    assert {ask(command, "--store", path) for command in COMMANDS} == {"store_failed"}
    assert files() == before


def test_a_database_without_the_tables_is_left_as_it_is(ask, url):
    catalogue = "SELECT (SELECT count(*) FROM pg_class), (SELECT count(*) FROM pg_namespace)"
    before = query(url, catalogue)
    assert {ask(command, "--store", url) for command in COMMANDS[:-1]} == {"store_failed"}
    assert ask("jobs --schema absent --store", url) == "store_failed"
    assert query(url, catalogue) == before


def test_naming_a_schema(ask, make, url, monkeypatch):
    make(PostgresStore(url, schema="Billing jobs")).add(DAILY)
    assert ids(ask("jobs --schema 'Billing jobs' --store", url)["jobs"]) == ["load"]
    monkeypatch.setenv("KALENDS_SCHEMA", "Billing jobs")
    assert ids(ask("jobs --store", url)["jobs"]) == ["load"]


def test_no_password_is_shown(kalends, tmp_path):
    # Only the test's own empty folder is named as a server.
    place = f"/jobs?host={tmp_path}"
    stores = [f"postgresql://app:{password}@{place}" for password in ("s3cret", "a@s3cret", "s3cret/s3cret")]
    stores += [
        f"postgresql://app:s3cret%zz@{place}",
        f"postgresql://{place}&password=s3cret",
        f"jdbc:postgresql://app:s3cret@{place}",
        f"postgresql+psycopg://app:s3cret@{place}",
        f"host={tmp_path} password='a s3cret'",
    ]
    for store in stores:
        for line in "jobs --store", "jobs --json --store", "backup copy.db --store", "jobs", "--store":
            code, *shown = kalends(line, store)
            assert (code, "error" in "".join(shown), "s3cret" in "".join(shown)) == (2, True, False), shown


def test_backup_of_a_store_in_use(ask, make, calls, clock):
    with make("jobs.db") as scheduler:
        scheduler.add(DAILY, calls)
        clock.advance("2 days")
        Path("jobs.db").chmod(0o600)
        with closing(sqlite3.connect("jobs.db")) as writer:
            writer.execute("DELETE FROM kalends_runs")
            answer = ask("backup", "a copy?.db")
        copy = Path(answer["file"])
        assert (answer["bytes"], copy.stat().st_mode & 0o777) == (copy.stat().st_size, 0o600)
        saved = copy.read_bytes()
        assert ask("runs --store", copy) == ask("runs")
        assert (len(ask("runs")["runs"]), copy.read_bytes()) == (2, saved)
    assert sorted(name for name in files() if not name.startswith("jobs.db")) == ["a copy?.db"]
    assert query(copy, "PRAGMA integrity_check") == [("ok",)]


def test_backup_does_not_migrate(ask):
    run_sql(Path("jobs.db"), (ROOT / "tests/fixtures/store-full-v1.sql").read_text(encoding="utf-8"))
    before = files()
    ask("backup copy.db")
    assert files()["jobs.db"] == before["jobs.db"]
    assert query(Path("copy.db"), "SELECT version FROM kalends_version") == [(1,)]


def test_backup_overwrites_nothing_and_leaves_no_part(ask, past):
    past("jobs.db")
    Path("taken").write_text("mine")
    Path("old.db-wal").write_text("a log")
    Path("link").symlink_to("absent")
    before = files()
    for name in "jobs.db", "./jobs.db-wal", "jobs.db-shm", "taken", "old.db", "link", ".", "":
        assert ask("backup", name) == "invalid", name
    assert ask("backup absent/copy.db") == "store_failed"
    assert files() == before
    os.truncate("jobs.db", len(before["jobs.db"]) // 2)
    assert (ask("backup copy.db"), files().keys()) == ("store_failed", before.keys())


@pytest.mark.parametrize("has_links", [True, False])
def test_backup_yields_to_a_file_that_appears_meanwhile(ask, past, monkeypatch, has_links):
    link = Path.hardlink_to

    def late(target, draft):
        if target.name == "raced.db":
            target.write_text("mine")
        if not has_links:
            raise PermissionError
        link(target, draft)

    past("jobs.db")
    monkeypatch.setattr(Path, "hardlink_to", late)
    assert (ask("backup raced.db"), Path("raced.db").read_text()) == ("store_failed", "mine")
    assert ask("runs --store", ask("backup copy.db")["file"]) == ask("runs")
    assert not list(Path().glob(".*"))


def test_backup_of_postgresql_points_to_pg_dump(kalends, url):
    code, _, err = kalends("backup copy.db --store", url)
    assert (code, "[unsupported]" in err, "pg_dump" in err, files()) == (2, True, True, {})
