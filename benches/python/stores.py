"""A scheduler on SQLite and PostgreSQL: how fast it drains, its memory, and its cost as the store grows.

It starts a PostgreSQL server as the tests do, unless `KALENDS_POSTGRES` is the URL of one.
"""

import os
import secrets
import sqlite3
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing, contextmanager
from datetime import datetime, timedelta, timezone
from functools import partial
from itertools import pairwise
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from time import perf_counter, sleep
from typing import Any

import psutil
import psycopg

from kalends import PostgresStore, Scheduler

DUE = 50_000
SIZES = 1_000, 100_000
SLOTS = 10, 100
CALLS = 200
DAY = timedelta(days=1)

Store = str | PostgresStore


def handler(run: object) -> None:
    """It does nothing, so that all the time is the scheduler's."""


def fill(store: Store, count: int, job: Callable[[int], dict[str, Any]]) -> None:
    # Calls that arrive together share a transaction.
    scheduler = Scheduler(store)
    with ThreadPoolExecutor(100) as threads:
        list(threads.map(lambda number: scheduler.add({"id": f"job-{number}", **job(number)}), range(count)))
    scheduler.stop()


def drains(store: Store) -> Iterator[float]:
    """Runs a second for each count of slots, when every job is due at one instant."""
    fill(store, DUE, lambda _: {"schedule": "0 0 * * *", "handler": "work"})
    midnight = datetime.now(timezone.utc).replace(hour=0, minute=0, second=0, microsecond=0)
    for days, slots in enumerate(SLOTS, 1):
        scheduler = Scheduler(store, concurrency=slots, handlers={"work": handler})
        started = perf_counter()
        assert len(scheduler.run_due(midnight + days * DAY)) == DUE
        yield DUE / (perf_counter() - started)
        scheduler.stop()


def bare_postgres(url: str, slots: int) -> float:
    """The least that a queue can do: claim rows in one transaction, and finish them in the next."""
    claim = """UPDATE bare SET wake = NULL WHERE id = ANY (ARRAY(
        SELECT id FROM bare WHERE wake <= 0 ORDER BY wake LIMIT %s FOR UPDATE SKIP LOCKED)) RETURNING id"""
    with psycopg.connect(url, autocommit=True) as database:
        database.execute("CREATE TABLE bare (id int PRIMARY KEY, wake bigint); CREATE INDEX ON bare (wake)")
        database.execute("INSERT INTO bare SELECT generate_series(1, %s), 0", [DUE])
        database.execute("ANALYZE bare")
        started = perf_counter()
        while ids := [row[0] for row in database.execute(claim, [slots])]:
            database.execute("UPDATE bare SET wake = 1 WHERE id = ANY (%s)", [ids])
        elapsed = perf_counter() - started
        database.execute("DROP TABLE bare")
    return DUE / elapsed


def bare_sqlite(path: str, slots: int) -> float:
    claim = (
        "UPDATE bare SET wake = NULL WHERE id IN (SELECT id FROM bare WHERE wake <= 0 LIMIT ?) RETURNING id"
    )
    with closing(sqlite3.connect(path)) as database:
        database.executescript("""PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
            CREATE TABLE bare (id INTEGER PRIMARY KEY, wake INTEGER); CREATE INDEX wakes ON bare (wake)""")
        database.executemany("INSERT INTO bare VALUES (?, 0)", zip(range(DUE)))
        database.commit()
        started = perf_counter()
        while ids := database.execute(claim, [slots]).fetchall():
            database.commit()
            database.executemany("UPDATE bare SET wake = 1 WHERE id = ?", ids)
            database.commit()
        return DUE / (perf_counter() - started)


def costs(store: Store) -> tuple[float, float, int]:
    """The seconds of an `emit`, and of a claim and finish, and the memory of the process afterwards."""
    scheduler, emits = Scheduler(store, handlers={"work": handler}), []
    for number in range(CALLS):
        event = {
            "specversion": "1.0",
            "id": str(number),
            "source": "/",
            "type": "order",
            "subject": str(number),
        }
        started = perf_counter()
        scheduler.emit(event)
        emits.append(perf_counter() - started)
    scheduler.stop()
    times: list[float] = []
    with Scheduler(store, concurrency=1, handlers={"work": lambda _: times.append(perf_counter())}):
        while len(times) < CALLS:
            sleep(0.1)
        memory = psutil.Process().memory_info().rss
    runs = [later - earlier for earlier, later in pairwise(times)]
    return median(emits), median(runs), memory


def listener(number: int) -> dict[str, Any]:
    on = {"one": {"with": {"type": "order", "subject": str(number)}}}
    return {"schedule": "0 0 29 2 *", "on": on, "handler": "work"}


def report(name: str, new_store: Callable[[], Store], bare: Callable[[int], float]) -> None:
    print(f"{name}, {DUE:,} jobs due at once")
    for slots, rate in zip(SLOTS, drains(new_store()), strict=True):
        peer = bare(slots)
        print(
            f"  {slots:>3} slots  {rate:7,.0f} runs/s; a bare loop {peer:7,.0f}, {peer / rate:.1f}x",
            flush=True,
        )
    for size in SIZES:
        fill(store := new_store(), size, listener)
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            emit, run, memory = process.submit(costs, store).result()
        times = f"emit {emit * 1e3:.2f} ms, claim and finish {run * 1e3:.2f} ms"
        print(f"  {size:>7,} jobs  {times}, {memory >> 20} MB")


@contextmanager
def postgres() -> Iterator[str]:
    if url := os.environ.get("KALENDS_POSTGRES"):
        yield url
        return
    sys.path.append(str(Path(__file__).parents[2] / "tests/python/hosts"))
    from postgres_server import Server

    with Server() as server:
        yield server.new_database()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, postgres() as url:

        def new_file() -> str:
            return f"{folder}/{secrets.token_hex(4)}.db"

        report(
            "PostgreSQL",
            lambda: PostgresStore(url, schema=f"bench_{secrets.token_hex(4)}"),
            partial(bare_postgres, url),
        )
        report("SQLite", new_file, lambda slots: bare_sqlite(new_file(), slots))


if __name__ == "__main__":
    main()
