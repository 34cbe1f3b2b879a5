import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { MemoryStore } from "kalends/scheduler";
import { ManualClock } from "kalends/testing";
import { at, event, FlakyStore, hourly, settled, setUp, temporaryFile } from "./support.js";

for (const [name, create] of [
  ["memory", () => new MemoryStore()],
  ["SQLite", (t) => join(temporaryFile(t), "in/new/folders.db")],
  ["SQLite by URL", (t) => pathToFileURL(`${temporaryFile(t)} #1`)],
]) {
  test(`${name}: jobs, requests and half-matched events survive a restart`, async (t) => {
    const store = create(t);
    const odd = "it's; DROP TABLE kalends_records -- 日本 🕘";
    const first = setUp(t, { store });
    await first.scheduler.add(hourly());
    await first.scheduler.runDue("2027-01-04T01:00Z");
    const on = { all: [{ with: { type: "order" } }, { with: { type: "payment" } }] };
    await first.scheduler.add({ id: odd, handler: "log", on });
    await first.scheduler.trigger(odd);
    await first.scheduler.emit(event("1"));
    await first.scheduler.stop();

    const { scheduler, ran } = setUp(t, { store, clock: new ManualClock("2027-01-04T02:30Z") });
    await scheduler.add(hourly());
    await scheduler.emit(event("2", "payment"));
    await scheduler.runDue();
    assert.deepEqual(ran.sort(), [at("02:00"), `${odd}#1 1`, `${odd}#2 1`]);
  });
}

test("changes made together share a commit, and a run writes only its own job", async (t) => {
  const store = new FlakyStore();
  const { scheduler, clock } = setUp(t, { store });
  await Promise.all(
    Array.from({ length: 100 }, (_, n) => scheduler.add({ id: `idle-${n}`, schedule: "@yearly" })),
  );
  await scheduler.add(hourly());
  await scheduler.start();
  await clock.advance("90m");
  assert.equal(store.commits[0].length, 100);
  assert.deepEqual(store.commits.slice(1), [["a"], ["a"], ["a"]]);
});

test("while the store is down nothing is dispatched, and afterwards nothing is lost", async (t) => {
  const store = new FlakyStore();
  const { scheduler, clock, ran, kinds } = setUp(t, { store });
  await scheduler.add(hourly({ timeout: "1m" }));
  await scheduler.start();
  store.down = true;
  await clock.advance("3h");
  await assert.rejects(scheduler.trigger("a"), { code: "store_failed", message: /the disk is full/ });
  assert.deepEqual(ran, []);
  store.down = false;
  await clock.advance("30s");
  assert.deepEqual(ran, [at("01:00"), at("02:00"), at("03:00")]);
  assert.deepEqual(kinds(), ["store"]);
});

test("a claim that is taken back keeps a run's end from the same moment, and reports nothing twice", async (t) => {
  const store = new FlakyStore();
  const { scheduler, clock, ran, log, kinds } = setUp(t, { store });
  const first = Promise.withResolvers();
  await scheduler.add(hourly({ overlap: "allow", catchup: "latest" }), (run) => log(run) ?? first.promise);
  await scheduler.start();
  await clock.advance("1h");
  store.commit = async (records) => {
    MemoryStore.prototype.commit.call(store, records);
    first.resolve();
    await settled();
    throw new Error("the reply was lost");
  };
  clock.jump("2h");
  await clock.advance(0);
  delete store.commit;
  await clock.advance("1m");
  assert.deepEqual(ran, [at("01:00"), at("03:00")]);
  assert.deepEqual(kinds(), ["store", "catchup"]);
  assert.deepEqual((await scheduler.get("a")).running, []);
});

test("a stop during the commit of a run's start costs it no attempt", async (t) => {
  const store = new FlakyStore();
  const { scheduler, ran } = setUp(t, { store });
  await scheduler.add(hourly());
  await scheduler.trigger("a");
  const stopped = Promise.withResolvers();
  store.commit = (records) => {
    delete store.commit;
    stopped.resolve(scheduler.stop());
    return store.commit(records);
  };
  await scheduler.start();
  await stopped.promise;
  assert.deepEqual(ran, []);
  await scheduler.runDue();
  assert.deepEqual(ran, ["a#1 1"]);
});

test("timeouts pass while the store is down, and the ends of runs are saved when it returns", async (t) => {
  const store = new FlakyStore();
  const { scheduler, clock, kinds } = setUp(t, { store });
  await scheduler.add({ id: "quick", schedule: "0 1 * * *" }, () => clock.sleep("1m"));
  await scheduler.add({ id: "slow", schedule: "0 1 * * *", timeout: "2m" }, () => clock.sleep("1h"));
  await scheduler.start();
  await clock.advance("1h");
  store.down = true;
  await clock.advance("2m");
  assert.deepEqual(kinds(), ["store", "timeout"]);
  store.down = false;
  await clock.advance("30s");
  const saved = await setUp(t, { store, clock }).scheduler.jobs();
  assert.deepEqual(
    saved.map(({ last }) => last.outcome),
    ["succeeded", "timeout"],
  );
});

test("runDue and stop say so when the store is down", async (t) => {
  const store = new FlakyStore();
  const { scheduler, ran } = setUp(t, { store });
  await scheduler.add(hourly());
  store.down = true;
  await assert.rejects(scheduler.runDue("2027-01-04T01:00Z"), { code: "store_failed" });
  await assert.rejects(scheduler.stop(), { code: "store_failed" });
  store.down = false;
  await scheduler.runDue("2027-01-04T01:00Z");
  assert.deepEqual(ran, [at("01:00")]);
});

test("a code calendar needs a name only if there is a store", async (t) => {
  const tuesday = (year) => (year === 2027 ? ["2027-01-05"] : []);
  const job = (calendar) => hourly({ schedule: { cron: "0 9 * * *", calendar, end: "2027-02-01" } });
  const unstored = setUp(t);
  await unstored.scheduler.add(job(tuesday));
  const stored = setUp(t, { store: new MemoryStore(), calendars: { tuesday } });
  await assert.rejects(stored.scheduler.add(job(() => [])), { code: "invalid" });
  await stored.scheduler.add(job("tuesday"));
  await stored.scheduler.stop();
  await stored.scheduler.runDue("2027-01-06T00:00Z");
  assert.deepEqual(stored.ran, ["a@2027-01-05T09:00:00Z 1"]);
});
