import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { MemoryStore, Scheduler } from "kalends/scheduler";
import { iso, refusal } from "../support.js";
import { at, event, hourly, settled, setUp } from "./support.js";

test("each run starts at its time, with the job's payload", async (t) => {
  const { scheduler, clock } = setUp(t);
  const seen = [];
  const job = {
    id: "report",
    schedule: { cron: "0 9 * * *", timezone: "Europe/Berlin" },
    payload: { to: "ops" },
  };
  const status = await scheduler.add(job, (run) => seen.push([iso(new Date(clock.now())), run.payload.to]));
  assert.equal(iso(status.next), "2027-01-04T08:00:00.000Z");
  await scheduler.start();
  await clock.advance("2 days");
  assert.deepEqual(seen, [
    ["2027-01-04T08:00:00.000Z", "ops"],
    ["2027-01-05T08:00:00.000Z", "ops"],
  ]);
});

test("it runs on the real clock", async (t) => {
  const scheduler = new Scheduler();
  t.after(() => scheduler.stop());
  const { promise, resolve } = Promise.withResolvers();
  await scheduler.start();
  await scheduler.add({ id: "a", schedule: { every: { milliseconds: 50 } } }, resolve);
  assert.ok((await promise).time <= Date.now());
});

test("every job operation takes effect while it is started", async (t) => {
  const { scheduler, clock, ran } = setUp(t);
  await scheduler.start();
  await scheduler.add(hourly({ on: { one: { with: { type: "order" } } } }));
  assert.equal(await scheduler.trigger("a"), "a#1");
  assert.deepEqual(await scheduler.emit(event("1")), ["a#2"]);
  assert.deepEqual(await scheduler.backfill("a", "2027-01-03T01:00Z", "2027-01-03T03:00Z"), ["a#3", "a#4"]);
  await clock.advance(0);
  assert.deepEqual(ran.splice(0), ["a#1 1", "a#2 1", "a#3 1", "a#4 1"]);

  assert.equal((await scheduler.pause("a")).paused, true);
  await clock.advance("90m");
  await scheduler.resume("a");
  await clock.advance("1h");
  assert.equal((await scheduler.get("a")).last.outcome, "succeeded");
  assert.equal(await scheduler.remove("a"), true);
  await clock.advance("2h");
  assert.deepEqual(ran, [at("02:00")]);
  assert.deepEqual(await scheduler.jobs(), []);
  await assert.rejects(scheduler.trigger("a"), { code: "unknown_job" });
});

for (const [what, fail] of [
  ["throws", () => assert.fail("no")],
  ["rejects", () => Promise.reject(new Error("no"))],
  ["rejects with nothing", () => Promise.reject()],
]) {
  test(`a handler that ${what} is retried, and stops nothing`, async (t) => {
    const { scheduler, clock, ran, notices, kinds } = setUp(t);
    await scheduler.add({ id: "bad", schedule: "30 0 * * *", retry: { attempts: 2, delay: "1m" } }, fail);
    await scheduler.add(hourly());
    await scheduler.start();
    await clock.advance("1h");
    assert.deepEqual(kinds(), ["threw", "threw", "failed"]);
    assert.equal(iso(notices[1].time), "2027-01-04T00:31:00.000Z");
    assert.ok(notices[0].error instanceof Error);
    assert.deepEqual(ran, [at("01:00")]);
  });
}

test("faults go to the console by default, and so does a listener that throws", async (t) => {
  const { mock } = t.mock.method(console, "error", () => {});
  for (const onNotice of [undefined, () => Promise.reject(new Error("deaf"))]) {
    const { scheduler } = setUp(t, { onNotice });
    await scheduler.add(hourly(), () => assert.fail("no"));
    assert.equal((await scheduler.runDue("2027-01-04T01:00Z")).length, 1);
  }
  await settled();
  const [prefix, message, error] = mock.calls[0].arguments;
  assert.deepEqual([prefix, error.message], ["kalends:", "no"]);
  assert.match(message, /^a@2027-01-04T01:00:00Z.* threw: no$/);
  assert.equal(mock.calls.at(-1).arguments[1].message, "deaf");
});

for (const [code, policy] of [
  ["timeout", { timeout: "10m" }],
  ["replaced", { overlap: "replace" }],
]) {
  test(`${code}: a handler that never ends is aborted and gives up the only slot`, async (t) => {
    const { scheduler, clock, kinds } = setUp(t, { concurrency: 1 });
    const signals = [];
    await scheduler.add(hourly(policy), (_, { signal }) => signals.push(signal) && clock.sleep("1 year"));
    await scheduler.start();
    await clock.advance("2h");
    assert.deepEqual(
      signals.map((signal) => signal.reason?.code),
      [code, undefined],
    );
    assert.deepEqual(kinds(), [code]);
  });
}

test("a slow run makes the next be skipped", async (t) => {
  const { scheduler, clock, ran, log, kinds } = setUp(t);
  await scheduler.add(hourly(), (run) => log(run) ?? clock.sleep("90m"));
  await scheduler.start();
  await clock.advance("3h");
  assert.deepEqual(ran, [at("01:00"), at("03:00")]);
  assert.deepEqual(kinds(), ["overlap"]);
});

test("a stored job waits for its handler and loses nothing", async (t) => {
  const store = new MemoryStore();
  const first = setUp(t, { store });
  await first.scheduler.add(hourly({ handler: "late" }));
  await first.scheduler.stop();

  const { scheduler, clock, ran, log, kinds } = setUp(t, { store });
  await scheduler.start();
  await clock.advance("3h");
  assert.deepEqual(kinds(), ["unhandled"]);
  scheduler.handle("late", log);
  await clock.advance(0);
  assert.deepEqual(ran, [at("01:00"), at("02:00"), at("03:00")]);
});

test("50,000 jobs due at once drain within the concurrency, and let I/O through", async (t) => {
  const [count, concurrency] = [50_000, 25];
  const ids = new Set();
  let [active, peak, doneAtFirstIo] = [0, 0, undefined];
  async function work(run) {
    if (ids.size === 0) setImmediate(() => (doneAtFirstIo = ids.size));
    ids.add(run.id);
    peak = Math.max(peak, ++active);
    await null;
    active--;
  }
  const scheduler = new Scheduler({ concurrency, handlers: { work } });
  t.after(() => scheduler.stop());
  const job = (n) => ({ id: `job-${n}`, handler: "work", schedule: "0 0 1 1 *" });
  await Promise.all(Array.from({ length: count }, (_, n) => scheduler.add(job(n))));
  await scheduler.runDue((await scheduler.get("job-0")).next);
  assert.deepEqual([ids.size, peak], [count, concurrency]);
  assert.ok(doneAtFirstIo < count);
});

test("stop waits for a handler that finishes, which is not delivered again", async (t) => {
  const { scheduler, clock, ran, log } = setUp(t, { store: new MemoryStore() });
  const gate = Promise.withResolvers();
  await scheduler.add({ id: "a", schedule: "@yearly" }, (run) => gate.promise.then(() => log(run)));
  await scheduler.trigger("a");
  await scheduler.start();
  await settled();
  const stopped = scheduler.stop().then(() => ran.push("stopped"));
  await settled();
  gate.resolve();
  await stopped;
  await scheduler.start();
  await clock.advance("1h");
  assert.deepEqual(ran, ["a#1 1", "stopped"]);
});

for (const [what, wait, timeout] of [
  ["obeys its signal", (clock, signal) => clock.sleep("1h", signal), "1h"],
  ["outlasts the wait", (clock) => clock.sleep("1h"), 1],
]) {
  test(`a run that ${what} at a stop is delivered again, however often`, async (t) => {
    const { scheduler, clock, kinds } = setUp(t, { store: new MemoryStore() });
    const seen = [];
    await scheduler.add(
      { id: "a", schedule: "@yearly" },
      (run, { signal }) => seen.push([run.attempt, signal]) && wait(clock, signal),
    );
    await scheduler.trigger("a");
    for (let restart = 0; restart < 7; restart++) {
      await scheduler.start();
      await clock.advance(0);
      await scheduler.stop({ timeout });
    }
    assert.deepEqual(
      seen.map(([attempt, signal]) => `${attempt} ${signal.reason.code}`),
      [1, 2, 3, 4, 5, 6, 7].map((attempt) => `${attempt} stopped`),
    );
    assert.deepEqual(kinds(), []);
  });
}

test("stop's grace lets a handler end unsignalled, and nothing starts meanwhile", async (t) => {
  const { scheduler, clock, ran, log } = setUp(t);
  await scheduler.add(hourly({ overlap: "allow" }), (run, { signal }) =>
    clock.sleep("90m", signal).then(() => log(run)),
  );
  await scheduler.start();
  await clock.advance("1h");
  const stopped = Promise.all([scheduler.stop({ grace: "2h" }), scheduler.stop({ grace: "4h" })]);
  await clock.advance("5h");
  await stopped;
  assert.deepEqual(ran, [at("01:00")]);
});

test("a second stop with less grace hurries the first", async (t) => {
  const { scheduler, clock } = setUp(t);
  const reasons = [];
  await scheduler.add(hourly(), (_, { signal }) =>
    clock.sleep("90m", signal).catch(({ code }) => reasons.push(code)),
  );
  await scheduler.start();
  await clock.advance("1h");
  const stopped = scheduler.stop({ grace: "2h" });
  await clock.advance("1m");
  assert.deepEqual(reasons, []);
  await Promise.all([scheduler.stop(), stopped]);
  assert.deepEqual(reasons, ["stopped"]);
});

test("start and stop take effect in the order they are called", async (t) => {
  const { scheduler, clock, ran } = setUp(t, { store: new MemoryStore() });
  await Promise.all([scheduler.add(hourly()), scheduler.start(), scheduler.stop()]);
  await clock.advance("1h");
  assert.deepEqual(ran, []);
  await Promise.all([scheduler.stop(), scheduler.start(), scheduler.start()]);
  await clock.advance(0);
  assert.deepEqual(ran.splice(0), [at("01:00")]);
  await Promise.all([scheduler.stop(), scheduler.start(), scheduler.stop()]);
  await clock.advance("1h");
  assert.deepEqual(ran, []);
});

test("runDue runs the backlog once, and waits for the handlers", async (t) => {
  const { scheduler, ran, log } = setUp(t);
  await scheduler.add(hourly(), (run) => delay(2).then(() => log(run)));
  const calls = await Promise.all([1, 2].map(() => scheduler.runDue("2027-01-04T03:30Z")));
  assert.deepEqual(ran, [at("01:00"), at("02:00"), at("03:00")]);
  assert.deepEqual([calls[0].length, calls[1].length], [3, 0]);
  await scheduler.start();
  await assert.rejects(scheduler.runDue(), { code: "invalid" });
});

test("runDue ends even though more falls due while it works", async (t) => {
  const { scheduler, clock, ran, log } = setUp(t);
  await scheduler.add(hourly({ overlap: "queue" }), (run) => log(run) ?? clock.jump("2h"));
  clock.jump("2h");
  await scheduler.runDue();
  assert.deepEqual(ran, [at("01:00"), at("02:00")]);
});

test("runDue times out a handler although its time stands still", async (t) => {
  const { scheduler, clock, ran, log, kinds } = setUp(t);
  await scheduler.add(hourly({ timeout: "1m" }), (run) => log(run) ?? clock.sleep("1 year"));
  const done = scheduler.runDue("2027-01-04T02:00Z");
  await clock.advance("2m");
  await done;
  assert.deepEqual(ran, [at("01:00"), at("02:00")]);
  assert.deepEqual(kinds(), ["timeout", "timeout"]);
});

test("a handler may use the scheduler", async (t) => {
  const { scheduler, ran } = setUp(t, { store: new MemoryStore(), concurrency: 1 });
  await scheduler.add({ id: "next", handler: "log", on: { one: { with: { type: "order" } } } });
  await scheduler.add({ id: "first", schedule: "0 1 * * *" }, (run) => scheduler.emit(event(run.id)));
  await scheduler.runDue("2027-01-04T01:00Z");
  assert.deepEqual(ran, ["next#1 1"]);
});

test("an event that a handler emits inside runDue(now) runs at that time", async (t) => {
  const { scheduler } = setUp(t);
  await scheduler.add({ id: "next", handler: "log", on: { one: { with: { type: "order" } } } });
  await scheduler.add({ id: "first", schedule: "0 1 * * *" }, (run) => scheduler.emit(event(run.id)));
  const [, { id, time, start }] = await scheduler.runDue("2027-01-04T01:30Z");
  assert.deepEqual(
    [id, iso(time), iso(start)],
    ["next#1", "2027-01-04T01:30:00.000Z", "2027-01-04T01:30:00.000Z"],
  );
});

test("runDue in a new process warns that nothing can be due, unless it has a store or a time", async (t) => {
  for (const [store, now, expected] of [
    [undefined, undefined, ["never"]],
    [new MemoryStore(), undefined, []],
    [undefined, "2027-01-04T00:30Z", []],
  ]) {
    const { scheduler, kinds } = setUp(t, { store });
    await scheduler.add(hourly());
    assert.deepEqual(await scheduler.runDue(now), []);
    await settled();
    assert.deepEqual(kinds(), expected);
  }
});

test("bad options and jobs are refused, and change nothing", async (t) => {
  for (const [options, code] of [
    [{ concurency: 2 }, "unknown_key"],
    [{ concurrency: 0 }, "invalid"],
    [{ concurrency: "2" }, "invalid"],
    [{ handlers: { a: "run" } }, "invalid"],
    [{ handlers: new Map() }, "invalid"],
    [{ store: {} }, "invalid"],
    [{ store: "" }, "invalid"],
    [{ store: "redis://localhost/jobs" }, "unsupported"],
    [{ clock: Date }, "invalid"],
    [{ onNotice: true }, "invalid"],
  ]) {
    refusal(() => new Scheduler(options), code);
  }
  const { scheduler, ran } = setUp(t, { limits: { interval: "1h" } });
  await scheduler.add(hourly());
  await assert.rejects(scheduler.add(hourly({ schedule: "* * * * *" }), assert.fail), {
    name: "KalendsError",
  });
  await assert.rejects(scheduler.add(hourly(), "run"), { code: "invalid" });
  await assert.rejects(scheduler.runDue("soon"), { name: "KalendsError" });
  await assert.rejects(scheduler.stop({ timeout: -1 }), { code: "out_of_range" });
  await scheduler.runDue("2027-01-04T01:00Z");
  assert.deepEqual(ran, [at("01:00")]);
});
