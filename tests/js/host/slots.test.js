// One job must not cost the others their runs.

import assert from "node:assert/strict";
import { WORKER_LIMITS } from "kalends/workers";
import { testEachHost } from "./hosts.js";
import { at, DAY, event, HOUR, hourly, MINUTE, SECOND } from "./support.js";

const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));

testEachHost("of ten runs in progress, only the one that kills the process fails", async (open) => {
  let isDying = false;
  function work(run) {
    isDying ||= run.job === "job-4";
    return host.sleep(5 * SECOND).then(() => host.log(run));
  }
  const options = { handlers: { work } };
  const host = await open(options);
  const ids = times(10, (n) => `job-${n}`);
  for (const id of ids) await host.scheduler.add({ id, handler: "work", schedule: "1 0 * * *" });
  await host.advance(MINUTE - SECOND);
  let crashes = 0;
  for (let step = 0; step < 100; step++) {
    await host.advance(3 * SECOND);
    if (!isDying) continue;
    [isDying, crashes] = [false, crashes + 1];
    await host.restart(options);
  }
  const outcomes = (await host.scheduler.jobs()).map(({ last }) => last?.outcome);
  assert.deepEqual(
    outcomes,
    ids.map((id) => (id === "job-4" ? "failed" : "succeeded")),
  );
  assert.deepEqual([crashes, host.ran.length], [5, 9]);
});

for (const [what, policy] of [
  ["", {}],
  [", even if that is later than its grace", { grace: "1m" }],
]) {
  testEachHost(`a scheduled run takes the next slot from a backfill${what}`, async (open) => {
    const host = await open({ concurrency: 2, handlers: { slow: () => host.sleep(7 * MINUTE) } });
    await host.scheduler.add({ id: "old", handler: "slow", schedule: "0 12 * * *", overlap: "allow" });
    await host.scheduler.add(hourly(policy));
    await host.scheduler.backfill("old", "2026-01-01", "2027-01-01");
    await host.advance(62 * MINUTE);
    assert.deepEqual(host.ran, []);
    await host.advance(MINUTE);
    assert.deepEqual(host.ran, [at("01:00")]);
  });
}

testEachHost("a job's own backfill does not make it skip an occurrence", async (open) => {
  const host = await open({ handlers: { slow: (run) => host.log(run) ?? host.sleep(7 * MINUTE) } });
  await host.scheduler.add(hourly({ handler: "slow", schedule: "0 1 * * *" }));
  await host.scheduler.backfill("a", "2026-12-01", "2026-12-13");
  await host.advance(2 * HOUR);
  assert.deepEqual([host.ran.length, host.ran.indexOf(at("01:00"))], [13, 9]);
  assert.ok(!host.kinds().includes("overlap"));
});

testEachHost("a job with no handler fills up, and a live one still gets every event", async (open) => {
  const host = await open({ limits: { requests: 3 } });
  const on = { one: { with: { type: "order" } } };
  await host.scheduler.add({ id: "abandoned", on });
  await host.scheduler.add({ id: "live", handler: "log", on });
  for (const id of ["1", "2", "3", "4", "5", "5"]) {
    const sent = host.scheduler.emit(event(id));
    await (id <= "3" ? sent : assert.rejects(sent, { code: "queue_full", message: /abandoned/ }));
    await host.advance(SECOND);
  }
  assert.deepEqual(
    host.ran,
    times(5, (n) => `live#${n + 1} 1`),
  );

  await host.restart({ limits: { requests: 3 }, handlers: { abandoned: host.log } });
  await host.advance(HOUR);
  assert.deepEqual(await host.scheduler.emit(event("5")), ["abandoned#4"]);
});

testEachHost("handlers that hang in every slot are reported once a run has waited a minute", async (open) => {
  const host = await open({ concurrency: 2, handlers: { hang: () => host.sleep(DAY) } });
  for (const id of ["x", "y"]) await host.scheduler.add({ id, handler: "hang", schedule: "50 0 * * *" });
  await host.scheduler.add(hourly());
  await host.advance(HOUR + 59 * SECOND);
  assert.deepEqual(host.kinds(), []);
  await host.advance(10 * MINUTE);
  assert.deepEqual(
    host.notices.map(({ kind, job }) => [kind, job]),
    [["waiting", "a"]],
  );
  assert.deepEqual(host.ran, []);
});

testEachHost("a search that is too long for a Worker's limits goes on, and the job with it", async (open) => {
  const host = await open({ limits: WORKER_LIMITS });
  await host.advance(6 * DAY - 7 * SECOND);
  await host.scheduler.add(hourly({ schedule: { cron: "*/5 * * * * *", except: "* * * * * SUN" } }));
  await host.advance(HOUR);
  await host.restart({ limits: WORKER_LIMITS });
  await host.advance(23 * HOUR + 12 * SECOND);
  assert.deepEqual(host.ran, [
    "a@2027-01-09T23:59:55Z 1",
    "a@2027-01-11T00:00:00Z 1",
    "a@2027-01-11T00:00:05Z 1",
  ]);
  assert.deepEqual(host.kinds(), []);
});
