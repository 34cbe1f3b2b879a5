// Handlers that do the unexpected.

import assert from "node:assert/strict";
import { test } from "node:test";
import { at, hourly, settled, setUp, temporaryFile } from "./support.js";

test("a handler can await stop, and has succeeded", async (t) => {
  const { scheduler, clock, ran, log } = setUp(t, { store: temporaryFile(t) });
  const ended = Promise.withResolvers();
  await scheduler.add(hourly(), async (run) => {
    await settled();
    await scheduler.stop({ timeout: "1h" });
    ended.resolve(log(run));
  });
  await scheduler.start();
  await clock.advance("1h");
  await ended.promise;
  await scheduler.stop();
  await clock.advance("3h");
  assert.deepEqual(ran, [at("01:00")]);
  assert.equal((await scheduler.get("a")).last.outcome, "succeeded");
});

test("runDue in a handler is refused, but another scheduler's is not", async (t) => {
  const [{ scheduler, notices }, other] = [setUp(t), setUp(t)];
  await other.scheduler.add(hourly());
  await scheduler.add(hourly(), async () => {
    await other.scheduler.runDue("2027-01-04T01:00Z");
    await scheduler.runDue();
  });
  await scheduler.runDue("2027-01-04T01:00Z");
  assert.deepEqual(other.ran, [at("01:00")]);
  assert.equal(notices[0].error.code, "invalid");
});

test("a handler that overwrites its run still ends it", async (t) => {
  const { scheduler } = setUp(t);
  await scheduler.add(hourly(), (run) => Object.assign(run, { id: "mine", attempt: 9 }));
  const [run] = await scheduler.runDue("2027-01-04T01:00Z");
  const { last } = await scheduler.get("a");
  assert.deepEqual([last.id, last.outcome], [run.id, "succeeded"]);
});

test("a generator is refused, as it would succeed without running", async (t) => {
  await assert.rejects(
    setUp(t).scheduler.add(hourly(), function* () {}),
    { message: /generator/ },
  );
  assert.throws(() => setUp(t, { handlers: { async *log() {} } }), { message: /generator/ });
});
