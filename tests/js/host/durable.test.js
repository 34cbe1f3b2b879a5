// DurableScheduler on simulated storage and time. tests/packaging runs it in real workerd.

import assert from "node:assert/strict";
import { test } from "node:test";
import { durableHost as setUp } from "./hosts.js";
import { at, DAY, event, HOUR, hourly, SECOND, START, settled } from "./support.js";

const hang = () => new Promise(() => {});

test("every job operation works on an object that has just started", async (t) => {
  const host = setUp(t);
  const cold = () => host.restart() ?? host.scheduler;
  await cold().add(hourly({ on: { one: { with: { type: "order" } } } }));
  await cold().add({ id: "b", handler: "log", on: { one: { with: { source: "/shop" } } } });
  assert.deepEqual(await cold().emit(event("1")), ["a#1", "b#1"]);
  assert.deepEqual(await cold().emit(JSON.stringify(event("2", "refund"))), ["b#2"]);
  assert.equal(await cold().trigger("a"), "a#2");
  assert.deepEqual(await cold().backfill("a", "2027-01-03T01:00Z", "2027-01-03T02:00Z"), ["a#3"]);
  await host.advance(0);
  assert.deepEqual(host.ran.splice(0).sort(), ["a#1 1", "a#2 1", "a#3 1", "b#1 1", "b#2 1"]);

  await cold().pause("a");
  await host.advance(1.5 * HOUR);
  await cold().resume("a");
  await host.advance(HOUR);
  assert.deepEqual(host.ran, [at("02:00")]);
  const ids = async (page) => (await cold().jobs(page)).map(({ id }) => id);
  assert.deepEqual([await ids({ limit: 1 }), await ids({ after: "a" })], [["a"], ["b"]]);
  t.mock.timers.setTime(Date.parse(START));
  assert.deepEqual(await cold().rebase(), ["a"]);
  assert.equal(await cold().remove("a"), true);
  assert.deepEqual([await cold().get("a"), await ids()], [null, ["b"]]);
  await assert.rejects(cold().pause("a"), { code: "unknown_job" });
  await assert.rejects(cold().emit("{"), { name: "KalendsError" });
  await assert.rejects(cold().add(hourly({ payload: "x".repeat(200_000) })), { code: "too_large" });
});

test("a pass reads and starts ten jobs at most, and finished jobs leave nothing behind", async (t) => {
  const host = setUp(t, { concurrency: 1000 });
  for (let n = 0; n < 300; n++)
    await host.scheduler.add(hourly({ id: `job-${n}`, schedule: "2027-01-04T01:00Z" }));
  host.restart({ concurrency: 1000 });
  await host.advance(8 * DAY);
  assert.equal(new Set(host.ran).size, 300);
  assert.equal(Math.max(...host.passes.map(({ runs }) => runs)), 10);
  // Each is read for its start, and again for its end.
  assert.equal(Math.max(...host.passes.map(({ read }) => read)), 20);
  for (const table of ["kalends_records", "kalends_filters"]) {
    assert.deepEqual(host.storage.database.prepare(`SELECT * FROM ${table}`).all(), []);
  }
  assert.equal(host.storage.alarm, null);
});

test("it sets its alarm again however long storage fails, and loses nothing", async (t) => {
  const host = setUp(t);
  await host.scheduler.add(hourly());
  host.storage.full = true;
  await host.advance(2 * HOUR);
  await assert.rejects(host.scheduler.trigger("a"), { code: "store_failed" });
  assert.deepEqual(host.ran, []);
  host.storage.full = false;
  await host.advance(30 * SECOND);
  assert.deepEqual(host.ran, [at("01:00"), at("02:00")]);
  assert.deepEqual(host.kinds(), ["store"]);
});

test("a run whose end could not be saved, or that a restart cut short, is delivered again", async (t) => {
  const host = setUp(t, { handlers: { log: () => (host.storage.full = true) } });
  await host.scheduler.add(hourly());
  await host.advance(HOUR);
  host.storage.full = false;
  host.restart({ handlers: { log: hang } });
  await host.advance(10 * SECOND);
  host.restart();
  await host.advance(30 * SECOND);
  assert.deepEqual(host.ran, [at("01:00", 3)]);
});

test("adding an equal job restores a lost alarm", async (t) => {
  const host = setUp(t);
  await host.scheduler.add(hourly());
  host.storage.alarm = null;
  host.restart();
  await host.scheduler.add(hourly());
  assert.equal(host.storage.alarm, Date.parse(START) + HOUR);
});

test("with every slot taken it sleeps until a timeout frees one", async (t) => {
  const signals = [];
  const host = setUp(t, {
    concurrency: 1,
    handlers: { hang: (_, { signal }) => signals.push(signal) && hang() },
  });
  await host.scheduler.add({ id: "hang", schedule: "59 0 * * *", timeout: "5m" });
  await host.scheduler.add(hourly());
  await host.advance(HOUR + 239 * SECOND);
  assert.deepEqual([host.ran, signals[0].aborted], [[], false]);
  await host.advance(SECOND);
  assert.deepEqual([host.ran, signals[0].reason.code], [[at("01:00")], "timeout"]);
});

test("jobs that a deployment cannot run hold up no other, and go ahead after one that can", async (t) => {
  const calendars = { open: "weekdays" };
  const host = setUp(t, { calendars });
  const schedule = { cron: "0 1 * * *", calendar: "open" };
  await host.scheduler.add(hourly({ id: "unreadable", schedule }));
  await host.scheduler.add(hourly({ id: "unwanted", schedule }));
  for (let n = 0; n < 12; n++)
    await host.scheduler.add({ id: `late-${n}`, handler: "late", schedule: "0 1 * * *" });
  await host.scheduler.add(hourly({ schedule: "0 2 * * *" }));
  host.restart();
  host.notices.length = 0;
  await host.advance(3 * HOUR);
  assert.deepEqual(host.ran.splice(0), [at("02:00")]);
  assert.equal(host.kinds().filter((kind) => kind === "unhandled").length, 12);
  assert.ok(host.kinds().includes("error"));
  assert.equal(await host.scheduler.remove("unwanted"), true);

  host.restart({ calendars, handlers: { late: host.log } });
  await host.advance(HOUR);
  assert.equal(host.ran.length, 13);
});

test("an alarm that could not be set is reported, and set by the next call", async (t) => {
  const { mock } = t.mock.method(console, "error", () => {});
  const host = setUp(t);
  host.storage.refusesAlarms = true;
  await host.scheduler.add(hourly());
  await settled();
  assert.match(mock.calls.at(-1).arguments[0], /cannot set the alarm/);
  host.storage.refusesAlarms = false;
  await host.scheduler.get("a");
  await host.advance(HOUR);
  assert.deepEqual(host.ran, [at("01:00")]);
});

test("a pass that cannot set the next alarm throws, so that the platform tries it again", async (t) => {
  const host = setUp(t);
  await host.scheduler.add(hourly());
  t.mock.timers.setTime(Date.now() + HOUR);
  Object.assign(host.storage, { alarm: null, refusesAlarms: true });
  await assert.rejects(host.scheduler.alarm(), /the alarm was refused/);
  assert.deepEqual(host.ran, []);
  Object.assign(host.storage, { alarm: Date.now(), refusesAlarms: false });
  await host.advance(HOUR);
  assert.deepEqual(host.ran, [at("01:00"), at("02:00")]);
});

for (const first of ["add", "jobs", "alarm"]) {
  test(`after deleteAll, ${first} works and a job that is added runs`, async (t) => {
    const host = setUp(t);
    await host.scheduler.add(hourly({ id: "wiped" }));
    await host.storage.deleteAll();
    if (first !== "add") await host.scheduler[first]();
    await host.scheduler.add(hourly());
    await host.advance(HOUR);
    assert.deepEqual([host.ran, host.kinds()], [[at("01:00")], []]);
  });
}

test("a job that is centuries away costs one alarm a year", async (t) => {
  const host = setUp(t);
  await host.scheduler.add(hourly({ schedule: "2500-01-01T00:00Z" }));
  await host.advance(3 * 366 * DAY);
  assert.equal(host.passes.length, 3);
  t.mock.timers.setTime(Date.parse("2499-12-01T00:00Z"));
  host.storage.lastAlarm = Number.POSITIVE_INFINITY;
  await host.advance(31 * DAY);
  assert.deepEqual(host.ran, ["a@2500-01-01T00:00:00Z 1"]);
});

test("a misspelt handler is reported when its job is added", async (t) => {
  const host = setUp(t);
  await host.scheduler.add(hourly({ handler: "lgo", schedule: "@yearly" }));
  await settled();
  assert.deepEqual(host.kinds(), ["unhandled"]);
  assert.match(host.notices[0].message, /lgo/);
});

test("a run of a repeating job writes its record twice and sets two alarms", async (t) => {
  const host = setUp(t);
  await host.scheduler.add(hourly());
  await host.advance(HOUR);
  Object.assign(host.storage, { alarmsSet: 0, rowsChanged: 0 });
  await host.advance(5 * HOUR);
  assert.deepEqual([host.ran.length, host.storage.rowsChanged, host.storage.alarmsSet], [6, 10, 10]);
});
