// What kill.test.js kills. With "drain", it runs what is due and exits.

import { setTimeout as delay } from "node:timers/promises";
import { Scheduler } from "kalends/scheduler";
import { appendLine, journalStore } from "./journal-store.js";

const [storeKind, file, logFile, drain] = process.argv.slice(2);
const log = (kind, fields) => appendLine(logFile, { kind, ...fields });

async function work({ id, job, attempt, start }) {
  log("began", { id, job, attempt, start: start.getTime(), pid: process.pid });
  await delay(job === "held" && attempt === 1 ? 1e6 : Math.random() * 30);
  log("done", { id, attempt });
  setImmediate(() => log("over", { id, attempt, time: Date.now() }));
}

const scheduler = new Scheduler({
  store: storeKind === "SQLite" ? file : journalStore(file),
  handlers: { work },
  onNotice: ({ kind, run }) => log(kind, { id: run }),
});

for (let n = 0; n < 9; n++) {
  const [id, period, overlap] = [`job-${n}`, 150 + 20 * n, ["allow", "queue", undefined][n % 3]];
  if (await scheduler.get(id)) continue;
  const schedule = { every: { milliseconds: period } };
  const { next } = await scheduler.add({ id, handler: "work", schedule, overlap });
  log("added", { job: id, first: next.getTime(), period, skips: !overlap });
}
if (!(await scheduler.get("held"))) {
  await scheduler.add({ id: "held", handler: "work" });
  log("accepted", { id: await scheduler.trigger("held") });
}
await scheduler.add({ id: "orders", handler: "work", on: { one: { with: { type: "order" } } } });

if (drain) {
  await scheduler.runDue();
  await scheduler.stop();
} else {
  await scheduler.start();
  console.log("started");
  for (;;) {
    const [id] = await scheduler.emit({
      specversion: "1.0",
      id: crypto.randomUUID(),
      source: "/shop",
      type: "order",
    });
    log("accepted", { id });
    await delay(40);
  }
}
