"""OpenTelemetry spans and metrics for a scheduler. It needs the `otel` extra."""

import threading
import weakref
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import AbstractContextManager, suppress
from functools import partial

from kalends._engine import RunRecord
from kalends._errors import KalendsError
from kalends._host.operations import Operations
from kalends._host.scheduler import Scheduler
from kalends._native import VERSION, Run

try:
    from opentelemetry import metrics, trace
    from opentelemetry.context import Context
except ImportError as error:
    raise ImportError('kalends.otel needs OpenTelemetry: pip install "kalends[otel]"') from error

__all__ = ["instrument"]

_SCOPE = "kalends"
# In seconds. The SDK's own suit milliseconds.
_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 900, 3600, 14_400, 86_400)
# How long a collection waits for a store to count its backlog.
_PATIENCE = 1.0

# The SDK keeps only the first callback of a gauge, and for ever, so that one must find every scheduler.
_observers: "weakref.WeakSet[_Observer]" = weakref.WeakSet()
_lock = threading.Lock()


def instrument(
    scheduler: Scheduler,
    *,
    tracer_provider: trace.TracerProvider | None = None,
    meter_provider: metrics.MeterProvider | None = None,
) -> Callable[[], None]:
    """Gives each attempt a span, and records metrics. Returns a function that undoes this.

    The providers default to the global ones.
    """
    if not isinstance(scheduler, Scheduler):
        raise KalendsError(f"expected a Scheduler, not {type(scheduler).__name__}")
    operations = scheduler._operations
    observer = _Observer(operations, tracer_provider, meter_provider)
    operations.loop.observe(observer)
    with _lock:
        _observers.add(observer)

    def undo() -> None:
        operations.loop.unobserve(observer)
        with _lock:
            _observers.discard(observer)

    return undo


class _Trace:
    def __init__(self, span: trace.Span) -> None:
        self._span = span

    def scope(self) -> AbstractContextManager[object]:
        # What a handler raises after its timeout is no part of the attempt.
        return trace.use_span(self._span, record_exception=False, set_status_on_exception=False)

    def end(self, error: BaseException | None, nanoseconds: int) -> None:
        try:
            if error is not None:
                self._span.set_status(trace.StatusCode.ERROR, f"{type(error).__name__}: {error}")
                self._span.record_exception(error, timestamp=nanoseconds)
        finally:
            self._span.end(nanoseconds)


class _Observer:
    def __init__(
        self,
        operations: Operations,
        tracer_provider: trace.TracerProvider | None,
        meter_provider: metrics.MeterProvider | None,
    ) -> None:
        self.meter_provider = meter_provider
        self._operations = operations
        self._counting: Future[int | None] | None = None
        self._tracer = trace.get_tracer(_SCOPE, VERSION, tracer_provider)
        meter = metrics.get_meter(_SCOPE, VERSION, meter_provider)
        histogram = partial(meter.create_histogram, unit="s", explicit_bucket_boundaries_advisory=_BUCKETS)
        self._runs = meter.create_counter("kalends.runs", "{run}", "Attempts that ended, and dropped runs")
        self._duration = histogram("kalends.run.duration", description="How long attempts took")
        self._lateness = histogram("kalends.run.lateness", description="How late scheduled runs started")
        meter.create_observable_gauge(
            "kalends.backlog",
            [lambda _: _backlog(meter_provider)],
            "{run}",
            "Runs that are due and have not started",
        )

    def begin(self, run: Run) -> _Trace:
        attributes: dict[str, str | int] = {
            "kalends.job": run.job,
            "kalends.run.id": run.id,
            "kalends.run.attempt": run.attempt,
            "kalends.run.cause": run.cause,
            "kalends.handler": run.handler,
        }
        name = f"kalends.run {run.handler}"
        return _Trace(self._tracer.start_span(name, Context(), trace.SpanKind.CONSUMER, attributes))

    def record(self, record: RunRecord) -> None:
        handler = {"kalends.handler": record.handler}
        if record.outcome != "running":
            self._runs.add(record.count or 1, {**handler, "kalends.outcome": record.outcome})
        if record.start is None:
            return
        # Timestamps, as two datetimes of one zone subtract by their wall times.
        start = record.start.timestamp()
        if record.end is not None:
            self._duration.record(max(record.end.timestamp() - start, 0), handler)
        elif record.attempt == 1 and record.cause in ("schedule", "after"):
            self._lateness.record(max(start - record.time.timestamp(), 0), handler)

    def count_backlog(self) -> int | None:
        """None if the scheduler is not started, or its store gives no answer in time."""
        with suppress(Exception):
            # A silent store must not gather a question for each collection.
            if self._counting is None or self._counting.done():
                self._counting = self._operations.backlog()
            return self._counting.result(_PATIENCE)
        return None


def _backlog(provider: metrics.MeterProvider | None) -> list[metrics.Observation]:
    default = metrics.get_meter_provider()
    with _lock:
        observers = [each for each in _observers if (each.meter_provider or default) is (provider or default)]
    counts = [observer.count_backlog() for observer in observers]
    known = [count for count in counts if count is not None]
    return [metrics.Observation(sum(known))] if known else []
