// What Cloudflare bills for one run of a repeating job in a Durable Object, as real workerd counts it.
// Name other built checkouts to compare them.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { builds } from "./builds.js";
import { printTable } from "./measure.js";

const RUNS = 4;

/** Each run notes the totals so far, so that two neighbours differ by one whole cycle. */
const WORKER = `
import { DurableScheduler } from "./workers.js";

const totals = { written: 0, read: 0, alarms: 0 };
const samples = [];

export class Counted extends DurableScheduler {
  constructor(ctx, env) {
    const { storage, storage: { sql } } = ctx;
    const [exec, setAlarm] = [sql.exec.bind(sql), storage.setAlarm.bind(storage)];
    sql.exec = (...query) => {
      const cursor = exec(...query);
      const rows = cursor.toArray();
      totals.written += cursor.rowsWritten;
      totals.read += cursor.rowsRead;
      return { toArray: () => rows };
    };
    storage.setAlarm = (time) => (totals.alarms++, setAlarm(time));
    super(ctx, env, { handlers: { job: () => samples.push({ ...totals }) } });
  }

  samples() {
    return samples;
  }
}

export default {
  async fetch(request, env) {
    const object = env.COUNTED.getByName("only");
    if (request.method === "PUT") await object.add({ id: "job", schedule: { every: "2s" } });
    return Response.json(await object.samples());
  },
};`;

async function measure({ name, dist }) {
  const modulesRoot = join(dist, "workerd-full");
  const toModule = (file) => ({
    type: file.endsWith(".wasm") ? "CompiledWasm" : "ESModule",
    path: join(modulesRoot, file),
  });
  const main = { ...toModule("counted.js"), contents: WORKER };
  const worker = new Miniflare(
    convertV4MiniflareOptions({
      cf: false,
      host: "127.0.0.1",
      modulesRoot,
      modules: [main, ...readdirSync(modulesRoot).map(toModule)],
      compatibilityDate: "2026-01-01",
      durableObjects: { COUNTED: { className: "Counted", useSQLite: true } },
    }),
  );
  try {
    const call = async (method) => (await worker.dispatchFetch("http://127.0.0.1/", { method })).json();
    let samples = await call("PUT");
    for (; samples.length < RUNS + 2; samples = await call("GET")) await delay(500);
    const each = (total) => String((samples[RUNS + 1][total] - samples[1][total]) / RUNS);
    return [name, each("written"), each("alarms"), each("read")];
  } finally {
    await worker.dispose();
  }
}

const rows = [];
for (const build of builds()) rows.push(await measure(build));
printTable([["One run of a repeating job", "Rows written", "Alarms set", "Rows read"], ...rows]);
