// The Node twin of tests/python/hosts/crash_worker.py, which crashes.py runs beside it on one database.

import { openSync, writeSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { KalendsError, PostgresStore, Scheduler } from "kalends/scheduler";

const [url, log, lease] = process.argv.slice(2);
const output = openSync(log, "a");
const write = (what, fields) =>
  writeSync(output, `${JSON.stringify({ what, pid: process.pid, ...fields })}\n`);

async function work({ job, id, attempt, start }) {
  write("start", { job, run: id, attempt, time: start / 1000, language: "node" });
  await delay(Math.random() * 60);
  write("end", { run: id, attempt, time: Date.now() / 1000 });
}

function onNotice({ kind, job, first, last }) {
  if (kind === "overlap") write("skip", { job, first: first / 1000, last: last / 1000 });
}

const store = new PostgresStore(url, { lease: lease * 1000, poll: 100 });
const scheduler = new Scheduler({ store, handlers: { work, node: work }, onNotice, history: { count: 1e9 } });
const parent = process.ppid;
await scheduler.start();
while (process.ppid === parent) {
  try {
    write("promise", { run: await scheduler.trigger("work") });
  } catch (error) {
    if (!(error instanceof KalendsError)) throw error;
  }
  await delay(200);
}
await scheduler.stop();
