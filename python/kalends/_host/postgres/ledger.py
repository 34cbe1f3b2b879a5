"""The ledger of a store that workers share. The engine holds a job only while its row is locked."""

import json
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from typing import Any
from uuid import uuid4

from kalends._engine import Notice, Record
from kalends._errors import KalendsError
from kalends._host.clock import EPOCH, Clock
from kalends._host.ledger import Cutoff, End, Event, Handler, Ledger, Step, T, Ticket
from kalends._host.postgres.database import Database
from kalends._host.postgres.heartbeat import Heartbeat
from kalends._host.postgres.tables import Lease, Tables
from kalends._host.stores import PostgresStore
from kalends._native import Engine, Run, Status

# How long to leave due jobs that another worker has locked.
_CONTENDED = timedelta(milliseconds=20)
# The seconds for which a job that this worker cannot read is left to the others.
_UNREADABLE = 60


class SharedLedger(Ledger):
    """A call that raises has changed nothing, unless the connection was lost during its commit."""

    def __init__(self, engine: Engine, clock: Clock, store: PostgresStore) -> None:
        super().__init__(engine, clock)
        self.poll = min(store.poll, Ledger.poll)
        self._store = store
        self._database = Database(store)
        self._worker = uuid4()
        self._heartbeat: Heartbeat | None = None
        self._unoffered: set[str] = set()
        self._held: set[Ticket] = set()
        self._unreadable: dict[str, float] = {}

    def handle(self, name: str, handler: Handler) -> None:
        with self._lock:
            super().handle(name, handler)
            self._unoffered.add(name)

    def add(self, job: Mapping[str, Any], handler: Handler | None) -> Status:
        checked = self._rehearse(lambda engine, now: engine.add(job, now))
        return self._change(
            lambda tables: tables.lock_or_create(checked.id),
            lambda engine, now: self._define(checked.document, handler, now),
        )

    def emit(self, event: Event) -> list[str]:
        self._rehearse(lambda engine, now: engine.emit(event, now))
        fields = json.loads(event.encode()) if isinstance(event, str) else event
        return self._change(
            lambda tables: tables.lock_listeners(fields["type"]), lambda engine, now: engine.emit(event, now)
        )

    def change(self, jobs: list[str] | None, operation: Callable[[Engine, datetime], T]) -> T:
        return self._change(lambda tables: tables.lock(self._possible(jobs)), operation)

    def read(self, jobs: list[str] | None, query: Callable[[Engine], T]) -> T:
        with self._transaction() as tables:
            self._engine.load(tables.records(self._possible(jobs)))
            return query(self._engine)

    def open(self, now: datetime) -> None:
        with self._lock:
            # A new identity for each process and each start: it must not inherit the runs of an earlier one.
            self._worker = self._worker if self._heartbeat else uuid4()
            with self._transaction() as tables:
                tables.expire_workers()
                self._enrol(tables)
            self._heartbeat = self._heartbeat or Heartbeat(self._store, self._worker)

    def step(self, ends: list[End], cutoff: Cutoff | None, free: int) -> Step:
        engine = self._engine
        with self._lock:
            with self._transaction() as tables:
                self._enrol(tables)
                jobs = tables.lock([end.run.job for end in ends]) if ends else []
                now = self.now(cutoff)
                jobs += tables.claim_troubled(self._worker, len(self._held), now)
                due = tables.claim_due(self._worker, cutoff.time if cutoff else now, free, self._passed())
                loaded = self._load_each(tables, {*jobs, *due}, now)
                leased = self._end_attempts(tables, ends, loaded, now)
                limit = self._tick_limit(cutoff, free)
                runs = engine.tick(now, limit)
                leased -= self._drop_aborted(tables)
                tables.take_leases(self._worker, [(run, self._reserved(run)) for run in runs])
                has_changed = self._save(tables)

                # Only the tables know whether some other worker has a handler.
                notices = [notice for notice in engine.notices() if notice.kind != "unhandled"]
                if len(due) < free:
                    notices += [_unhandled(job, handler, now) for job, handler in tables.claim_unhandled(now)]
                has_room = len(runs) < (free if due else limit)
                wake = tables.next_wake(self._worker, now, overdue=has_room, passed=self._passed())
                wake = min(filter(None, [wake, engine.next_deadline()]), default=None)
            if not loaded.issuperset(due):
                wake = now
            elif wake and wake <= now and not has_changed:
                wake = now + _CONTENDED
            self._unoffered.clear()
            self._notices += notices
            self._held -= {(end.run.id, end.run.attempt) for end in ends}
            gone = self._held - leased
            self._held = self._held - gone | {(run.id, run.attempt) for run in runs}
            return Step(now, runs, list(gone), wake)

    def close(self) -> None:
        with self._lock:
            if self._heartbeat:
                self._heartbeat.stop()
                # Failing that, the lease runs out.
                with suppress(KalendsError), self._transaction() as tables:
                    tables.withdraw(self._worker)
            self._heartbeat, self._held = None, set()
            self._database.close()

    @contextmanager
    def _scratch(self) -> Iterator[None]:
        """Lends the engine, and empties it afterwards."""
        with self._lock:
            try:
                yield
            finally:
                self._engine.unload()
                self._engine.notices()
                self._engine.aborts()

    @contextmanager
    def _transaction(self) -> Iterator[Tables]:
        with self._scratch(), self._database.transaction() as tables:
            yield tables

    def _rehearse(self, operation: Callable[[Engine, datetime], T]) -> T:
        """Checks an operation's input, on no jobs, before anything is locked."""
        with self._scratch():
            return operation(self._engine, self._clock.now())

    def _possible(self, jobs: list[str] | None) -> list[str] | None:
        """Leaves out ids that no job can have, which PostgreSQL would refuse."""
        for job in jobs or ():
            self._engine.get(job)
        return jobs and [job for job in jobs if "\0" not in job]

    def _change(self, lock: Callable[[Tables], list[str]], operation: Callable[[Engine, datetime], T]) -> T:
        with self._lock:
            with self._transaction() as tables:
                self._engine.load(tables.records(lock(tables)))
                result = operation(self._engine, self._clock.now())
                self._drop_aborted(tables)
                self._save(tables)
                notices = self._engine.notices()
            self._notices += notices
            return result

    def _enrol(self, tables: Tables) -> None:
        """Lists this worker and its handlers, anew if its lease ran out."""
        is_new = tables.enrol(self._worker, self._store.lease)
        tables.offer(self._worker, self.handlers if is_new else self._unoffered)

    def _passed(self) -> list[str]:
        """The jobs that are being left to other workers."""
        return [job for job, retry in self._unreadable.items() if retry > time.monotonic()]

    def _load_each(self, tables: Tables, jobs: set[str], now: datetime) -> set[str]:
        """Loads the jobs that it can, and returns those. One that it cannot must not hold up the rest."""
        by_job: dict[str, list[Record]] = {job: [] for job in jobs.difference(self._passed())}
        for record in tables.records(list(by_job)) if by_job else ():
            by_job[record.job].append(record)
        for job, records in by_job.items():
            try:
                # With no records the engine would load nothing, and the job would stay due.
                self._engine.load(records or [Record(job, "job", "")])
                self._unreadable.pop(job, None)
            except KalendsError as error:
                self._unreadable[job] = time.monotonic() + _UNREADABLE
                message = f"{job}: this worker cannot read it: {error}"
                self._notices.append(Notice("error", job, message, now, error=str(error), exception=error))
        return jobs.difference(self._unreadable)

    def _end_attempts(self, tables: Tables, ends: list[End], loaded: set[str], now: datetime) -> set[Ticket]:
        """Ends those that finished or were lost. Returns those that still have a lease."""
        for end in ends:
            end.apply(self._engine)
        ended = {(end.run.id, end.run.attempt) for end in ends if end.run.job in loaded}
        leases = [lease for lease in tables.leases(self._worker, list(loaded)) if lease.ticket not in ended]
        ended |= self._take_back([lease for lease in leases if lease.job in loaded], now)
        tables.drop_leases(ended)
        return {lease.ticket for lease in leases} - ended

    def _take_back(self, leases: list[Lease], now: datetime) -> set[Ticket]:
        """Has the runs that nobody is running delivered again.

        Those are a dead worker's, and any of ours whose commit was saved although it seemed to fail.
        """
        lost = [
            lease
            for lease in leases
            if not lease.is_alive or (lease.worker == self._worker and lease.ticket not in self._held)
        ]
        # Recovery takes all of a job's runs, so it cannot serve a job that a live worker is also running.
        shared = {lease.job for lease in set(leases).difference(lost)}
        self._engine.recover(now, [lease.job for lease in lost if lease.job not in shared])
        for lease in lost:
            if lease.job in shared:
                self._engine.release({"id": lease.ticket[0], "attempt": lease.ticket[1]}, now)
        return {lease.ticket for lease in lost}

    def _reserved(self, run: Run) -> datetime | None:
        """From when a tick would judge this run, which only a worker that knows it to be alive may do."""
        status = self._engine.get(run.job)
        return run.deadline if status and status.document.get("overlap") == "allow" else EPOCH

    def _drop_aborted(self, tables: Tables) -> set[Ticket]:
        """Whichever worker has such a run cancels it when it finds the lease gone."""
        aborted = {(abort.id, abort.attempt) for abort in self._engine.aborts()}
        tables.drop_leases(aborted)
        return aborted

    def _save(self, tables: Tables) -> bool:
        records = self._engine.changes()
        tables.write(records)
        tables.route([(each, self._engine.routing(each.job)) for each in records if each.key == "job"])
        return bool(records)


def _unhandled(job: str, handler: str, now: datetime) -> Notice:
    error = f"no worker has a handler named {json.dumps(handler, ensure_ascii=False)}"
    return Notice("unhandled", job, f"{job}: waiting for a handler: {error}", now, error=error)
