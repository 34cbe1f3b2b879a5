// What kill.test.js kills. With "drain", it runs what is due and exits.

import { appendFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { Scheduler } from "kalends/scheduler";

const [store, logFile, drain] = process.argv.slice(2);
const log = (kind, fields) => appendFileSync(logFile, `${JSON.stringify({ kind, ...fields })}\n`);

async function work({ id, attempt }) {
  log("began", { id, attempt });
  await delay(Math.random() * 30);
  log("done", { id });
}

const scheduler = new Scheduler({
  store,
  handlers: { work },
  onNotice: ({ kind, run }) => log(kind, { id: run }),
});

for (let n = 0; n < 8; n++) {
  const [id, period] = [`job-${n}`, 150 + 20 * n];
  if (await scheduler.get(id)) continue;
  const schedule = { every: { milliseconds: period } };
  const { next } = await scheduler.add({ id, handler: "work", schedule, overlap: n % 2 ? "allow" : "queue" });
  log("added", { id, first: next.getTime(), period });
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
