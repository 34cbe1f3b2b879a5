"""The loop of every Python host: tell the driver what has happened, perform its effects, and sleep."""

import asyncio
import os
import secrets
import socket
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from typing import Any

from kalends._engine import Notice, RunRecord
from kalends._errors import KalendsError
from kalends._host import forks
from kalends._host.backend import Backend, store_error
from kalends._host.callbacks import Callbacks, logger
from kalends._host.clock import Timekeeper
from kalends._host.observers import Observer
from kalends._host.options import Options
from kalends._host.runner import Attempt, Handler, Runner
from kalends._host.worker import Worker
from kalends._native import Driver, Run


@dataclass(slots=True)
class _Caller:
    future: Future[Any]
    hears_first: bool
    """It is answered only once the notices before its answer have been heard."""
    runs: list[Run] | None = None
    """Those of a `run_due`."""
    ends_work: bool = False


@dataclass(slots=True)
class Activity:
    """What is under way, for a simulated clock that waits for it."""

    handlers: set[Attempt]
    others: set[object]
    """A token for the transaction, and for each callback."""


class Loop:
    """One thread has the driver, and others post to it. The store and the callbacks have a thread each."""

    def __init__(self, backend: Backend, options: Options) -> None:
        follow = getattr(options.clock, "follow", None)
        slots, logs = min(options.concurrency, 2**31), options.on_notice is None
        config = _seed(), slots, logs, follow is not None, options.is_visitor
        self.driver = Driver(
            backend.kind, config, options.calendars, options.limits, options.history, options.timezone
        )
        if options.on_run is not None:
            self.driver.listen()
        self.handlers: dict[str, Handler] = {}
        self._observers: tuple[Observer, ...] = ()
        self._backend, self._options = backend, options
        self._reset()
        forks.watch(self)
        if follow:
            follow(self)

    def _reset(self) -> None:
        self.event_loop: asyncio.AbstractEventLoop | None = None
        """Where async handlers run, if the caller has said."""
        self.stirred = threading.Event()
        """Set whenever a transaction, a handler or a callback ends."""
        self._thread = Worker("kalends-scheduler", self._turn)
        self._store_thread = Worker("kalends-store")
        self._callbacks = Callbacks(self._options, self.stirred.set)
        self._time = Timekeeper(self._options.clock, lambda: self.tell(self._ring))
        # Held while the driver is in use, never across I/O, so that a fork finds it whole.
        self._in_driver = threading.RLock()
        self._calls: dict[int, _Caller] = {}
        self._attempts: dict[int, Attempt] = {}
        self._runner: Runner | None = None
        self._watchers: list[Future[Activity]] = []
        self._transactions = 0
        self._has_settled = False
        self._wake: float | None = None

    def tell(self, action: Callable[[], object]) -> None:
        """Has the loop's thread do this, and then poll the driver."""

        def perform() -> None:
            with self._in_driver:
                action()

        self._thread.post(perform)

    def ask(
        self, call: Callable[[], int | None], *, runs: list[Run] | None = None, ends_work: bool = False
    ) -> Future[Any]:
        """Has the loop's thread make a call, which gives its number unless it needs no answer."""
        if self._thread.is_current or self._store_thread.is_current:
            raise KalendsError("a scheduler cannot be called by its own store, clock or calendars")
        future: Future[Any] = Future()
        future.set_running_or_notify_cancel()
        may_wait = not (self._callbacks.worker.is_current or self.is_inside_handler())

        def make() -> None:
            # An effect that is still to come could forget a handler which this call brings back.
            if self._has_settled:
                self._turn()
            try:
                hears_first = may_wait and (ends_work or not self.driver.is_active())
                number = call()
            except BaseException as error:
                future.set_exception(error)
                return
            if number is None:
                future.set_result(None)
            else:
                self._calls[number] = _Caller(future, hears_first, runs, ends_work)

        self.tell(make)
        return future

    def observe(self, observer: Observer) -> None:
        with self._in_driver:
            self.driver.listen()
            self._observers += (observer,)

    def unobserve(self, observer: Observer) -> None:
        with self._in_driver:
            self._observers = tuple(other for other in self._observers if other is not observer)

    def stop(self, grace: float, timeout: float) -> int:
        return self.driver.stop(grace * 1000, timeout * 1000, self._time.read())

    def is_inside_handler(self) -> bool:
        return self._runner is not None and self._runner.is_inside_handler()

    def is_on_handlers_loop(self) -> bool:
        """Whether this thread runs the async handlers, which cannot end while it blocks."""
        return self._runner is not None and self._runner.is_on_loop()

    def nudge(self, *, retries: bool) -> None:
        """A simulated clock has moved."""

        def look() -> None:
            self._time.clear()
            self.driver.nudge(retries)

        self.tell(look)

    def activity(self) -> Activity:
        """What is under way once all that has been posted so far is done."""
        future: Future[Activity] = Future()
        self.tell(lambda: self._watchers.append(future))
        return future.result()

    def _ring(self) -> None:
        self._time.clear()
        self.driver.ring(self._time.read_or_recall())

    def _turn(self) -> float | None:
        """Returns the real seconds until the next."""
        with self._in_driver:
            try:
                wait = self._poll()
            except BaseException as error:
                # The user's clock has failed, most likely. It may work at the next turn.
                logger.exception("the scheduler could not take its turn")
                for number in list(self._calls):
                    self._calls.pop(number).future.set_exception(error)
                wait = 1 if self.driver.is_active() else None
            while self._watchers:
                transaction = [("store", self._transactions)] if self.driver.is_busy() else []
                others: set[object] = {*transaction, *self._callbacks.backlog}
                self._watchers.pop().set_result(Activity({*self._attempts.values()}, others))
            return wait

    def _poll(self) -> float | None:
        times, self._has_settled = self._time.read(), False
        if self._wake is not None and times[2] >= self._wake:
            self.driver.ring(times)
        while effects := self.driver.poll(times):
            for name, *arguments in effects:
                getattr(self, f"_{name}")(*arguments)
            times = self._time.read()
        wait = self._time.sleep(times[1], *self.driver.sleep(times))
        self._wake = None if wait is None else times[2] + wait * 1000 - 1
        return wait

    # The driver's effects, by name.

    def _transact(self) -> None:
        def step(response: object) -> tuple[Any, ...] | None:
            with self._in_driver:
                return self.driver.step(response, self._time.read())

        def settle(error: KalendsError | None) -> None:
            self.driver.settle(error, self._time.read_or_recall())
            self._has_settled = True
            self.stirred.set()

        def transact() -> None:
            try:
                self._backend.transact(step)
            except BaseException as error:
                failure = store_error(error)
                self.tell(lambda: settle(failure))
            else:
                self.tell(lambda: settle(None))

        self._transactions += 1
        self._store_thread.post(transact)

    def _disconnect(self) -> None:
        self._backend.disconnect()

    def _start(self, number: int, run: Run, call: int | None) -> None:
        if call in self._calls and (runs := self._calls[call].runs) is not None:
            runs.append(run)
        self._runner = self._runner or Runner(self.event_loop, self._ended)
        attempt = self._attempts[number] = Attempt(number, run, self.handlers[run.handler])
        for observer in self._observers:
            try:
                attempt.traces.append(observer.begin(run))
            except Exception:
                logger.exception("instrumentation raised for: %s", run.id)
        try:
            self._runner.start(attempt)
        except RuntimeError as error:  # The system has no thread to spare.
            self._ended(attempt, error)

    def _ended(self, attempt: Attempt, error: BaseException | None) -> None:
        def end() -> None:
            if self._attempts.pop(attempt.number, None):
                self._end_traces(attempt, None if error is None else attempt.reason or error)
                is_interrupted = isinstance(error, asyncio.CancelledError)
                self.driver.ended(attempt.number, error, is_interrupted, self._time.read_or_recall())
                self.stirred.set()

        self.tell(end)

    def _end_traces(self, attempt: Attempt, error: BaseException | None) -> None:
        for trace in attempt.traces:
            self._callbacks.call("instrumentation", attempt.run.id, partial(trace.end, error, time.time_ns()))

    def _cancel(self, number: int, code: str, fate: str) -> None:
        # Its handler may have ended since the driver decided this.
        if attempt := self._attempts.get(number):
            attempt.cancel(KalendsError(f"{attempt.run.id} {fate}", code=code))

    def _abandon(self, number: int) -> None:
        if not (attempt := self._attempts.pop(number, None)):
            return
        self._end_traces(attempt, attempt.reason)
        if not attempt.is_async:
            self._report(*self.driver.stuck(attempt.run, self._time.read()))

    def _report(self, notice: Notice, level: str) -> None:
        self._callbacks.report(notice, level)

    def _record(self, record: RunRecord, is_attempt: bool) -> None:
        for observer in self._observers:
            self._callbacks.call("instrumentation", record.id, partial(observer.record, record))
        if is_attempt:
            self._callbacks.record(record)

    def _answer(self, number: int, answer: object, error: BaseException | None) -> None:
        caller = self._calls.pop(number, None)
        if caller is None:
            return

        def give() -> None:
            if error:
                caller.future.set_exception(error)
            else:
                caller.future.set_result(answer if caller.runs is None else caller.runs)

        if caller.ends_work and not self._attempts:
            self._release_threads()
        if caller.hears_first:
            self._callbacks.afterwards(give)
        else:
            give()

    def _forget(self, handler: str) -> None:
        del self.handlers[handler]

    def _release_threads(self) -> None:
        if self._runner:
            self._runner.close()
        self._runner = None
        for worker in self._store_thread, self._callbacks.worker, self._thread:
            worker.retire()

    def before_fork(self) -> None:
        self._backend.before_fork()
        self._in_driver.acquire()

    def after_fork(self, *, is_child: bool) -> None:
        self._in_driver.release()
        self._backend.after_fork(is_child=is_child)
        if is_child:
            self.driver.forked(_seed())
            self._reset()


def _seed() -> str:
    """A worker's name starts with it, so it says where to look. Containers repeat both host and pid."""
    return f"{socket.gethostname()}:{os.getpid()}:{secrets.token_hex(8)}"
