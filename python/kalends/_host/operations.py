"""A scheduler's operations, each as a future, for the blocking and the awaitable face alike."""

import asyncio
import inspect
from collections.abc import Iterable, Mapping
from concurrent.futures import Future
from typing import Any

from kalends._engine import RunRecord, Synced
from kalends._errors import KalendsError
from kalends._host.clock import Wait, seconds
from kalends._host.loop import Loop
from kalends._host.runner import Handler
from kalends._native import Run, Status
from kalends._types import DurationLike, EventLike, TimeLike

STOP_TIMEOUT = 30.0


class Operations:
    def __init__(self, loop: Loop) -> None:
        self.loop = loop
        self._driver = loop.driver
        # These belong to the loop's thread: one for each start since the last stop.
        self._waiting_for_stop: list[Future[None]] = []

    def register(self, name: str, handler: Handler) -> None:
        """For the loop's thread, or before there is one."""
        _check_handler(handler)
        self._driver.handle(name)
        self.loop.handlers[name] = handler

    def add(self, job: Mapping[str, Any], handler: Handler | None) -> Future[Status]:
        if handler is not None:
            _check_handler(handler)

        def call() -> int:
            number, name = self._driver.add(job, handler is not None)
            if handler is not None:
                self.loop.handlers[name] = handler
            return number

        return self.loop.ask(call)

    def sync(self, jobs: Iterable[Mapping[str, Any]], group: str) -> Future[Synced]:
        # An empty dict or text would pass for no jobs, and so remove the whole group.
        if isinstance(jobs, Mapping | str | bytes) or not isinstance(jobs, Iterable):
            raise KalendsError(f"`jobs` must be a list of job documents, not {type(jobs).__name__}")
        # Drained here, as a generator may be slow or call the scheduler.
        return self._call("sync", list(jobs), group)

    def remove(self, id: str) -> Future[bool]:
        return self._call("remove", id)

    def get(self, id: str) -> Future[Status | None]:
        return self._call("get", id)

    def jobs(self, prefix: str | None, overdue: DurationLike | None = None) -> Future[list[Status]]:
        return self._call("jobs", prefix, overdue)

    def runs(
        self,
        job: str | None,
        outcome: str | None,
        since: TimeLike | None,
        limit: int,
        before: RunRecord | int | None,
    ) -> Future[list[RunRecord]]:
        number = before.number if isinstance(before, RunRecord) else before
        return self._call(
            "runs", {"job": job, "outcome": outcome, "since": since, "limit": limit, "before": number}
        )

    def backlog(self) -> Future[int | None]:
        """None unless the scheduler is started, so that asking never opens a store that was closed."""
        return self.loop.ask(lambda: self._driver.call("backlog") if self._is_started() else None)

    def emit(self, event: EventLike) -> Future[list[str]]:
        return self._call("emit", event)

    def pause(self, id: str) -> Future[Status]:
        return self._call("pause", id)

    def resume(self, id: str) -> Future[Status]:
        return self._call("resume", id)

    def trigger(self, id: str, time: TimeLike | None, payload: object) -> Future[str]:
        return self._call("trigger", id, time, payload)

    def backfill(self, id: str, start: TimeLike, end: TimeLike, missing: bool) -> Future[list[str]]:
        return self._call("backfill", id, start, end, missing)

    def rerun(self, run_id: str) -> Future[str]:
        return self._call("rerun", run_id)

    def cancel(self, run_id: str) -> Future[bool]:
        return self._call("cancel", run_id)

    def rebase(self) -> Future[list[str]]:
        return self._call("rebase")

    def start(self, event_loop: asyncio.AbstractEventLoop | None) -> tuple[Future[None], Future[None]]:
        """The first is done once the scheduler has started, and the second once it has stopped again."""
        stopped: Future[None] = Future()
        stopped.set_running_or_notify_cancel()

        def call() -> int:
            self._choose(event_loop)
            self._waiting_for_stop.append(stopped)
            return self._driver.start()

        return self.loop.ask(call), stopped

    def run_due(
        self, now: TimeLike | None, event_loop: asyncio.AbstractEventLoop | None
    ) -> Future[list[Run]]:
        if self.loop.is_inside_handler():
            raise KalendsError("run_due cannot be used in a handler, which it would wait for")

        def call() -> int:
            self._choose(event_loop)
            return self._driver.run_due(now)

        return self.loop.ask(call, runs=[], ends_work=True)

    def stop(self, grace: Wait, timeout: Wait) -> Future[None]:
        waits, waiting = (seconds("grace", grace), seconds("timeout", timeout)), []

        def call() -> int:
            waiting.extend(self._waiting_for_stop)
            self._waiting_for_stop.clear()
            return self.loop.stop(*waits)

        def pass_on(stopping: Future[None]) -> None:
            for stopped in waiting:
                if error := stopping.exception():
                    stopped.set_exception(error)
                else:
                    stopped.set_result(None)

        stopping = self.loop.ask(call, ends_work=True)
        stopping.add_done_callback(pass_on)
        return stopping

    def _choose(self, event_loop: asyncio.AbstractEventLoop | None) -> None:
        """A scheduler that is running keeps the event loop that it has."""
        if not self._is_started():
            self.loop.event_loop = event_loop

    def _is_started(self) -> bool:
        return bool(self._waiting_for_stop) and self._driver.is_active()

    def _call(self, name: str, *arguments: object) -> Future[Any]:
        return self.loop.ask(lambda: self._driver.call(name, *arguments))


def _check_handler(handler: object) -> None:
    if not callable(handler):
        raise KalendsError(f"a handler must be a function that takes a run, not {type(handler).__name__}")
    if inspect.isgeneratorfunction(handler) or inspect.isasyncgenfunction(handler):
        raise KalendsError("a handler must not be a generator, as calling one runs none of its code")
