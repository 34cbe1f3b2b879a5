"""The tables, and every statement on them."""

import json
import math
from collections.abc import Iterable, Sequence
from datetime import datetime, timezone
from typing import Any, NamedTuple
from uuid import UUID

import psycopg

from kalends._engine import Record, Routing
from kalends._host.ledger import Ticket
from kalends._host.stores import LAYOUT_VERSION, check_layout
from kalends._native import Run

# Stands among a job's event types for "any".
_ANY_TYPE = ""
_CREATION_LOCK = int.from_bytes(b"kalends", "big")

_CREATE = f"""
CREATE TABLE kalends_version (version integer NOT NULL);
INSERT INTO kalends_version VALUES ({LAYOUT_VERSION});

-- The engine's records, verbatim.
CREATE TABLE kalends_records (job text, key text, value text NOT NULL, PRIMARY KEY (job, key));

-- The row to lock before changing a job, and what the job is found by. Any worker may take one with no
-- handler. `reported` says that its `unhandled` notice has been given.
CREATE TABLE kalends_jobs (
    job text PRIMARY KEY, wake timestamptz, handler text, types text[],
    reported boolean NOT NULL DEFAULT false
);
CREATE INDEX kalends_jobs_wake ON kalends_jobs (wake, job) WHERE wake IS NOT NULL;
CREATE INDEX kalends_jobs_types ON kalends_jobs USING gin (types) WHERE types IS NOT NULL;

CREATE TABLE kalends_workers (worker uuid PRIMARY KEY, seen timestamptz NOT NULL, lease interval NOT NULL);
CREATE TABLE kalends_handlers (
    worker uuid REFERENCES kalends_workers ON DELETE CASCADE, handler text, PRIMARY KEY (worker, handler)
);

-- The runs in progress. From `reserved` on, other workers leave the job alone while this one has its lease.
CREATE TABLE kalends_attempts (
    run text, attempt bigint, job text NOT NULL, worker uuid NOT NULL, reserved timestamptz,
    PRIMARY KEY (run, attempt)
);
CREATE INDEX kalends_attempts_job ON kalends_attempts (job);
"""

# Scalar subqueries are checked row by row, which keeps the planner on the index of wake times.
_MAY_TICK = """
COALESCE((SELECT bool_or(worker = %(worker)s) FROM kalends_attempts a
          WHERE a.job = j.job AND reserved <= GREATEST(%(now)s, j.wake)),
         j.handler IS NULL OR (SELECT true FROM kalends_handlers h
                               WHERE worker = %(worker)s AND h.handler = j.handler))
"""
_HAS_LEASE = "EXISTS (SELECT FROM kalends_workers w WHERE w.worker = a.worker)"


class Lease(NamedTuple):
    """A run in progress, and who has it."""

    job: str
    ticket: Ticket
    worker: UUID
    is_alive: bool


class Tables:
    """The statements of one transaction."""

    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        self._execute = connection.execute

    def prepare(self) -> None:
        """Creates the tables, or checks their version."""
        self._execute("SELECT pg_advisory_xact_lock(%s)", [_CREATION_LOCK])
        found = "SELECT FROM pg_tables WHERE tablename = 'kalends_version' AND schemaname = current_schema"
        if not self._execute(found).rowcount:
            self._execute(_CREATE)
        check_layout(self._column("SELECT version FROM kalends_version", [])[0])

    # Locks that wait are taken in one statement, in order of id, and before any other, so none can deadlock.

    def lock(self, jobs: list[str] | None) -> list[str]:
        if jobs is None:
            return self._column("SELECT job FROM kalends_jobs ORDER BY job FOR UPDATE", [])
        return self._column(
            "SELECT job FROM kalends_jobs WHERE job = ANY(%s) ORDER BY job FOR UPDATE", [jobs]
        )

    def lock_or_create(self, job: str) -> list[str]:
        query = "INSERT INTO kalends_jobs VALUES (%s) ON CONFLICT (job) DO UPDATE SET wake = NULL WHERE false"
        self._execute(query, [job])
        return [job]

    def lock_listeners(self, event_type: str) -> list[str]:
        query = "SELECT job FROM kalends_jobs WHERE types && %s::text[] ORDER BY job FOR UPDATE"
        return self._column(query, [[_storable(event_type), _ANY_TYPE]])

    def claim_troubled(self, worker: UUID, held: int, now: datetime) -> list[str]:
        """Locks the jobs with a run that may be lost, and those with a run here that need a tick."""
        query = f"""
            SELECT job FROM kalends_jobs WHERE job = ANY(ARRAY(
                SELECT job FROM kalends_attempts a
                WHERE NOT {_HAS_LEASE} OR worker = %(worker)s AND (
                    (SELECT wake <= %(now)s FROM kalends_jobs j WHERE j.job = a.job)
                    OR (SELECT count(*) > %(held)s FROM kalends_attempts WHERE worker = %(worker)s))))
            FOR UPDATE SKIP LOCKED"""
        return self._column(query, {"worker": worker, "held": held, "now": now})

    def claim_due(self, worker: UUID, now: datetime, limit: int, passed: list[str]) -> list[str]:
        query = f"""
            SELECT job FROM kalends_jobs j WHERE wake <= %(now)s AND job <> ALL(%(passed)s) AND {_MAY_TICK}
            ORDER BY wake, job LIMIT %(limit)s FOR UPDATE SKIP LOCKED"""
        return self._column(query, {"worker": worker, "now": now, "limit": limit, "passed": passed})

    def claim_unhandled(self, now: datetime) -> list[tuple[str, str]]:
        """The due jobs, not yet reported, whose handler no worker has; each with that handler's name."""
        query = """
            UPDATE kalends_jobs SET reported = true WHERE job = ANY(ARRAY(
                SELECT job FROM kalends_jobs j WHERE wake <= %s AND NOT reported AND handler IS NOT NULL AND (
                    SELECT true FROM kalends_handlers h
                    WHERE worker = ANY(ARRAY(SELECT worker FROM kalends_workers)) AND h.handler = j.handler
                    LIMIT 1) IS NULL
                LIMIT 1000 FOR UPDATE SKIP LOCKED))
            RETURNING job, handler"""
        return self._execute(query, [now]).fetchall()

    def next_wake(self, worker: UUID, now: datetime, *, overdue: bool, passed: list[str]) -> datetime | None:
        """When a job next needs this worker. Those already due count only if `overdue`."""
        query = f"""
            SELECT wake AT TIME ZONE 'UTC' FROM kalends_jobs j
            WHERE {"wake IS NOT NULL" if overdue else "wake > %(now)s"}
                AND job <> ALL(%(passed)s) AND {_MAY_TICK}
            ORDER BY wake LIMIT 1"""
        found: list[datetime] = self._column(query, {"worker": worker, "now": now, "passed": passed})
        return found[0].replace(tzinfo=timezone.utc) if found else None

    def records(self, jobs: list[str] | None) -> list[Record]:
        query = "SELECT job, key, value FROM kalends_records"
        rows = self._execute(query) if jobs is None else self._execute(f"{query} WHERE job = ANY(%s)", [jobs])
        return [Record(*row) for row in rows]

    def write(self, records: Sequence[Record]) -> None:
        self._for_rows(
            """INSERT INTO kalends_records SELECT * FROM unnest(%b::text[], %b::text[], %b::text[])
               ON CONFLICT (job, key) DO UPDATE SET value = excluded.value""",
            (record[:3] for record in records if record.value is not None),
        )
        self._for_rows(
            "DELETE FROM kalends_records WHERE (job, key) IN (SELECT * FROM unnest(%s::text[], %s::text[]))",
            (record[:2] for record in records if record.value is None),
        )

    def route(self, jobs: list[tuple[Record, Routing | None]]) -> None:
        """Indexes each job by its main record and its routing. One with no routing is gone."""
        self._for_rows(
            "DELETE FROM kalends_jobs WHERE job = ANY(%s)",
            ([record.job] for record, routing in jobs if routing is None),
        )
        # An upsert always goes by the key, where a join would be planned from stale statistics.
        self._for_rows(
            """INSERT INTO kalends_jobs AS j
               SELECT job, wake, handler, NULLIF(ARRAY(SELECT json_array_elements_text(types::json)), '{}')
               FROM unnest(%b::text[], %s::timestamptz[], %s::text[], %b::text[])
                   AS given (job, wake, handler, types)
               ON CONFLICT (job) DO UPDATE SET wake = excluded.wake, handler = excluded.handler,
                   types = excluded.types,
                   reported = j.reported AND j.handler IS NOT DISTINCT FROM excluded.handler""",
            (_route(record, routing) for record, routing in jobs if routing),
        )

    def leases(self, worker: UUID, jobs: list[str]) -> list[Lease]:
        """The runs in progress of this worker and of these jobs."""
        query = f"""
            SELECT job, run, attempt, worker, {_HAS_LEASE} FROM kalends_attempts a
            WHERE worker = %s OR job = ANY(%s)"""
        rows = self._execute(query, [worker, jobs])
        return [Lease(job, (run, attempt), holder, is_alive) for job, run, attempt, holder, is_alive in rows]

    def take_leases(self, worker: UUID, runs: Iterable[tuple[Run, datetime | None]]) -> None:
        """Each run comes with the time from which it reserves its job."""
        self._for_rows(
            """INSERT INTO kalends_attempts
               SELECT * FROM unnest(%s::text[], %s::bigint[], %s::text[], %s::uuid[], %s::timestamptz[])""",
            ((run.id, run.attempt, run.job, worker, reserved) for run, reserved in runs),
        )

    def drop_leases(self, tickets: Iterable[Ticket]) -> None:
        self._for_rows(
            """DELETE FROM kalends_attempts
               WHERE (run, attempt) IN (SELECT * FROM unnest(%s::text[], %s::bigint[]))""",
            tickets,
        )

    def enrol(self, worker: UUID, lease: float) -> bool:
        """Lists a worker. False if it was listed already."""
        query = """
            INSERT INTO kalends_workers VALUES (%s, clock_timestamp(), make_interval(secs => %s))
            ON CONFLICT DO NOTHING"""
        return bool(self._execute(query, [worker, lease]).rowcount)

    def offer(self, worker: UUID, handlers: Iterable[str]) -> None:
        self._for_rows(
            """INSERT INTO kalends_handlers SELECT * FROM unnest(%s::uuid[], %s::text[])
               ON CONFLICT DO NOTHING""",
            ((worker, _storable(name)) for name in handlers),
        )

    def renew(self, worker: UUID) -> None:
        self._execute("UPDATE kalends_workers SET seen = clock_timestamp() WHERE worker = %s", [worker])

    def expire_workers(self, reachable_for: float = math.inf) -> None:
        """Forgets silent workers. Time when the database was down or out of reach does not count."""
        query = """
            DELETE FROM kalends_workers WHERE worker IN (
                SELECT worker FROM kalends_workers
                WHERE GREATEST(seen, pg_postmaster_start_time()) + lease < now()
                    AND extract(epoch FROM lease)::float8 < %s
                FOR UPDATE SKIP LOCKED)"""
        self._execute(query, [reachable_for])

    def withdraw(self, worker: UUID) -> None:
        self._execute("DELETE FROM kalends_workers WHERE worker = %s", [worker])

    def _column(self, query: str, values: Sequence[object] | dict[str, object]) -> list[Any]:
        return [value for (value,) in self._execute(query, values)]

    def _for_rows(self, query: str, rows: Iterable[Sequence[object]]) -> None:
        """Runs a statement whose parameters are the columns of the rows, if there are any."""
        if columns := [list(column) for column in zip(*rows, strict=True)]:
            self._execute(query, columns)


def _route(record: Record, routing: Routing) -> tuple[str, datetime | None, str | None, str]:
    types = [_ANY_TYPE] if routing.types is None else [_storable(name) for name in routing.types]
    handler = None if routing.expires else routing.handler
    return record.job, record.wake or routing.expires, handler, json.dumps(types)


def _storable(name: str) -> str:
    """PostgreSQL's text cannot hold NUL. These names only narrow a search, which the engine then decides."""
    return name.replace("\0", "\ufffd")
