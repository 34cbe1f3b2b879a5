"""The public face of the host."""

import asyncio
import inspect
import signal
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import wait
from contextlib import contextmanager
from datetime import tzinfo
from typing import Any, TypeVar

from kalends._engine import Notice
from kalends._errors import KalendsError
from kalends._host.aio import AsyncOperations
from kalends._host.clock import Clock, SystemClock, Wait, instant, seconds
from kalends._host.dispatcher import STOP_TIMEOUT, Dispatcher
from kalends._host.ledger import Cutoff, Event, Handler, Ledger
from kalends._host.owned import OwnedLedger
from kalends._host.reporter import report
from kalends._host.stores import PostgresStore, StoreLike, resolve
from kalends._native import Engine, Run, Schedule, Status
from kalends._types import CalendarLike, Limits, ScheduleLike, TimeLike

H = TypeVar("H", bound=Handler)


class Scheduler:
    """Runs jobs: plain handlers on threads, async ones on asyncio. Any thread may call it.

    An operation returns once it is committed, and works whether or not the scheduler is started.

    Args:
        store: A path for SQLite, a `postgresql://` URL or a store. By default, jobs live in memory.
        handlers: Functions that take a run, by the name that jobs know them by.
        concurrency: The most runs in progress at once.
        calendars: Calendars that any job may name. Jobs store only the name.
        on_notice: Called with each `Notice`, in place of logging it.
    """

    def __init__(
        self,
        store: StoreLike | None = None,
        *,
        handlers: Mapping[str, Handler] | None = None,
        concurrency: int = 10,
        clock: Clock | None = None,
        calendars: Mapping[str, CalendarLike] | None = None,
        limits: Limits | None = None,
        on_notice: Callable[[Notice], object] | None = None,
    ) -> None:
        if type(concurrency) is not int or concurrency < 1:
            raise KalendsError(f"`concurrency` must be a whole number from 1, not {concurrency!r}")
        if on_notice is not None and (not callable(on_notice) or inspect.iscoroutinefunction(on_notice)):
            raise KalendsError("`on_notice` must be a plain function that takes a notice")
        if not isinstance(handlers, Mapping | None):
            raise KalendsError("`handlers` must be a dict of functions by name")
        if clock is not None and not (hasattr(clock, "now") and hasattr(clock, "set_timer")):
            raise KalendsError("`clock` must have now() and set_timer()")
        self._concurrency = concurrency
        self._on_notice = on_notice
        self._clock = clock or SystemClock()
        engine = Engine(calendars=calendars, limits=limits, handlers=[], durable=store is not None)
        self._ledger = _ledger(engine, self._clock, store)
        # Reentrant, because a signal handler may call `stop`.
        self._starting = threading.RLock()
        # A start that is still opening the store gives way to a later stop.
        self._stops = 0
        self._dispatcher: Dispatcher | None = None
        for name, handler in (handlers or {}).items():
            self.handle(name, handler)

    @property
    def aio(self) -> AsyncOperations:
        """The same operations as coroutines, which do not block the event loop."""
        return AsyncOperations(self)

    def add(self, job: Mapping[str, Any], handler: Handler | None = None) -> Status:
        """Adds a job, or changes the one with its id. `handler` takes the job's handler name."""
        if handler is not None:
            _check_handler(handler)
        with self._operation():
            return self._ledger.add(job, handler)

    def job(
        self, schedule: ScheduleLike | None = None, *, timezone: str | tzinfo | None = None, **keys: Any
    ) -> Callable[[H], H]:
        """A decorator that adds its function as a job. Keywords are job keys; `id` defaults to its name."""
        if inspect.isfunction(schedule):
            raise KalendsError("the decorator needs arguments", hint='as in @scheduler.job("0 9 * * *")')
        if isinstance(schedule, Mapping) and schedule.keys() & {"id", "schedule", "after", "on"}:
            keys = {**schedule, **keys}
            schedule = keys.pop("schedule", None)
        if timezone is not None and isinstance(schedule, Mapping):
            # A document stays one, as it may name calendars that only the scheduler has.
            schedule = {**schedule, "timezone": timezone}
        elif timezone is not None:
            schedule = Schedule(schedule, timezone=timezone)
        if schedule is not None:
            keys["schedule"] = schedule

        def register(handler: H) -> H:
            self.add(keys if "id" in keys else {"id": self._default_id(handler), **keys}, handler)
            return handler

        return register

    def handle(self, name: str, handler: Handler) -> None:
        """Registers a handler. Jobs that were waiting for it start."""
        _check_handler(handler)
        with self._operation():
            self._ledger.handle(name, handler)

    def remove(self, id: str) -> bool:
        """Drops what the job has waiting and lets its runs in progress end. False if there was none."""
        with self._operation():
            return self._ledger.change([id], lambda engine, now: engine.remove(id, now))

    def get(self, id: str) -> Status | None:
        """The job's status, or None."""
        return self._ledger.read([id], lambda engine: engine.get(id))

    def jobs(self) -> list[Status]:
        """Every job's status, by id."""
        return self._ledger.read(None, Engine.jobs)

    def emit(self, event: Event) -> list[str]:
        """Takes a CloudEvent, or its JSON text. Returns the ids of the runs that it queued."""
        with self._operation():
            return self._ledger.emit(event)

    def pause(self, id: str) -> Status:
        """Starts none of the job's runs until `resume`."""
        with self._operation():
            return self._ledger.change([id], lambda engine, now: engine.pause(id, now))

    def resume(self, id: str) -> Status:
        """Ends a pause. Paused time is not caught up."""
        with self._operation():
            return self._ledger.change([id], lambda engine, now: engine.resume(id, now))

    def trigger(self, id: str) -> str:
        """Queues one run, and returns its id."""
        with self._operation():
            return self._ledger.change([id], lambda engine, now: engine.trigger(id, now))

    def backfill(self, id: str, start: TimeLike, end: TimeLike) -> list[str]:
        """Queues a run for each past occurrence from `start` up to, not including, `end`; gives their ids."""
        with self._operation():
            return self._ledger.change([id], lambda engine, now: engine.backfill(id, start, end, now))

    def rebase(self) -> list[str]:
        """Frees the jobs that a wrong clock left in the future, and returns their ids."""
        with self._operation():
            return self._ledger.change(None, Engine.rebase)

    def start(self) -> None:
        """Runs jobs in the background until `stop`. It does nothing if the scheduler is already started."""
        self._launch(self._stops)

    def stop(self, *, grace: Wait = 0, timeout: Wait = STOP_TIMEOUT) -> None:
        """Starts nothing more, waits for the handlers, commits, and closes the store.

        Handlers are cancelled after `grace`, and have `timeout` more to end. One that returns has
        succeeded. One that raises once cancelled, or does not end, is delivered again at the next start.
        """
        dispatcher = self._request_stop(grace, timeout)
        if dispatcher and dispatcher.awaits_caller(blocking=True):
            return
        if dispatcher:
            dispatcher.done.result()
        self._close()

    def run(self, *, grace: Wait = 0, timeout: Wait = STOP_TIMEOUT) -> None:
        """Runs jobs until `stop`, Ctrl-C or SIGTERM. The options are those of `stop`."""
        grace, timeout = seconds("grace", grace), seconds("timeout", timeout)
        with _sigterm_as_interrupt():
            try:
                _join(self._launch(self._stops))
            except BaseException as error:
                self.stop(grace=grace, timeout=timeout)
                if not isinstance(error, KeyboardInterrupt):
                    raise

    async def serve(self, *, grace: Wait = 0, timeout: Wait = STOP_TIMEOUT) -> None:
        """Runs jobs until `stop` or cancellation, with async handlers on this event loop."""
        grace, timeout = seconds("grace", grace), seconds("timeout", timeout)
        dispatcher = await self.aio._launch(None)
        try:
            await asyncio.wrap_future(dispatcher.done)
        except BaseException:
            await self.aio.stop(grace=grace, timeout=timeout)
            raise

    def run_due(self, now: TimeLike | None = None) -> list[Run]:
        """Runs everything due at `now` (by default, the clock), waits for it, and returns those runs."""
        dispatcher = self._launch(self._stops, self._cutoff(now))
        try:
            return _join(dispatcher)
        finally:
            if not dispatcher.done.done():
                self.stop()

    def __enter__(self) -> "Scheduler":
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    async def __aenter__(self) -> "Scheduler":
        await self.aio.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aio.stop()

    def _cutoff(self, now: TimeLike | None) -> Cutoff:
        return Cutoff(self._clock.now(), frozen=False) if now is None else Cutoff(instant(now), frozen=True)

    def _launch(
        self, stops: int, cutoff: Cutoff | None = None, loop: asyncio.AbstractEventLoop | None = None
    ) -> Dispatcher:
        with self._starting:
            if active := self._active():
                if cutoff or active.cutoff or active.is_stopping:
                    state = "stopping" if active.is_stopping else "already running"
                    raise KalendsError(
                        f"the scheduler is {state}", hint="wait for stop() or run_due() to return"
                    )
                return active
            self._ledger.open(self._ledger.now(cutoff))
            dispatcher = Dispatcher(self._ledger, self._clock, self._concurrency, self._report, loop, cutoff)
            self._dispatcher = dispatcher
            if self._stops != stops:
                dispatcher.request_stop(0, STOP_TIMEOUT)
            dispatcher.start()
            return dispatcher

    def _close(self) -> None:
        with self._starting:
            # Another thread may have started it again.
            if not self._active():
                self._ledger.close()

    def _active(self) -> Dispatcher | None:
        dispatcher = self._dispatcher
        return dispatcher if dispatcher and not dispatcher.done.done() else None

    def _request_stop(self, grace: Wait, timeout: Wait) -> Dispatcher | None:
        grace, timeout = seconds("grace", grace), seconds("timeout", timeout)
        self._stops += 1
        if dispatcher := self._active():
            dispatcher.request_stop(grace, timeout)
        return dispatcher

    @contextmanager
    def _operation(self) -> Iterator[None]:
        try:
            yield
        finally:
            if dispatcher := self._active():
                dispatcher.poke()
            else:
                for notice in self._ledger.notices():
                    self._report(notice)

    def _report(self, notice: Notice) -> None:
        report(notice, self._on_notice)

    def _default_id(self, handler: Handler) -> str:
        name: str = getattr(handler, "__name__", "")
        if not name.isidentifier():
            raise KalendsError("the handler has no name to use as the job's id", hint="give `id`")
        other = self._ledger.handlers.get(name, handler)
        if getattr(other, "__module__", None) != handler.__module__:
            raise KalendsError(f"another module has a handler named {name!r}", hint="give `id`")
        return name


def _ledger(engine: Engine, clock: Clock, option: StoreLike | None) -> Ledger:
    store = None if option is None else resolve(option)
    if not isinstance(store, PostgresStore):
        return OwnedLedger(engine, clock, store)
    try:
        from kalends._host.postgres.ledger import SharedLedger
    except ImportError as error:
        hint = 'pip install "kalends[postgres]"'
        raise KalendsError("the PostgreSQL store needs psycopg", code="unsupported", hint=hint) from error
    return SharedLedger(engine, clock, store)


def _check_handler(handler: object) -> None:
    if not callable(handler):
        raise KalendsError(f"a handler must be a function that takes a run, not {type(handler).__name__}")
    if inspect.isgeneratorfunction(handler) or inspect.isasyncgenfunction(handler):
        raise KalendsError("a handler must not be a generator, as calling one runs none of its code")


def _join(dispatcher: Dispatcher) -> list[Run]:
    # In short waits, because Ctrl-C cannot interrupt one on Windows.
    while not wait([dispatcher.done], timeout=0.5).done:
        pass
    return dispatcher.done.result()


@contextmanager
def _sigterm_as_interrupt() -> Iterator[None]:
    """Makes SIGTERM stop as cleanly as Ctrl-C, unless the program has its own plan for it."""
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGTERM) is not signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
