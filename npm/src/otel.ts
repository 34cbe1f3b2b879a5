/** Spans and metrics, through the OpenTelemetry API. Python's `kalends.otel` gives the same ones. */

import {
  context,
  type Meter,
  type MeterProvider,
  metrics,
  SpanKind,
  SpanStatusCode,
  type Tracer,
  type TracerProvider,
  trace,
} from "@opentelemetry/api";
import { refuseUnknown, toOptions } from "./arguments.js";
import type { Run } from "./engine/index.js";
import { KalendsError, kindOf, messageOf } from "./error.js";
import { realTime } from "./host/clock.js";
import type { RunRecord } from "./host/history.js";
import { OBSERVE, type Observable, type ObservedAttempt, type Observer } from "./host/observer.js";
import type { Scheduler } from "./host/scheduler.js";

/** Each defaults to the global one. */
export interface InstrumentOptions {
  readonly tracerProvider?: TracerProvider | undefined;
  readonly meterProvider?: MeterProvider | undefined;
}

declare const BUILT_VERSION: string;

const SCOPE = "kalends";
/** In seconds. The default buckets suit milliseconds. */
const BUCKETS = [
  0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 900, 3600, 14_400, 86_400,
];
/** A store that is slow must not hold up the program's other metrics. */
const BACKLOG_WAIT = 1000;

/**
 * Gives each attempt a span, which is current while its handler runs, and records the scheduler's metrics.
 *
 * @param scheduler a `Scheduler`, or a `DurableScheduler` itself and not its stub.
 * @returns a function that undoes it.
 */
export function instrument(scheduler: Pick<Scheduler, "rerun">, options?: InstrumentOptions): () => void {
  const { tracerProvider, meterProvider, ...unknown } = toOptions(options, "{ tracerProvider }");
  refuseUnknown(unknown, "tracerProvider and meterProvider");
  const observable = scheduler as unknown as Observable | undefined;
  if (typeof observable?.[OBSERVE] !== "function") {
    throw new KalendsError("invalid", `expected a Scheduler or a DurableScheduler, not ${kindOf(scheduler)}`);
  }
  const tracer = (tracerProvider ?? trace).getTracer(SCOPE, BUILT_VERSION);
  const meter = (meterProvider ?? metrics).getMeter(SCOPE, BUILT_VERSION);
  const observer: Observer & Counter = {
    start: (run) => startSpan(tracer, run),
    record: recorder(meter),
    countBacklog: promptly(() => observation.backlog()),
  };
  const observation = observable[OBSERVE](observer);
  // A Durable Object is evicted with no word. Workers with a compatibility date before 2025-05-05 have no WeakRef.
  const counter = globalThis.WeakRef ? new WeakRef(observer) : { deref: () => observer };
  const counters = backlogCounters(meter).add(counter);
  return () => {
    observation.end();
    counters.delete(counter);
  };
}

function startSpan(tracer: Tracer, run: Run): ObservedAttempt {
  const span = tracer.startSpan(`kalends.run ${run.handler}`, {
    kind: SpanKind.CONSUMER,
    // The current span is that of whatever woke the scheduler.
    root: true,
    attributes: {
      "kalends.job": run.job,
      "kalends.run.id": run.id,
      "kalends.run.attempt": run.attempt,
      "kalends.run.cause": run.cause,
      "kalends.handler": run.handler,
    },
  });
  return {
    around: (call) => context.with(trace.setSpan(context.active(), span), call),
    end(error) {
      if (error !== undefined) {
        span.recordException(error instanceof Error ? error : messageOf(error));
        span.setStatus({ code: SpanStatusCode.ERROR, message: messageOf(error) });
      }
      span.end();
    },
  };
}

function recorder(meter: Meter): Observer["record"] {
  const seconds = (name: string, description: string) =>
    meter.createHistogram(name, { description, unit: "s", advice: { explicitBucketBoundaries: BUCKETS } });
  const runs = meter.createCounter("kalends.runs", {
    description: "Attempts that ended, and dropped runs",
    unit: "{run}",
  });
  const duration = seconds("kalends.run.duration", "How long attempts took");
  const lateness = seconds("kalends.run.lateness", "How late scheduled runs started");
  const between = (from: Date, to: Date) => Math.max(to.getTime() - from.getTime(), 0) / 1000;

  return ({ handler, outcome, cause, attempt, time, start, end, count }: RunRecord) => {
    // Not the job's id, of which there may be any number.
    const attributes = { "kalends.handler": handler };
    if (outcome !== "running") {
      runs.add(count ?? 1, { ...attributes, "kalends.outcome": outcome });
      if (start && end) duration.record(between(start, end), attributes);
    } else if (start && attempt === 1 && (cause === "schedule" || cause === "after")) {
      lateness.record(between(time, start), attributes);
    }
  };
}

interface Counter {
  /** Undefined if the scheduler is not started, or its store gives no answer in time. */
  countBacklog(): Promise<number | undefined>;
}

function promptly(count: Counter["countBacklog"]): Counter["countBacklog"] {
  let counting: Promise<number | undefined> | undefined;
  return () =>
    new Promise((resolve) => {
      // A silent store must not gather a question for each collection. The scheduler reports its own outages.
      counting ??= count()
        .catch(() => undefined)
        .finally(() => (counting = undefined));
      const cancel = realTime.setTimer(() => resolve(undefined), BACKLOG_WAIT);
      void counting.then(resolve).then(cancel);
    });
}

type Counters = Set<{ deref(): Counter | undefined }>;

const countersByMeter = new WeakMap<Meter, Counters>();

/** A gauge keeps only the last value that it is given, so the schedulers of one meter are added up. */
function backlogCounters(meter: Meter): Counters {
  const known = countersByMeter.get(meter);
  if (known) return known;
  const counters: Counters = new Set();
  countersByMeter.set(meter, counters);
  const about = { description: "Runs that are due and have not started", unit: "{run}" };
  meter.createObservableGauge("kalends.backlog", about).addCallback(async (result) => {
    for (const counter of counters) if (!counter.deref()) counters.delete(counter);
    const answers = await Promise.all([...counters].map((counter) => counter.deref()?.countBacklog()));
    const counts = answers.filter((count) => count !== undefined);
    if (counts.length > 0) result.observe(counts.reduce((sum, count) => sum + count));
  });
  return counters;
}
