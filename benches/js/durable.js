// The CPU time of a Durable Object's full pass as its jobs grow, against the free plan's allowance. It runs in
// Node, on simulated storage, because workerd's clock stands still during computation.

import { DurableScheduler } from "kalends/workers";
import { Storage } from "../../tests/js/host/durable-storage.js";
import { formatNanos, median, printTable } from "./measure.js";

const ALLOWANCE = 10e6;
const BATCH = 200;
const PASSES = 20;
const RUNS_PER_PASS = 10;
const schedule = { cron: "0 9 * * MON-FRI", timezone: "America/New_York" };

function cpuNanos() {
  const { user, system } = process.threadCpuUsage();
  return (user + system) * 1000;
}

async function measure(jobs) {
  let runs = 0;
  const state = { storage: new Storage(), waitUntil() {} };
  const wake = () => new DurableScheduler(state, {}, { handlers: { remind: () => runs++ } });
  Date.now = () => Date.parse("2027-01-04T00:00Z");
  const first = wake();
  const add = (user) => first.add({ id: `user-${user}`, handler: "remind", schedule });
  for (let from = 0; from < jobs; from += BATCH) {
    await Promise.all(Array.from({ length: BATCH }, (_, at) => add(from + at)));
  }

  Date.now = () => Date.parse("2027-01-04T14:00Z");
  const passes = [];
  for (let pass = 0; pass < PASSES; pass++) {
    const start = cpuNanos();
    await wake().alarm();
    passes.push(cpuNanos() - start);
  }
  if (runs !== PASSES * RUNS_PER_PASS) throw new Error(`the passes made ${runs} runs`);
  const share = `${Math.round((100 * median(passes)) / ALLOWANCE)}%`;
  return [jobs.toLocaleString("en"), formatNanos(median(passes)), formatNanos(Math.max(...passes)), share];
}

const rows = [];
for (const jobs of [200, 2000, 20_000]) rows.push(await measure(jobs));
printTable([["Jobs due in one object", "Median pass", "Slowest pass", "Median, of 10 ms"], ...rows]);
