import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { test } from "node:test";
import { context, metrics, SpanKind, SpanStatusCode, trace } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import {
  AggregationTemporality,
  InMemoryMetricExporter,
  MeterProvider,
  PeriodicExportingMetricReader,
} from "@opentelemetry/sdk-metrics";
import { InMemorySpanExporter, SimpleSpanProcessor, TracerProvider } from "@opentelemetry/sdk-trace";
import { instrument } from "kalends/otel";
import { refusal } from "../support.js";
import { testEachHost } from "./hosts.js";
import { FlakyStore, HOUR, hourly, MINUTE, setUp } from "./support.js";

context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());

function telemetry(t) {
  const spans = new InMemorySpanExporter();
  const exporter = new InMemoryMetricExporter(AggregationTemporality.DELTA);
  const reader = new PeriodicExportingMetricReader({ exporter });
  const providers = {
    tracerProvider: new TracerProvider({ spanProcessors: [new SimpleSpanProcessor({ exporter: spans })] }),
    meterProvider: new MeterProvider({ readers: [reader] }),
  };
  t.after(() => {
    // The exporter waits on a timer.
    t.mock.timers.reset();
    return reader.shutdown();
  });
  return {
    providers,
    tracer: providers.tracerProvider.getTracer("test"),
    spans: () => spans.getFinishedSpans(),
    /** What was measured since the last call: for each metric, its points' attributes and values. */
    async measured() {
      exporter.reset();
      await reader.forceFlush();
      const all = exporter.getMetrics()[0]?.scopeMetrics[0]?.metrics ?? [];
      const points = ({ dataPoints }) =>
        dataPoints.map(({ attributes, value }) => [attributes, value.sum ?? value]);
      return Object.fromEntries(all.map((metric) => [metric.descriptor.name, points(metric)]));
    },
  };
}

const never = () => new Promise(() => {});

testEachHost("an attempt is a root span, and the parent of those that its handler makes", async (open, t) => {
  const { providers, tracer, spans } = telemetry(t);
  async function log(run) {
    await host.sleep(MINUTE);
    tracer.startSpan("query").end();
    if (run.job === "a") await host.scheduler.trigger("b");
  }
  const host = await open({ handlers: { log } });
  instrument(host.scheduler, providers);
  await host.scheduler.sync([hourly(), { id: "b", handler: "log" }]);
  await host.advance(HOUR + 5 * MINUTE);

  const [firstQuery, first, secondQuery, second] = spans();
  assert.deepEqual(
    [first.name, first.kind, first.status.code, first.instrumentationScope.name],
    ["kalends.run log", SpanKind.CONSUMER, SpanStatusCode.UNSET, "kalends"],
  );
  assert.deepEqual(first.attributes, {
    "kalends.job": "a",
    "kalends.run.id": "a@2027-01-04T01:00:00Z",
    "kalends.run.attempt": 1,
    "kalends.run.cause": "schedule",
    "kalends.handler": "log",
  });
  assert.deepEqual(
    [first, second, firstQuery, secondQuery].map((span) => span.parentSpanContext?.spanId),
    [undefined, undefined, first.spanContext().spanId, second.spanContext().spanId],
  );
});

test("a span ends with its attempt, and says why that failed", async (t) => {
  const { providers, spans } = telemetry(t);
  const handlers = {
    throws: () => Promise.reject(new RangeError("too far")),
    hangs: () => clock.sleep("1 day"),
  };
  const { scheduler, clock } = setUp(t, { handlers });
  instrument(scheduler, providers);
  await scheduler.sync([{ id: "throws" }, { id: "slow", handler: "hangs", timeout: "1m" }, { id: "hangs" }]);
  await scheduler.start();
  for (const id of ["throws", "slow", "hangs"]) await scheduler.trigger(id);
  await clock.advance("5m");
  await scheduler.cancel("hangs#1");
  await clock.advance("2 days");
  assert.deepEqual(
    spans().map(({ status, events }) => [
      status.code,
      events.map((event) => event.attributes["exception.type"]),
    ]),
    ["RangeError", "timeout", "cancelled"].map((type) => [SpanStatusCode.ERROR, [type]]),
  );
  assert.equal(spans()[0].status.message, "too far");
});

test("metrics count runs by handler and outcome, and time them in seconds", async (t) => {
  const { providers, measured } = telemetry(t);
  const { scheduler, clock } = setUp(t, { history: false, handlers: { log: () => clock.sleep("90s") } });
  instrument(scheduler, providers);
  await scheduler.add(hourly({ catchup: "latest" }));
  clock.jump(4 * HOUR + MINUTE);
  await scheduler.start();
  await clock.advance("10m");
  // A request has no time to be late for.
  await scheduler.trigger("a", { time: "2027-01-01" });
  await clock.advance("10m");
  const log = { "kalends.handler": "log" };
  assert.deepEqual(await measured(), {
    "kalends.runs": [
      [{ ...log, "kalends.outcome": "skipped" }, 3],
      [{ ...log, "kalends.outcome": "succeeded" }, 2],
    ],
    "kalends.run.duration": [[log, 180]],
    "kalends.run.lateness": [[log, 60]],
    "kalends.backlog": [[{}, 0]],
  });
});

test("the backlog is that of the schedulers that are started", async (t) => {
  const { providers, measured } = telemetry(t);
  const backlog = async () => (await measured())["kalends.backlog"]?.[0]?.[1];
  const schedulers = [];
  for (const requests of [3, 2]) {
    const { scheduler } = setUp(t, { concurrency: 1, handlers: { a: never } });
    instrument(scheduler, providers);
    await scheduler.add({ id: "a" });
    for (let count = 0; count < requests; count++) await scheduler.trigger("a");
    schedulers.push(scheduler);
  }
  assert.equal(await backlog(), undefined);
  for (const scheduler of schedulers) await scheduler.start();
  assert.equal(await backlog(), 3);
  await schedulers[0].stop({ timeout: 0 });
  assert.equal(await backlog(), 1);
});

test("a store that hangs holds up no other metric", async (t) => {
  const { providers, measured } = telemetry(t);
  const store = new FlakyStore();
  const { scheduler, clock } = setUp(t, { store });
  instrument(scheduler, providers);
  await scheduler.add(hourly());
  await scheduler.start();
  await clock.advance("1h");
  const gate = Promise.withResolvers();
  t.mock.method(store, "commit", () => gate.promise);
  const paused = scheduler.pause("a");
  await new Promise(setImmediate);
  const names = Object.keys(await measured());
  gate.resolve();
  await paused;
  assert.deepEqual(names, ["kalends.runs", "kalends.run.duration", "kalends.run.lateness"]);
});

test("it takes the global providers and another copy's scheduler, and can be undone", async (t) => {
  const { providers, spans, measured } = telemetry(t);
  trace.setGlobalTracerProvider(providers.tracerProvider);
  metrics.setGlobalMeterProvider(providers.meterProvider);
  const { scheduler, clock, ran } = setUp(t);
  const undo = createRequire(import.meta.url)("kalends/otel").instrument(scheduler);
  await scheduler.add(hourly());
  await scheduler.start();
  await clock.advance("1h");
  assert.equal((await measured())["kalends.runs"][0][1], 1);
  undo();
  await clock.advance("1h");
  assert.deepEqual([ran.length, spans().length, await measured()], [2, 1, {}]);
});

test("a tracer that throws costs no run", async (t) => {
  const logged = t.mock.method(console, "error", () => {});
  const { scheduler, ran } = setUp(t);
  instrument(scheduler, { tracerProvider: { getTracer: () => ({ startSpan: () => assert.fail() }) } });
  await scheduler.add(hourly());
  await scheduler.runDue("2027-01-04T01:00Z");
  assert.deepEqual([ran.length, logged.mock.callCount()], [1, 1]);
});

test("bad arguments are refused", (t) => {
  refusal(() => instrument({}), "invalid");
  refusal(() => instrument(setUp(t).scheduler, { tracer: {} }), "unknown_key");
});
