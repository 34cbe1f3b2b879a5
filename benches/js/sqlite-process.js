// One measurement of sqlite.js. It prints its result as JSON.

import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { pathToFileURL } from "node:url";

const [dist, task, store, number] = process.argv.slice(2);
const { Scheduler } = await import(pathToFileURL(join(dist, "node-full/scheduler.js")));

const BATCH = 1000;
const schedule = { cron: "0 9 * * *", timezone: "America/New_York", start: "2100-01-01" };
let runs = 0;
const handlers = { remind: () => runs++ };
const scheduler = new Scheduler({
  store,
  handlers,
  concurrency: task === "drain" ? Number(number) : undefined,
});

const TASKS = {
  async fill() {
    const add = (user) =>
      scheduler.add({ id: `user-${user}`, handler: "remind", schedule, payload: { user } });
    for (let from = 0; from < number; from += BATCH) {
      await Promise.all(Array.from({ length: BATCH }, (_, at) => add(from + at)));
    }
  },

  /** Opening the file counts, as one build reads its jobs then and another as they fall due. */
  async drain() {
    const [start, before] = [performance.now(), process.cpuUsage()];
    await scheduler.runDue("2100-01-01T15:00Z");
    const { user, system } = process.cpuUsage(before);
    return { runs, seconds: (performance.now() - start) / 1000, cpu: (user + system) / 1e6 };
  },

  async idle() {
    await scheduler.start();
    await delay(1500);
    globalThis.gc();
    return process.memoryUsage.rss();
  },
};

console.log(JSON.stringify((await TASKS[task]()) ?? null));
await scheduler.stop();
