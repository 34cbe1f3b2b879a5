"""The public face of the host."""

import asyncio
import inspect
import signal
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, TimeoutError
from contextlib import contextmanager, suppress
from datetime import tzinfo
from typing import Any, TypeVar

from kalends._engine import Notice, RunRecord, Synced
from kalends._errors import KalendsError
from kalends._host.aio import AsyncOperations
from kalends._host.clock import Clock, Wait, seconds
from kalends._host.loop import Loop
from kalends._host.operations import STOP_TIMEOUT, Operations
from kalends._host.options import Options
from kalends._host.runner import Handler
from kalends._host.stores import StoreLike, backend_of
from kalends._names import RunOutcome
from kalends._native import Run, Schedule, Status
from kalends._types import CalendarLike, EventLike, History, Limits, ScheduleLike, TimeLike

T = TypeVar("T")
H = TypeVar("H", bound=Handler)


class Scheduler:
    """Runs jobs: plain handlers on threads, async ones on asyncio. Any thread may call it.

    An operation returns once it is committed, and works whether or not the scheduler is started.

    Args:
        store: A path for SQLite, a `postgresql://` URL or a store. By default, jobs live in memory.
        handlers: Functions that take a run, by the name that jobs know them by.
        concurrency: The most runs in progress at once.
        calendars: Calendars that any job may name. Jobs store only the name.
        history: How long records are kept and how many for each job, or False to add none.
        timezone: The zone of jobs whose schedules name none.
        on_notice: Called with each `Notice`, in place of logging it.
        on_run: Called with a `RunRecord` when an attempt starts, and when it ends.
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
        history: bool | History = True,
        timezone: str | tzinfo | None = None,
        on_notice: Callable[[Notice], object] | None = None,
        on_run: Callable[[RunRecord], object] | None = None,
    ) -> None:
        options = Options(
            concurrency=concurrency,
            clock=clock,
            calendars=calendars,
            limits=limits,
            history=history,
            timezone=timezone,
            on_notice=on_notice,
            on_run=on_run,
        )
        if not isinstance(handlers, Mapping | None):
            raise KalendsError("`handlers` must be a dict of functions by name")
        self._loop = Loop(backend_of(store), options)
        self._operations = Operations(self._loop)
        # The latest function to be decorated, which must be free to go with its jobs, and those by id.
        self._decorated: tuple[Callable[[], Handler | None], dict[str, object]] = lambda: None, {}
        for name, handler in (handlers or {}).items():
            self._operations.register(name, handler)

    @property
    def aio(self) -> AsyncOperations:
        """The same operations as coroutines, which do not block the event loop."""
        return AsyncOperations(self._operations)

    def add(self, job: Mapping[str, Any], handler: Handler | None = None) -> Status:
        """Adds a job, or changes the one with its id. `handler` takes the job's handler name."""
        return _wait(self._operations.add(job, handler))

    def sync(self, jobs: Iterable[Mapping[str, Any]], group: str = "default") -> Synced:
        """Adds or changes these jobs, which join the group, and removes its others, in one transaction."""
        return _wait(self._operations.sync(jobs, group))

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
            job = keys if "id" in keys else {"id": self._default_id(handler), **keys}
            # Stacked decorators apply one straight after the other, to the same function.
            if self._decorated[0]() is not handler:
                self._decorated = _weakly(handler), {}
            made = self._decorated[1]
            if isinstance(job["id"], str) and made.get(job["id"], job) != job and self.get(job["id"]):
                hint = "give each decorator an `id` of its own"
                raise KalendsError(f"two decorators would both make the job {job['id']!r}", hint=hint)
            made[self.add(job, handler).id] = job
            return handler

        return register

    def handle(self, name: str, handler: Handler) -> None:
        """Registers a handler. Jobs that were waiting for it start."""
        _wait(self._loop.ask(lambda: self._operations.register(name, handler)))

    def remove(self, id: str) -> bool:
        """Drops what the job has waiting and lets its runs in progress end. False if there was none."""
        return _wait(self._operations.remove(id))

    def get(self, id: str) -> Status | None:
        """The job's status, or None."""
        return _wait(self._operations.get(id))

    def jobs(self, prefix: str | None = None) -> list[Status]:
        """The status of every job, or of those whose ids start with `prefix`, by id."""
        return _wait(self._operations.jobs(prefix))

    def runs(
        self,
        job: str | None = None,
        outcome: RunOutcome | None = None,
        since: TimeLike | None = None,
        limit: int = 100,
        before: RunRecord | int | None = None,
    ) -> list[RunRecord]:
        """The history, newest first. `before` is the last record of the previous page, or its number."""
        return _wait(self._operations.runs(job, outcome, since, limit, before))

    def emit(self, event: EventLike) -> list[str]:
        """Takes a CloudEvent, or its JSON. Returns the ids of the runs that it queued."""
        return _wait(self._operations.emit(event))

    def pause(self, id: str) -> Status:
        """Starts none of the job's runs until `resume`."""
        return _wait(self._operations.pause(id))

    def resume(self, id: str) -> Status:
        """Ends a pause. Paused time is not caught up."""
        return _wait(self._operations.resume(id))

    def trigger(self, id: str, time: TimeLike | None = None, payload: object = None) -> str:
        """Queues one run, and returns its id. By default its time is now, and its payload the job's."""
        return _wait(self._operations.trigger(id, time, payload))

    def backfill(self, id: str, start: TimeLike, end: TimeLike, missing: bool = False) -> list[str]:
        """Queues a run for each past occurrence from `start` up to, not including, `end`; gives their ids.

        `missing` leaves out those that are waiting, or that the history shows to have succeeded.
        """
        return _wait(self._operations.backfill(id, start, end, missing))

    def rerun(self, run_id: str) -> str:
        """Queues a run with the time and input of one in the history, and returns the new id."""
        return _wait(self._operations.rerun(run_id))

    def cancel(self, run_id: str) -> bool:
        """Ends a run that is in progress or waiting, whichever worker has it. False if there was none."""
        return _wait(self._operations.cancel(run_id))

    def rebase(self) -> list[str]:
        """Frees the jobs that a wrong clock left in the future, and returns their ids."""
        return _wait(self._operations.rebase())

    def start(self) -> None:
        """Runs jobs in the background until `stop`. It does nothing if the scheduler is already started."""
        self._wait_unless_awaited(self._operations.start(None)[0])

    def stop(self, *, grace: Wait = 0, timeout: Wait = STOP_TIMEOUT) -> None:
        """Starts nothing more, waits for the handlers, commits, and closes the store.

        Handlers are cancelled after `grace`, and have `timeout` more to end. One that returns has
        succeeded. One that raises once cancelled, or does not end, is delivered again at the next start.
        """
        self._wait_unless_awaited(self._operations.stop(grace, timeout))

    def run(self, *, grace: Wait = 0, timeout: Wait = STOP_TIMEOUT) -> None:
        """Runs jobs until `stop`, Ctrl-C or SIGTERM. The options are those of `stop`."""
        grace, timeout = seconds("grace", grace), seconds("timeout", timeout)
        with sigterm_as_interrupt():
            try:
                for stage in self._operations.start(None):
                    _wait(stage)
            except BaseException as error:
                self.stop(grace=grace, timeout=timeout)
                if not isinstance(error, KeyboardInterrupt):
                    raise

    async def serve(self, *, grace: Wait = 0, timeout: Wait = STOP_TIMEOUT) -> None:
        """Runs jobs until `stop` or cancellation, with async handlers on this event loop."""
        grace, timeout = seconds("grace", grace), seconds("timeout", timeout)
        try:
            for stage in self._operations.start(asyncio.get_running_loop()):
                await asyncio.wrap_future(stage)
        except BaseException:
            await self.aio.stop(grace=grace, timeout=timeout)
            raise

    def run_due(self, now: TimeLike | None = None) -> list[Run]:
        """Runs everything due at `now` (by default, the clock), waits for it, and returns those runs."""
        running = self._operations.run_due(now, None)
        try:
            return _wait(running)
        finally:
            if not running.done():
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

    def _wait_unless_awaited(self, future: Future[None]) -> None:
        """A handler, or the event loop that runs them, must not wait for what waits for it."""
        if not (self._loop.is_inside_handler() or self._loop.is_on_handlers_loop()):
            _wait(future)

    def _default_id(self, handler: Handler) -> str:
        name: str = getattr(handler, "__name__", "")
        if not name.isidentifier():
            raise KalendsError("the handler has no name to use as the job's id", hint="give `id`")
        other = self._loop.handlers.get(name, handler)
        if getattr(other, "__module__", None) != handler.__module__:
            raise KalendsError(f"another module has a handler named {name!r}", hint="give `id`")
        return name


def _weakly(handler: Handler) -> Callable[[], Handler | None]:
    try:
        return weakref.ref(handler)
    except TypeError:  # Its class has `__slots__`.
        return lambda: handler


def _wait(future: Future[T]) -> T:
    while True:
        # In short waits, because Ctrl-C cannot interrupt one on Windows.
        with suppress(TimeoutError):
            future.exception(timeout=0.5)
            break
    return future.result()


@contextmanager
def sigterm_as_interrupt() -> Iterator[None]:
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
