import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { ManualClock } from "kalends/testing";
import { iso, refusal } from "../support.js";
import { at, DAY, HOUR, hourly, SECOND, START, settled, setUp } from "./support.js";

/** Like a real machine's, its timers know nothing of its wall time. */
class MachineClock {
  wall = Date.parse(START);
  timers = new Set();
  longestDelay = 0;

  now() {
    return this.wall;
  }

  setTimer(callback, delay) {
    const timer = { callback, delay };
    this.longestDelay = Math.max(this.longestDelay, delay);
    this.timers.add(timer);
    return () => this.timers.delete(timer);
  }

  /** Fires the scheduler's one timer, this much before its time. */
  async fire(early = 0) {
    await settled();
    assert.equal(this.timers.size, 1);
    const [timer] = this.timers;
    this.timers.clear();
    this.wall += timer.delay - early;
    timer.callback();
    await settled();
  }

  async runUntil(time) {
    while (this.wall < Date.parse(time)) await this.fire();
  }
}

for (const [when, wait] of [
  ["straight after start", () => {}],
  ["later", settled],
]) {
  test(`one leap of fake timers ${when} runs the whole backlog`, async (t) => {
    t.mock.timers.enable({ apis: ["Date", "setTimeout"], now: Date.parse(START) });
    const { scheduler, ran } = setUp(t, { clock: null });
    await scheduler.add(hourly());
    await scheduler.start();
    await wait();
    t.mock.timers.tick(2 * DAY);
    while (ran.length < 48) await settled();
    assert.equal(ran.at(-1), "a@2027-01-06T00:00:00Z 1");
  });
}

async function startOnMachine(t, job) {
  const host = setUp(t, { clock: new MachineClock() });
  await host.scheduler.add(job);
  await host.scheduler.start();
  await settled();
  return host;
}

test("a timer that fires early starts nothing, and the run then starts once", async (t) => {
  const { clock, ran } = await startOnMachine(t, hourly());
  await clock.runUntil("2027-01-04T00:59:30Z");
  await clock.fire(1);
  assert.deepEqual(ran, []);
  await clock.fire();
  assert.equal(clock.wall, Date.parse("2027-01-04T01:00Z"));
  await clock.fire();
  assert.deepEqual(ran, [at("01:00")]);
});

test("a job 40 days away sets no long timer, and runs on the day", async (t) => {
  const { clock, ran } = await startOnMachine(t, hourly({ schedule: "2027-02-13T00:00Z" }));
  await clock.runUntil("2027-01-04T01:00Z");
  clock.wall += 40 * DAY - 2 * HOUR;
  await clock.runUntil("2027-02-12T23:59:30Z");
  assert.deepEqual(ran, []);
  await clock.fire();
  assert.deepEqual(ran, ["a@2027-02-13T00:00:00Z 1"]);
  assert.equal(clock.longestDelay, 30 * SECOND);
});

test("after a suspend, what was missed runs within one sleep", async (t) => {
  const { clock, ran } = await startOnMachine(t, hourly({ schedule: "0 9 * * *" }));
  clock.wall += 2 * DAY;
  await clock.fire();
  assert.deepEqual(ran, [at("09:00"), "a@2027-01-05T09:00:00Z 1"]);
});

test("when the clock steps forward, the job's catchup decides", async (t) => {
  const { clock, ran, notices } = await startOnMachine(
    t,
    hourly({ schedule: { every: "5s" }, catchup: "latest" }),
  );
  clock.wall += HOUR - 5 * SECOND;
  await clock.fire();
  assert.deepEqual(ran, [at("01:00")]);
  assert.deepEqual(
    notices.map(({ kind, count }) => [kind, count]),
    [["catchup", 719]],
  );
});

test("when the clock steps back, nothing runs twice", async (t) => {
  const { clock, ran, kinds } = await startOnMachine(t, hourly());
  await clock.runUntil("2027-01-04T01:00Z");
  clock.wall -= HOUR / 2;
  await clock.runUntil("2027-01-04T02:00Z");
  assert.deepEqual(ran, [at("01:00"), at("02:00")]);
  assert.deepEqual(kinds(), ["clock"]);
});

test("rebase frees a job after a wrong clock is corrected", async (t) => {
  const { scheduler, clock, ran, kinds } = await startOnMachine(t, hourly({ catchup: "latest" }));
  clock.wall += 365 * DAY;
  await clock.fire();
  clock.wall -= 365 * DAY;
  await clock.fire();
  assert.deepEqual(kinds(), ["catchup", "clock"]);
  assert.deepEqual(await scheduler.rebase(), ["a"]);
  await clock.runUntil("2027-01-04T01:00Z");
  assert.deepEqual(ran, ["a@2028-01-04T00:00:00Z 1", at("01:00")]);
});

test("the default clock follows fake timers", async (t) => {
  t.mock.timers.enable({ apis: ["Date", "setTimeout"], now: Date.parse(START) });
  const { scheduler, ran } = setUp(t, { clock: null });
  await scheduler.add(hourly());
  await scheduler.start();
  await settled();
  t.mock.timers.tick(30 * HOUR);
  await settled();
  assert.equal(ran.length, 30);
});

test("ManualClock waits for a handler's real I/O, but not for ever", async (t) => {
  const patient = setUp(t, { clock: new ManualClock(START, { patience: "1m" }) });
  await patient.scheduler.add(hourly(), (run) => delay(5).then(() => patient.log(run)));
  await patient.scheduler.start();
  await patient.clock.advance("2h");
  assert.deepEqual(patient.ran, [at("01:00"), at("02:00")]);

  const { scheduler, clock, kinds } = setUp(t, { clock: new ManualClock(START, { patience: 5 }) });
  await scheduler.add(hourly(), () => new Promise(() => {}));
  await scheduler.start();
  await clock.advance("2h");
  assert.deepEqual(kinds(), ["overlap"]);
});

test("ManualClock's jump is downtime, in either direction", async (t) => {
  const { scheduler, clock, ran } = setUp(t);
  await scheduler.add(hourly({ catchup: "latest" }));
  await scheduler.start();
  clock.jump("3h");
  await clock.advance("0s");
  clock.jump("-2h");
  clock.jump(-HOUR);
  assert.equal(clock.now(), Date.parse(START));
  await clock.advance({ hours: 4 });
  assert.deepEqual(ran, [at("03:00"), at("04:00")]);
});

test("ManualClock reads times and durations as documents do", async () => {
  const clock = new ManualClock(" 2027-01-31T10:00+01:00 ");
  await clock.advance("P1M");
  assert.equal(iso(new Date(clock.now())), "2027-02-28T09:00:00.000Z");
  assert.equal(new ManualClock(0).now(), 0);
  refusal(() => new ManualClock("tomorrow"));
  refusal(() => clock.jump(Number.NaN), "out_of_range");
  refusal(() => clock.jump(Number.POSITIVE_INFINITY), "out_of_range");
  await assert.rejects(clock.advance(-1), { code: "out_of_range" });
  await assert.rejects(clock.advance("a while"), { name: "KalendsError" });
});
