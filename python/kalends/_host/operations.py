"""A scheduler's operations, each as a future, for the blocking and the awaitable face alike."""

import asyncio
import inspect
from collections.abc import Mapping
from concurrent.futures import Future
from typing import Any

from kalends._errors import KalendsError
from kalends._host.clock import Wait, seconds
from kalends._host.loop import Loop
from kalends._host.runner import Handler
from kalends._native import Run, Status
from kalends._types import EventLike, TimeLike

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

    def remove(self, id: str) -> Future[bool]:
        return self._call("remove", id)

    def get(self, id: str) -> Future[Status | None]:
        return self._call("get", id)

    def jobs(self) -> Future[list[Status]]:
        return self._call("jobs")

    def emit(self, event: EventLike) -> Future[list[str]]:
        return self._call("emit", event)

    def pause(self, id: str) -> Future[Status]:
        return self._call("pause", id)

    def resume(self, id: str) -> Future[Status]:
        return self._call("resume", id)

    def trigger(self, id: str) -> Future[str]:
        return self._call("trigger", id)

    def backfill(self, id: str, start: TimeLike, end: TimeLike) -> Future[list[str]]:
        return self._call("backfill", id, start, end)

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
        if not (self._waiting_for_stop and self._driver.is_active()):
            self.loop.event_loop = event_loop

    def _call(self, name: str, *arguments: object) -> Future[Any]:
        return self.loop.ask(lambda: self._driver.call(name, *arguments))


def _check_handler(handler: object) -> None:
    if not callable(handler):
        raise KalendsError(f"a handler must be a function that takes a run, not {type(handler).__name__}")
    if inspect.isgeneratorfunction(handler) or inspect.isasyncgenfunction(handler):
        raise KalendsError("a handler must not be a generator, as calling one runs none of its code")
