"""The ledger of a store that one scheduler owns. Every job stays in the engine."""

from collections.abc import Callable, Iterable
from datetime import datetime

from kalends._engine import Record
from kalends._host.clock import Clock
from kalends._host.ledger import Cutoff, End, Ledger, Step, T
from kalends._host.stores import Store, store_errors
from kalends._native import Engine, Run


class OwnedLedger(Ledger):
    """With no store it makes no records, so its jobs need not be serialisable."""

    def __init__(self, engine: Engine, clock: Clock, store: Store | None) -> None:
        super().__init__(engine, clock)
        self._store = store
        self._is_open = False
        self._unsaved: dict[tuple[str, str], Record] = {}
        # What the store has or is owed, by job and key: the state to go back to if a tick cannot be saved.
        self._staged: dict[str, dict[str, Record]] = {}

    def change(self, jobs: list[str] | None, operation: Callable[[Engine, datetime], T]) -> T:
        with self._lock:
            now = self._clock.now()
            self.open(now)
            self._stage_changes()
            self._commit()
            result = operation(self._engine, now)
            self._stage_changes()
            self._commit()
            return result

    def read(self, jobs: list[str] | None, query: Callable[[Engine], T]) -> T:
        with self._lock:
            self.open(self._clock.now())
            return query(self._engine)

    def open(self, now: datetime) -> None:
        with self._lock:
            if self._is_open or self._store is None:
                return
            try:
                with store_errors(Exception):
                    records = list(self._store.load())
                self._engine.load(records)
                self._engine.recover(now)
            except BaseException:
                self._let_go()
                raise
            self._remember(records)
            self._is_open = True

    def step(self, ends: list[End], cutoff: Cutoff | None, free: int) -> Step:
        engine = self._engine
        with self._lock:
            now = self.now(cutoff)
            for end in ends:
                end.apply(engine)
            self._stage_changes()
            free = self._tick_limit(cutoff, free)
            runs = self._tick(now, free)
            cancel = [(abort.id, abort.attempt) for abort in engine.aborts()]
            wake = engine.next_wake() if len(runs) < free else engine.next_deadline()
            return Step(now, runs, cancel, wake)

    def close(self) -> None:
        with self._lock:
            if self._is_open:
                try:
                    self._stage_changes()
                    self._commit()
                finally:
                    self._let_go()

    def _tick(self, now: datetime, free: int) -> list[Run]:
        runs = self._engine.tick(now, free)
        records, notices = self._changes(), self._engine.notices()
        try:
            self._commit(records)
        except Exception:
            self._undo(records)
            # The engine gives these two only once; the next tick finds the others again.
            self._notices += [notice for notice in notices if notice.kind in ("unhandled", "clock")]
            raise
        self._remember(records)
        self._notices += notices
        return runs

    def _undo(self, records: list[Record]) -> None:
        """Takes back a tick, or what falls due in the outage would overlap runs that never started."""
        jobs = list({record.job for record in records})
        before = [record for job in jobs for record in self._staged[job].values()]
        self._engine.unload(jobs)
        self._engine.load(before)
        # A commit that raised may still have been saved, so the next one writes over it.
        self._stage([*(Record(record.job, record.key, None) for record in records), *before])

    def _changes(self) -> list[Record]:
        return [] if self._store is None else self._engine.changes()

    def _stage_changes(self) -> None:
        self._stage(self._changes())
        self._notices += self._engine.notices()

    def _stage(self, records: list[Record]) -> None:
        self._unsaved.update(_by_key(records))
        self._remember(records)

    def _remember(self, records: Iterable[Record]) -> None:
        for record in records:
            keys = self._staged.setdefault(record.job, {})
            keys[record.key] = record
            if record.value is None:
                del keys[record.key]
                if not keys:
                    del self._staged[record.job]

    def _commit(self, more: Iterable[Record] = ()) -> None:
        records = self._unsaved | _by_key(more)
        if records and self._store is not None:
            with store_errors(Exception):
                self._store.commit(list(records.values()))
            self._unsaved = {}

    def _let_go(self) -> None:
        self._is_open, self._unsaved, self._staged = False, {}, {}
        self._engine.unload()
        if close := getattr(self._store, "close", None):
            with store_errors(Exception):
                close()


def _by_key(records: Iterable[Record]) -> dict[tuple[str, str], Record]:
    return {(record.job, record.key): record for record in records}
