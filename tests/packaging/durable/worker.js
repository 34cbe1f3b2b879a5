// Passes each request, a JSON list of a method and its arguments, to the object that the path names.

import { MeterProvider, MetricReader } from "@opentelemetry/sdk-metrics";
import { instrument } from "kalends/otel";
import { DurableScheduler } from "kalends/workers";

const reader = new MetricReader();
const meterProvider = new MeterProvider({ readers: [reader] });

export class Jobs extends DurableScheduler {
  #ran = [];
  #notices = [];

  constructor(ctx, env) {
    const handlers = { log: (run) => this.#ran.push(run.id) };
    super(ctx, env, {
      handlers,
      calendars: { open: "weekdays" },
      history: true,
      onNotice: ({ kind }) => this.#notices.push(kind),
    });
    instrument(this, { meterProvider });
  }

  notices() {
    return this.#notices;
  }

  async backlog() {
    const [{ metrics }] = (await reader.collect()).resourceMetrics.scopeMetrics;
    return metrics.find(({ descriptor }) => descriptor.name === "kalends.backlog").dataPoints[0].value;
  }

  ran() {
    return this.#ran;
  }

  storage(method) {
    return this.ctx.storage[method]();
  }

  execute(sql) {
    return this.ctx.storage.sql.exec(sql).toArray();
  }
}

export default {
  async fetch(request, env) {
    const [method, ...values] = await request.json();
    const object = env.JOBS.getByName(new URL(request.url).pathname);
    return Response.json((await object[method](...values)) ?? null);
  },
};
