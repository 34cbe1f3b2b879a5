// DurableScheduler on simulated storage and time. tests/packaging runs it in real workerd.

import assert from "node:assert/strict";
import { test } from "node:test";
import { DurableScheduler } from "kalends/workers";
import { Storage } from "./durable-storage.js";
import { at, event, hourly, START, settled } from "./support.js";

const [SECOND, HOUR, DAY] = [1000, 3_600_000, 86_400_000];

function setUp(t, options) {
  t.mock.timers.enable({ apis: ["Date", "setTimeout"], now: Date.parse(START) });
  const host = { storage: new Storage(), ran: [], kinds: [], passes: [], waitUntil() {} };
  host.log = (run) => void host.ran.push(`${run.id} ${run.attempt}`);

  host.restart = ({ handlers, ...more } = {}) => {
    const onNotice = ({ kind }) => host.kinds.push(kind);
    host.object = new DurableScheduler(
      host,
      {},
      { handlers: { log: host.log, ...handlers }, onNotice, ...more },
    );
  };

  /** Fires each alarm at its time, and notes what it cost. */
  host.advance = async (duration) => {
    const { storage, ran, passes } = host;
    const end = Date.now() + duration;
    while (storage.alarm !== null && storage.alarm <= end) {
      assert.ok(passes.length < 2000, "the alarm spins");
      t.mock.timers.setTime(Math.max(storage.alarm, Date.now()));
      const before = ran.length;
      Object.assign(storage, { alarm: null, recordsRead: 0 });
      host.object.alarm();
      await settled();
      passes.push({ runs: ran.length - before, read: storage.recordsRead });
    }
    t.mock.timers.setTime(end);
  };

  host.restart(options);
  return host;
}

const hang = () => new Promise(() => {});

test("every job operation works on an object that has just started", async (t) => {
  const host = setUp(t);
  const cold = () => host.restart() ?? host.object;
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
    await host.object.add(hourly({ id: `job-${n}`, schedule: "2027-01-04T01:00Z" }));
  host.restart({ concurrency: 1000 });
  await host.advance(8 * DAY);
  assert.equal(new Set(host.ran).size, 300);
  assert.equal(Math.max(...host.passes.flatMap(({ runs, read }) => [runs, read])), 10);
  for (const table of ["kalends_records", "kalends_routes"]) {
    assert.deepEqual(host.storage.database.prepare(`SELECT * FROM ${table}`).all(), []);
  }
  assert.equal(host.storage.alarm, null);
});

test("it sets its alarm again however long storage fails, and loses nothing", async (t) => {
  const host = setUp(t);
  await host.object.add(hourly());
  host.storage.full = true;
  await host.advance(2 * HOUR);
  await assert.rejects(host.object.trigger("a"), { code: "store_failed" });
  assert.deepEqual(host.ran, []);
  host.storage.full = false;
  await host.advance(30 * SECOND);
  assert.deepEqual(host.ran, [at("01:00"), at("02:00")]);
  assert.deepEqual(host.kinds, ["store"]);
});

test("a run whose end could not be saved, or that a restart cut short, is delivered again", async (t) => {
  const host = setUp(t, { handlers: { log: () => (host.storage.full = true) } });
  await host.object.add(hourly());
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
  await host.object.add(hourly());
  host.storage.alarm = null;
  host.restart();
  await host.object.add(hourly());
  assert.equal(host.storage.alarm, Date.parse(START) + HOUR);
});

test("with every slot taken it sleeps until a timeout frees one", async (t) => {
  const signals = [];
  const host = setUp(t, {
    concurrency: 1,
    handlers: { hang: (_, { signal }) => signals.push(signal) && hang() },
  });
  await host.object.add({ id: "hang", schedule: "59 0 * * *", timeout: "5m" });
  await host.object.add(hourly());
  await host.advance(HOUR + 239 * SECOND);
  assert.deepEqual([host.ran, signals[0].aborted], [[], false]);
  await host.advance(SECOND);
  assert.deepEqual([host.ran, signals[0].reason.code], [[at("01:00")], "timeout"]);
});

test("jobs that a deployment cannot run hold up no other, and go ahead after one that can", async (t) => {
  const calendars = { open: "weekdays" };
  const host = setUp(t, { calendars });
  const schedule = { cron: "0 1 * * *", calendar: "open" };
  await host.object.add(hourly({ id: "unreadable", schedule }));
  await host.object.add(hourly({ id: "unwanted", schedule }));
  for (let n = 0; n < 12; n++)
    await host.object.add({ id: `late-${n}`, handler: "late", schedule: "0 1 * * *" });
  await host.object.add(hourly({ schedule: "0 2 * * *" }));
  host.restart();
  await host.advance(3 * HOUR);
  assert.deepEqual(host.ran.splice(0), [at("02:00")]);
  assert.equal(host.kinds.filter((kind) => kind === "unhandled").length, 12);
  assert.ok(host.kinds.includes("error"));
  assert.equal(await host.object.remove("unwanted"), true);

  host.restart({ calendars, handlers: { late: host.log } });
  await host.advance(HOUR);
  assert.equal(host.ran.length, 13);
});
