"""What history costs on SQLite and PostgreSQL: per run, per page, in pruning and in space. And `sync`."""

import secrets
import sqlite3
import tempfile
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from functools import partial
from statistics import median
from time import perf_counter, sleep
from typing import Any

import psycopg

from kalends import PostgresStore, Run, Scheduler
from kalends.testing import ManualClock
from stores import Store, handler, postgres

START = datetime(2027, 1, 1, tzinfo=timezone.utc)
MINUTE = timedelta(minutes=1)
JOBS = 10
SIZES = 10_000, 1_000_000
SYNCED = 100_000
ROUNDS = 5
FOR_EVER = {"keep": "100 years", "count": 2**31 - 1}
# Doubles the table. The copies are as old as the originals, so `since` finds them in the same place.
COPY = """INSERT INTO kalends_runs (job, id, attempt, time, outcome, value)
    SELECT job, id || '/' || number, attempt, (SELECT max(time) FROM kalends_runs), outcome, value
    FROM kalends_runs ORDER BY number LIMIT {}"""


@dataclass
class Database:
    store: Store
    sql: Callable[[str], Any]
    size: str


def minutely(count: int) -> list[dict[str, Any]]:
    return [{"id": f"job-{number}", "schedule": "* * * * *", "handler": "work"} for number in range(count)]


def opened(store: Store, jobs: int, work: Callable[[Run], None] = handler, **options: Any) -> Scheduler:
    scheduler = Scheduler(store, handlers={"work": work}, clock=ManualClock(START), **options)
    scheduler.sync(minutely(jobs))
    return scheduler


def cost_per_run(new: Callable[[], Database], jobs: int, minutes: int, warm: int) -> None:
    """On and off take turns, so that the disk's moods fall on both."""
    schedulers = [opened(new().store, jobs, history=history) for history in (True, False)]
    costs: list[list[float]] = [[], []]
    for scheduler in schedulers:
        scheduler.run_due(START + warm * MINUTE)
    for turn in range(1, ROUNDS + 1):
        for scheduler, times in zip(schedulers, costs, strict=True):
            started = perf_counter()
            runs = scheduler.run_due(START + (warm + turn * minutes) * MINUTE)
            times.append((perf_counter() - started) / len(runs))
    for scheduler in schedulers:
        scheduler.stop()
    on, off = (median(times) * 1e6 for times in costs)
    print(f"  {jobs:>5,} jobs, {warm:,} records each: {on:,.0f} us a run, {off:,.0f} off, {on / off:.2f}x")


def grow(database: Database, size: int) -> None:
    while (missing := size - database.sql("SELECT count(*) FROM kalends_runs")) > 0:
        database.sql(COPY.format(missing))


def sometimes_fails(run: Run) -> None:
    if run.job == "job-0" and run.time.minute == 0:
        raise ValueError("on the hour")


def pages(database: Database) -> None:
    scheduler = opened(database.store, JOBS, sometimes_fails, history=FOR_EVER, on_notice=lambda _: None)
    scheduler.run_due(START + 1000 * MINUTE)
    filters: list[dict[str, Any]] = [
        {},
        {"job": "job-3"},
        {"job": "absent"},
        {"outcome": "succeeded"},
        {"outcome": "timeout"},
        {"job": "job-0", "outcome": "succeeded"},
        {"job": "job-3", "outcome": "failed"},
        {"since": START},
        {"since": START + 2000 * MINUTE},
        {"job": "job-3", "since": START + 2000 * MINUTE},
        {"job": "job-3", "before": 5000},
        {"outcome": "succeeded", "before": 5000},
    ]
    costs = []
    for size in SIZES:
        grow(database, size)
        costs.append([median(timed(partial(scheduler.runs, **each)) for _ in range(31)) for each in filters])
    scheduler.stop()
    for each, small, large in zip(filters, *costs, strict=True):
        name = ", ".join(f"{key}={value}" if key != "since" else key for key, value in each.items()) or "all"
        print(f"  runs: {name:<32} {small * 1e3:5.2f} ms, {large * 1e3:5.2f} ms, {large / small:.2f}x")


def lateness(database: Database, history: object) -> None:
    """Of a job that is due ten times a second, on the real clock."""
    late: list[float] = []

    def note(run: Run) -> None:
        late.append((datetime.now(timezone.utc) - run.time).total_seconds())

    scheduler = Scheduler(database.store, handlers={"note": note}, history=history, on_notice=lambda _: None)
    scheduler.sync([])
    scheduler.start()
    scheduler.add({"id": "note", "schedule": {"every": "100ms"}, "overlap": "queue"})
    before = database.sql("SELECT count(*) FROM kalends_runs")
    sleep(5)
    scheduler.remove("note")
    scheduler.stop()
    pruned = before + len(late) - database.sql("SELECT count(*) FROM kalends_runs")
    print(
        f"  late by {median(late) * 1e3:.1f} ms, at most {max(late) * 1e3:.1f}, while {pruned:,} were pruned"
    )


def growth(database: Database) -> None:
    scheduler, sizes = opened(database.store, JOBS, history={"count": 200}), []
    for turn in range(1, 7):
        scheduler.run_due(START + turn * 250 * MINUTE)
        # In the time that this stands for, PostgreSQL would have done it unasked.
        if isinstance(database.store, PostgresStore):
            database.sql("VACUUM kalends_runs")
        sizes.append(f"{database.sql(database.size) >> 10:,}")
    scheduler.stop()
    print(f"  KB after each 2,500 runs, keeping 2,000: {', '.join(sizes)}")


def deployment(new: Callable[[], Database]) -> None:
    jobs, together, singly = minutely(SYNCED), Scheduler(new().store), Scheduler(new().store)
    first, again = (timed(partial(together.sync, jobs)) for _ in range(2))
    each = sum(timed(partial(singly.add, job)) for job in jobs[:5000]) / 5000 * SYNCED
    together.stop()
    singly.stop()
    print(
        f"  sync of {SYNCED:,}: {first:.1f} s, {again:.1f} s unchanged; add {each:.0f} s, {each / first:.1f}x"
    )


def timed(action: Callable[[], object]) -> float:
    started = perf_counter()
    action()
    return perf_counter() - started


def report(name: str, new: Callable[[], Database]) -> None:
    print(name)
    cost_per_run(new, jobs=2000, minutes=1, warm=0)
    cost_per_run(new, jobs=JOBS, minutes=100, warm=1000)
    cost_per_run(new, jobs=1, minutes=200, warm=1000)
    pages(database := new())
    lateness(database, FOR_EVER)
    database.sql("UPDATE kalends_runs SET time = 0")
    lateness(database, True)
    growth(new())
    deployment(new)


def new_sqlite(folder: str) -> Database:
    path = f"{folder}/{secrets.token_hex(4)}.db"

    def sql(text: str) -> Any:
        with closing(sqlite3.connect(path)) as connection, connection:
            return (connection.execute(text).fetchone() or [None])[0]

    return Database(path, sql, "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")


def new_postgres(url: str) -> Database:
    schema = f"bench_{secrets.token_hex(4)}"

    def sql(text: str) -> Any:
        with psycopg.connect(url, autocommit=True, options=f"-c search_path={schema}") as connection:
            cursor = connection.execute(text)
            return next(cursor)[0] if cursor.description else None

    return Database(PostgresStore(url, schema=schema), sql, "SELECT pg_total_relation_size('kalends_runs')")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, postgres() as url:
        report("SQLite", partial(new_sqlite, folder))
        report("PostgreSQL", partial(new_postgres, url))


if __name__ == "__main__":
    main()
