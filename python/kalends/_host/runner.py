"""Calls handlers: plain ones on a pool of threads, async ones on an event loop."""

import asyncio
import inspect
import queue
import threading
from collections.abc import Awaitable, Callable
from contextlib import ExitStack, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from typing import TypeAlias

from kalends._errors import KalendsError
from kalends._host.observers import Trace
from kalends._native import Run

Handler: TypeAlias = Callable[[Run], object]


@dataclass(eq=False, slots=True)
class Attempt:
    """A run that has been given to its handler."""

    number: int
    run: Run
    handler: Handler
    is_async: bool = False
    task: "asyncio.Task[None] | None" = None
    traces: list[Trace] = field(default_factory=list)
    reason: KalendsError | None = None
    """Why it was last cancelled."""

    def traced(self) -> ExitStack:
        stack = ExitStack()
        for trace in self.traces:
            stack.enter_context(trace.scope())
        return stack

    def cancel(self, reason: KalendsError) -> None:
        self.reason = reason
        self.run._cancel(reason)
        self.cancel_task()

    def cancel_task(self) -> None:
        if self.task:
            with suppress(RuntimeError):  # Its loop has closed.
                self.task.get_loop().call_soon_threadsafe(self.task.cancel)


_current: ContextVar["Runner | None"] = ContextVar("kalends_runner", default=None)


async def _passing_on_interrupts(call: Callable[[], Awaitable[object]]) -> None:
    """Ctrl-C can land inside a handler on the main thread. It is meant for the program, not for that run."""

    def interrupt() -> None:
        raise KeyboardInterrupt

    try:
        await call()
    except KeyboardInterrupt:
        if threading.current_thread() is not threading.main_thread():
            raise
        asyncio.get_running_loop().call_soon(interrupt)
        # The loop cancels this as it closes, like any other handler that was in progress.
        await asyncio.Event().wait()


class Runner:
    """Its threads are daemons, and a new one starts whenever none is idle.

    A `ThreadPoolExecutor` would let a handler that never returns keep its slot, and the process, for ever.
    """

    def __init__(
        self, loop: asyncio.AbstractEventLoop | None, ended: Callable[[Attempt, BaseException | None], None]
    ) -> None:
        self._loop = loop
        self._ended = ended
        self._lock = threading.Lock()
        self._calls: queue.SimpleQueue[Attempt | None] = queue.SimpleQueue()
        self._idle = threading.Semaphore(0)
        self._threads = 0
        self._close_loop: Callable[[], object] | None = None

    def start(self, attempt: Attempt) -> None:
        if inspect.iscoroutinefunction(attempt.handler):
            self._start_async(attempt, partial(attempt.handler, attempt.run))
            return
        if not self._idle.acquire(blocking=False):
            threading.Thread(target=self._work, name="kalends-handler", daemon=True).start()
            self._threads += 1
        self._calls.put(attempt)

    def is_inside_handler(self) -> bool:
        return _current.get() is self

    def is_on_loop(self) -> bool:
        try:
            return asyncio.get_running_loop() is self._loop
        except RuntimeError:
            return False

    def close(self) -> None:
        for _ in range(self._threads):
            self._calls.put(None)
        if self._close_loop:
            self._close_loop()

    def _work(self) -> None:
        _current.set(self)
        while attempt := self._calls.get():
            report = self._call(attempt)
            # Idle first, or the run that takes this one's slot would start a needless thread.
            self._idle.release()
            report()
            # An idle thread must not keep the handler alive.
            del attempt, report

    def _call(self, attempt: Attempt) -> Callable[[], None]:
        try:
            with attempt.traced():
                result = attempt.handler(attempt.run)
        except BaseException as error:
            return partial(self._ended, attempt, error)
        if inspect.isawaitable(result):
            return partial(self._start_async, attempt, lambda: result)
        return partial(self._ended, attempt, None)

    def _start_async(self, attempt: Attempt, call: Callable[[], Awaitable[object]]) -> None:
        attempt.is_async = True
        asyncio.run_coroutine_threadsafe(self._await(attempt, call), self._event_loop())

    async def _await(self, attempt: Attempt, call: Callable[[], Awaitable[object]]) -> None:
        _current.set(self)
        attempt.task = asyncio.current_task()
        if attempt.run.cancelled.is_set():
            attempt.cancel_task()
        try:
            with attempt.traced():
                await _passing_on_interrupts(call)
        except BaseException as error:
            if isinstance(error, asyncio.CancelledError):
                # A loop that is closing cancels every task at once. Let `serve` hear of it first, so that
                # this counts as a stop and not as a failure.
                with suppress(asyncio.CancelledError):
                    await asyncio.sleep(0)
            self._ended(attempt, error)
        else:
            self._ended(attempt, None)

    def _event_loop(self) -> asyncio.AbstractEventLoop:
        with self._lock:
            if self._loop is None or self._loop.is_closed():
                self._loop = self._start_loop()
            return self._loop

    def _start_loop(self) -> asyncio.AbstractEventLoop:
        started: queue.SimpleQueue[asyncio.AbstractEventLoop] = queue.SimpleQueue()

        async def idle() -> None:
            loop, closed = asyncio.get_running_loop(), asyncio.Event()
            self._close_loop = partial(loop.call_soon_threadsafe, closed.set)
            started.put(loop)
            await closed.wait()

        threading.Thread(target=asyncio.run, args=[idle()], name="kalends-asyncio", daemon=True).start()
        return started.get()
