"""The engine joined to a store: nothing that a ledger returns is uncommitted."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any, NamedTuple, TypeAlias, TypeVar

from kalends._engine import Notice
from kalends._host.clock import Clock
from kalends._native import Engine, Run, Status

T = TypeVar("T")

Handler: TypeAlias = Callable[[Run], object]
Event: TypeAlias = Mapping[str, Any] | str
Ticket: TypeAlias = tuple[str, int]
"""A run's id and attempt."""


class End(NamedTuple):
    """How an attempt ended."""

    run: Run
    time: datetime
    error: BaseException | None = None
    finished: bool = True
    """False if it was given up because the scheduler is stopping."""

    def apply(self, engine: Engine) -> None:
        if self.finished:
            engine.finish(self.run, self.time, self.error)
        else:
            engine.release(self.run, self.time)


class Cutoff(NamedTuple):
    """Ends the work once everything that was due by `time` has run."""

    time: datetime
    frozen: bool
    """Whether the engine's time stands at `time`, whatever the clock says."""


class Step(NamedTuple):
    """What the host must do next."""

    now: datetime
    start: list[Run]
    cancel: list[Ticket]
    wake: datetime | None


class Ledger(ABC):
    """Any thread may call it. The store opens on first use."""

    # The most seconds between steps. Looking at the clock this often also survives suspend and clock steps.
    poll = 30.0

    def __init__(self, engine: Engine, clock: Clock) -> None:
        self.handlers: dict[str, Handler] = {}
        self._engine = engine
        self._clock = clock
        self._lock = threading.RLock()
        self._notices: list[Notice] = []

    def handle(self, name: str, handler: Handler) -> None:
        with self._lock:
            self._engine.add_handler(name)
            self.handlers[name] = handler

    def add(self, job: Mapping[str, Any], handler: Handler | None) -> Status:
        return self.change(None, lambda engine, now: self._define(job, handler, now))

    def emit(self, event: Event) -> list[str]:
        return self.change(None, lambda engine, now: engine.emit(event, now))

    def notices(self) -> list[Notice]:
        with self._lock:
            notices, self._notices = self._notices, []
        return notices

    def now(self, cutoff: Cutoff | None) -> datetime:
        """The time to tell the engine."""
        return cutoff.time if cutoff and cutoff.frozen else self._clock.now()

    def _tick_limit(self, cutoff: Cutoff | None, free: int) -> int:
        wake = self._engine.next_wake()
        return free if cutoff is None or (wake and wake <= cutoff.time) else 0

    def _define(self, job: Mapping[str, Any], handler: Handler | None, now: datetime) -> Status:
        status = self._engine.add(job, now)
        if handler is not None:
            self.handle(status.handler, handler)
        return status

    @abstractmethod
    def change(self, jobs: list[str] | None, operation: Callable[[Engine, datetime], T]) -> T:
        """Applies an operation that concerns these jobs (None: any), and commits it."""

    @abstractmethod
    def read(self, jobs: list[str] | None, query: Callable[[Engine], T]) -> T:
        """Answers a query about these jobs (None: any)."""

    @abstractmethod
    def open(self, now: datetime) -> None:
        """Gets ready to take steps."""

    @abstractmethod
    def step(self, ends: list[End], cutoff: Cutoff | None, free: int) -> Step:
        """Records the ends, and starts at most `free` runs.

        If it raises, nothing has started; give the same ends again.
        """

    @abstractmethod
    def close(self) -> None:
        """Lets go of the store until the next use."""
