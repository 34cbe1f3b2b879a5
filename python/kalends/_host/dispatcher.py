"""The loop of a started scheduler: take a step, start what it gave, sleep."""

import asyncio
import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from datetime import datetime, timedelta

from kalends._engine import Notice
from kalends._errors import KalendsError
from kalends._host.clock import Clock
from kalends._host.ledger import Cutoff, End, Ledger, Step, Ticket
from kalends._host.reporter import about_run, about_store, logger
from kalends._host.runner import Attempt, Runner
from kalends._native import Run
from kalends.testing import ManualClock

STOP_TIMEOUT = 30.0
_FIRST_RETRY = 1.0


class Dispatcher:
    """Runs on a thread of its own, from one start to the next stop or the cutoff."""

    def __init__(
        self,
        ledger: Ledger,
        clock: Clock,
        concurrency: int,
        report: Callable[[Notice], None],
        loop: asyncio.AbstractEventLoop | None,
        cutoff: Cutoff | None,
    ) -> None:
        self.cutoff = cutoff
        self._is_frozen = cutoff is not None and cutoff.frozen
        self.done: Future[list[Run]] = Future()
        """Set when the loop has ended; with a cutoff, to the runs that it started."""
        self._ledger = ledger
        self._clock = clock
        self._concurrency = concurrency
        self._report = report
        self._runner = Runner(loop, self._ended)
        self._thread = threading.Thread(target=self._main, name="kalends-scheduler", daemon=True)

        # Shared with other threads.
        self._changed = threading.Condition()
        self._attempts: dict[Ticket, Attempt] = {}
        self._ends: list[End] = []
        self._notices: list[Notice] = []
        self._poked = self._busy = True
        # On the monotonic clock: a stop must end even if the scheduler's own clock stands still.
        self._signal_at = self._give_up_at = math.inf

        self._started: list[Run] = []
        self._failure: Exception | None = None
        self._retry = _FIRST_RETRY
        self._has_timed_out = False
        self._timer_for: datetime | None = None
        self._timer_is_set = False
        self._cancel_timer: Callable[[], None] = lambda: None

    @property
    def is_stopping(self) -> bool:
        return self._give_up_at < math.inf

    def start(self) -> None:
        self.done.set_running_or_notify_cancel()
        if isinstance(self._clock, ManualClock) and self.cutoff is None:
            self._clock._follow(self)
        self._thread.start()

    def poke(self) -> None:
        """Asks for a step."""
        with self._changed:
            self._poked = True
            self._changed.notify_all()

    def request_stop(self, grace: float, timeout: float) -> None:
        with self._changed:
            self._signal_at = min(self._signal_at, time.monotonic() + grace)
            self._give_up_at = min(self._give_up_at, time.monotonic() + grace + timeout)
            self.poke()

    def awaits_caller(self, *, blocking: bool) -> bool:
        """Whether a stop waits for the calling code, which therefore must not wait for the stop."""
        runner = self._runner
        is_own_thread = threading.current_thread() is self._thread
        return is_own_thread or runner.is_inside_handler() or (blocking and runner.is_on_loop())

    def settle(self, patience: float, excused: set[Attempt]) -> None:
        """Takes steps until no handler is left but those that outlast `patience`, which join `excused`."""
        with self._changed:
            self.poke()
            while True:
                self._changed.wait_for(lambda: self.done.done() or not (self._poked or self._busy))
                if self.done.done() or excused.issuperset(self._attempts.values()):
                    return
                if (
                    patience
                    and self._runner.is_on_loop()
                    and any(a.is_async for a in self._attempts.values())
                ):
                    hint = "use `await clock.advance_async(...)`"
                    raise KalendsError("advance blocks the event loop that its handlers need", hint=hint)
                if not self._changed.wait(patience):
                    excused.update(self._attempts.values())

    def _main(self) -> None:
        try:
            try:
                while self._pass():
                    self._wait()
            finally:
                self._cancel_timer()
                self._runner.close()
                if self.is_stopping:
                    self._ledger.close()
        except BaseException as error:
            self.done.set_exception(error)
            if error is not self._failure:
                logger.exception("the scheduler has stopped")
        else:
            self.done.set_result(self._started)
        self.poke()

    def _wait(self) -> None:
        with self._changed:
            self._busy = False
            self._changed.notify_all()
            if self.is_stopping:
                limit = min(self._signal_at, self._give_up_at) - time.monotonic()
                self._changed.wait_for(lambda: self._poked, min(limit, threading.TIMEOUT_MAX))
            else:
                self._changed.wait_for(lambda: self._poked)
            self._busy = True

    def _pass(self) -> bool:
        """Takes one step. False if it was the last."""
        with self._changed:
            self._poked = False
            now = self._ledger.now(self.cutoff)
            self._end_overdue(now)
            ends = self._ends.copy()
            free = 0 if self.is_stopping else self._concurrency - len(self._attempts)
            was_idle = not self._attempts
            # Taken with the ends, so that each `threw` comes just before its `failed`.
            notices, self._notices = self._notices, []
        for notice in notices:
            self._report(notice)
        try:
            step = self._ledger.step(ends, self.cutoff, free)
        except Exception as error:
            return self._back_off(error, now, was_idle)
        self._failure, self._retry = None, _FIRST_RETRY
        self._dispatch(step, len(ends))
        self._report_engine_notices()
        is_due = step.wake is not None and step.wake <= step.now
        if was_idle and not step.start and (self.is_stopping or (self.cutoff and not is_due)):
            # A stop that came during the step needs no other: nothing is in progress or unsaved.
            return False
        if is_due:
            self.poke()
        else:
            self._set_timer(self._next_expiry() if self._is_frozen else step.wake)
        return True

    def _back_off(self, error: Exception, now: datetime, was_idle: bool) -> bool:
        if self._failure is None:
            self._report(about_store(error, now))
        self._failure = error
        self._report_engine_notices()
        if was_idle and (self.cutoff or (self.is_stopping and self._ends)):
            raise error
        if was_idle and self.is_stopping:
            return False
        self._set_timer(self._clock.now() + timedelta(seconds=self._retry))
        self._retry = min(self._retry * 2, Ledger.poll)
        return True

    def _dispatch(self, step: Step, saved_ends: int) -> None:
        with self._changed:
            del self._ends[:saved_ends]
            for ticket in step.cancel:
                self._abandon(ticket, step.now)
            for run in step.start:
                attempt = self._attempts[run.id, run.attempt] = Attempt(
                    run, self._ledger.handlers[run.handler]
                )
                if self.cutoff:
                    self._started.append(run)
                attempt.expires = run.deadline and self._clock.now() + (run.deadline - step.now)
                try:
                    self._runner.start(attempt)
                except RuntimeError as error:  # The system has no thread to spare.
                    self._ended(attempt, error)

    def _ended(self, attempt: Attempt, error: BaseException | None) -> None:
        run = attempt.run
        with self._changed:
            if self._attempts.get((run.id, run.attempt)) is not attempt:
                return
            del self._attempts[run.id, run.attempt]
            now = self._ledger.now(self.cutoff)
            was_stopped = self.is_stopping and (
                run.cancelled.is_set() or isinstance(error, asyncio.CancelledError)
            )
            self._ends.append(End(run, now, error, finished=error is None or not was_stopped))
            if error is not None and not was_stopped:
                self._notices.append(about_run("threw", run, now, "raised", error))
            self.poke()

    def _abandon(self, ticket: Ticket, now: datetime) -> None:
        """Signals an attempt and frees its slot. Its late end is ignored."""
        if attempt := self._attempts.pop(ticket, None):
            if not attempt.run.cancelled.is_set():
                attempt.cancel()
            if not attempt.is_async:
                fate = "was cancelled, but its thread may still be running"
                self._notices.append(about_run("stuck", attempt.run, now, fate))
            self.poke()

    def _end_overdue(self, now: datetime) -> None:
        if time.monotonic() >= self._signal_at:
            self._signal_at = math.inf
            for attempt in self._attempts.values():
                if not attempt.run.cancelled.is_set():
                    attempt.cancel()
        if time.monotonic() >= self._give_up_at:
            for ticket, attempt in list(self._attempts.items()):
                self._ends.append(End(attempt.run, now, finished=False))
                self._abandon(ticket, now)
        # A step finds the timeouts, unless its time stands still or it fails.
        for ticket, attempt in list(self._attempts.items()) if self._is_frozen or self._failure else ():
            if attempt.run.deadline and attempt.expires and attempt.expires <= self._clock.now():
                # The engine takes an end that comes after the deadline as a timeout.
                self._ends.append(End(attempt.run, attempt.run.deadline + timedelta(milliseconds=1)))
                self._abandon(ticket, now)
                self._has_timed_out = self._is_frozen

    def _next_expiry(self) -> datetime | None:
        with self._changed:
            return min((each.expires for each in self._attempts.values() if each.expires), default=None)

    def _set_timer(self, wake: datetime | None) -> None:
        if self._timer_is_set and wake == self._timer_for:
            return
        self._cancel_timer()
        delay = math.inf if wake is None else max((wake - self._clock.now()).total_seconds(), 0)
        # A manual clock tells of its own steps, so it need not be woken a million times to cross a year.
        if not isinstance(self._clock, ManualClock):
            delay = min(delay, self._ledger.poll)
        self._timer_for, self._timer_is_set = wake, delay < math.inf
        if self._timer_is_set:
            self._cancel_timer = self._clock.set_timer(delay, self._timer_fired)

    def _timer_fired(self) -> None:
        self._timer_is_set = False
        self.poke()

    def _report_engine_notices(self) -> None:
        for notice in self._ledger.notices():
            # A timeout puts its job ahead of a frozen time, which is no fault of the clock.
            if not (notice.kind == "clock" and self._has_timed_out):
                self._report(notice)
