"""`kalends.otel`, with the real SDK."""

import asyncio
import threading
from contextlib import closing

import pytest
from opentelemetry import trace
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader
from opentelemetry.sdk.trace import Span, TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from kalends import MemoryStore, otel
from support import HOURLY, PATIENCE, code_of, eventually, run_python


class Telemetry:
    def __init__(self):
        self.exporter, self.reader = InMemorySpanExporter(), InMemoryMetricReader()
        self.tracers, self.meters = TracerProvider(), MeterProvider([self.reader])
        self.tracers.add_span_processor(SimpleSpanProcessor(self.exporter))

    def instrument(self, scheduler):
        return otel.instrument(scheduler, tracer_provider=self.tracers, meter_provider=self.meters)

    @property
    def spans(self):
        return self.exporter.get_finished_spans()

    def points(self, name):
        data = self.reader.get_metrics_data()
        scopes = [scope for each in data.resource_metrics for scope in each.scope_metrics] if data else []
        found = [it for scope in scopes if scope.scope.name == "kalends" for it in scope.metrics]
        return [point for metric in found if metric.name == name for point in metric.data.data_points]

    @property
    def backlog(self):
        return [point.value for point in self.points("kalends.backlog")]

    @property
    def outcomes(self):
        return {point.attributes["kalends.outcome"]: point.value for point in self.points("kalends.runs")}

    def close(self):
        self.tracers.shutdown()
        self.meters.shutdown()


@pytest.fixture
def telemetry():
    with closing(Telemetry()) as telemetry:
        yield telemetry


@pytest.mark.parametrize("kind", ["thread", "async", "awaitable"])
def test_the_span_is_current_in_the_handler(make, clock, telemetry, kind):
    tracer = telemetry.tracers.get_tracer("app")

    def plain(run):
        tracer.start_span(run.job).end()

    async def coroutine(run):
        await asyncio.sleep(0)
        plain(run)

    handler = {"thread": plain, "async": coroutine, "awaitable": lambda run: coroutine(run)}[kind]
    with tracer.start_as_current_span("deploy"), make(handlers={"work": handler}) as scheduler:
        telemetry.instrument(scheduler)
        scheduler.sync({**HOURLY, "id": id, "handler": "work"} for id in "ab")
        clock.advance("1h")
    children = {span.name: span for span in telemetry.spans}
    spans = [span for span in telemetry.spans if span.instrumentation_scope.name == "kalends"]
    assert len(spans) == 2
    for span in spans:
        job = span.attributes["kalends.job"]
        assert (span.name, span.kind, span.parent) == ("kalends.run work", trace.SpanKind.CONSUMER, None)
        assert (span.status.is_ok, children[job].parent.span_id) == (True, span.context.span_id)
        assert span.attributes == {
            "kalends.job": job,
            "kalends.handler": "work",
            "kalends.run.id": f"{job}@2027-01-04T01:00:00Z",
            "kalends.run.attempt": 1,
            "kalends.run.cause": "schedule",
        }


def test_a_failure_and_its_retry_are_two_spans(make, clock, telemetry):
    with make(history=False) as scheduler:
        telemetry.instrument(scheduler)
        scheduler.add({**HOURLY, "retry": {"attempts": 2, "delay": "1m"}}, lambda run: 1 / (run.attempt - 1))
        clock.advance("70m")
    failed, retried = telemetry.spans
    assert failed.status.description == "ZeroDivisionError: division by zero"
    assert [event.attributes["exception.type"] for event in failed.events] == ["ZeroDivisionError"]
    assert (failed.status.is_ok, retried.status.is_ok) == (False, True)
    assert telemetry.outcomes == {"failed": 1, "succeeded": 1}
    assert [point.count for point in telemetry.points("kalends.run.lateness")] == [1]


@pytest.mark.parametrize("outcome", ["timeout", "cancelled"])
def test_the_span_ends_with_the_attempt_though_its_thread_goes_on(make, clock, held, telemetry, outcome):
    with make() as scheduler:
        telemetry.instrument(scheduler)
        scheduler.add({"id": "work", "timeout": "1m"}, held)
        id = scheduler.trigger("work")
        eventually(lambda: held)
        if outcome == "cancelled":
            scheduler.cancel(id)
        clock.advance("2m", patience=0)
        assert ([span.status.is_ok for span in telemetry.spans], telemetry.outcomes) == (
            [False],
            {outcome: 1},
        )
        held.gate.set()
    assert len(telemetry.spans) == 1


def test_metrics_are_by_handler_and_in_seconds(make, clock, telemetry):
    with make(handlers={"slow": lambda run: clock.jump("20s")}) as scheduler:
        telemetry.instrument(scheduler)
        scheduler.add({**HOURLY, "handler": "slow", "catchup": "latest"})
        clock.jump("4h3m")
        clock.advance(0)
        scheduler.trigger("report", time="2020-01-01")
        clock.advance(0)
    [duration], [lateness] = map(telemetry.points, ["kalends.run.duration", "kalends.run.lateness"])
    assert telemetry.outcomes == {"skipped": 3, "succeeded": 2}
    assert (duration.count, duration.sum, lateness.count, lateness.sum) == (2, 40, 1, 180)
    assert duration.attributes == lateness.attributes == {"kalends.handler": "slow"}
    assert duration.bucket_counts[duration.explicit_bounds.index(30)] == 2


def test_the_backlog_is_reported_only_while_started(make, held, telemetry, tmp_path):
    scheduler = make(tmp_path / "jobs.db", concurrency=1)
    telemetry.instrument(scheduler)
    assert (telemetry.backlog, list(tmp_path.iterdir())) == ([], [])
    with scheduler:
        scheduler.add({"id": "work"}, held)
        for _ in range(3):
            scheduler.trigger("work")
        eventually(lambda: held)
        assert telemetry.backlog == [2]
        held.gate.set()
        eventually(lambda: telemetry.backlog == [0])
    assert telemetry.backlog == []


def test_a_silent_store_does_not_hang_a_collection(make, telemetry, monkeypatch, caplog):
    class Silent(MemoryStore):
        def commit(self, records):
            entered.set()
            assert answers.wait(PATIENCE)

    entered, answers = threading.Event(), threading.Event()
    monkeypatch.setattr(otel, "_PATIENCE", 0.05)
    scheduler = make(Silent())
    telemetry.instrument(scheduler)
    scheduler.start()
    adding = threading.Thread(target=scheduler.add, args=[HOURLY])
    adding.start()
    assert entered.wait(PATIENCE)
    assert (telemetry.backlog, telemetry.backlog, caplog.messages) == ([], [], [])
    answers.set()
    adding.join()
    eventually(lambda: telemetry.backlog == [0])


def test_undoing_and_instrumenting_again(make, clock, calls, telemetry):
    with make() as scheduler:
        scheduler.add(HOURLY, calls)
        undo = telemetry.instrument(scheduler)
        undo()
        undo()
        clock.advance("1h")
        assert (telemetry.spans, telemetry.outcomes, telemetry.backlog) == ((), {}, [])
        telemetry.instrument(scheduler)
        clock.advance("1h")
        assert (len(telemetry.spans), telemetry.outcomes, telemetry.backlog) == (1, {"succeeded": 1}, [0])


@pytest.mark.parametrize("hook", ["start", "end"])
def test_a_span_that_raises_costs_no_run(make, clock, calls, telemetry, caplog, monkeypatch, hook):
    monkeypatch.setattr(Span, hook, lambda *_, **__: 1 / 0)
    with make() as scheduler:
        telemetry.instrument(scheduler)
        scheduler.add(HOURLY, calls)
        clock.advance("1h")
    assert telemetry.outcomes == {"succeeded": 1}
    assert caplog.messages == ["instrumentation raised for: report@2027-01-04T01:00:00Z"]


def test_only_a_scheduler_is_taken(make):
    assert code_of(lambda: otel.instrument(make().aio)) == "invalid"


def test_global_providers_may_be_set_afterwards():
    done = run_python("""
from kalends import Scheduler, otel
from opentelemetry import metrics
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader

scheduler, reader = Scheduler(), InMemoryMetricReader()
otel.instrument(scheduler)
metrics.set_meter_provider(MeterProvider([reader]))
scheduler.add({"id": "work"}, id)
scheduler.trigger("work")
scheduler.run_due()
scheduler.start()
print(*sorted(it.name for it in reader.get_metrics_data().resource_metrics[0].scope_metrics[0].metrics))
""")
    assert (done.stdout, done.stderr) == ("kalends.backlog kalends.run.duration kalends.runs\n", "")
