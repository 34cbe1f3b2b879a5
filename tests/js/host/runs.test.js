// What a handler is given, and how long it is held.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { MemoryStore } from "kalends/scheduler";
import { testEachHost } from "./hosts.js";
import { at, DAY, event, HOUR, hourly, MINUTE, settled, setUp, temporaryFile } from "./support.js";

const read = (path) => readFileSync(new URL(`../../../${path}`, import.meta.url), "utf8");
const names = (text, pattern) => Array.from(text.matchAll(pattern), ([, name]) => name).sort();

testEachHost("a run has the fields that its type declares, which are Python's", async (open) => {
  let fields;
  const host = await open({ handlers: { log: (run) => (fields = Object.keys(run).sort()) } });
  await host.scheduler.add(hourly());
  await host.advance(HOUR);
  const [declared] = /^export interface Run<.*?^}/ms.exec(read("npm/src/engine/results.ts"));
  assert.deepEqual(fields, names(declared, /readonly (\w+):/g));
  const [python] = /^class Run:.*?^class /ms.exec(read("python/kalends/_native.pyi"));
  // In JavaScript that is the context's signal.
  const shared = names(python, /@property\s+def (\w+)/g).filter((name) => name !== "cancelled");
  assert.deepEqual(fields, shared);
});

testEachHost("a run keeps its key through a retry and a crash", async (open) => {
  const keys = [];
  const work = ({ key, attempt }) => keys.push(key) && (attempt === 1 ? assert.fail("no") : host.sleep(DAY));
  const host = await open({ handlers: { work } });
  await host.scheduler.add({ id: "a", handler: "work", retry: { attempts: 2, delay: "1m" } });
  await host.scheduler.trigger("a");
  await host.advance(2 * MINUTE);
  await host.restart({ handlers: { work } });
  await host.advance(MINUTE);
  assert.deepEqual(keys, [keys[0], keys[0], keys[0]]);
});

testEachHost("a job that is added again after its record expired repeats no id or key", async (open) => {
  const runs = [];
  const options = { handlers: { log: (run) => runs.push(run) } };
  const host = await open(options);
  for (let life = 0; life < 3; life++) {
    await host.scheduler.add({ id: "a", handler: "log" });
    await host.scheduler.trigger("a");
    await host.advance(MINUTE);
    await host.scheduler.remove("a");
    await host.advance(40 * DAY);
    await host.restart(options);
  }
  for (const field of ["id", "key"]) assert.equal(new Set(runs.map((run) => run[field])).size, 3);
});

test("requests in different stores have different keys, though their ids are the same", async (t) => {
  const runs = [];
  for (const create of [() => undefined, () => new MemoryStore(), temporaryFile]) {
    for (const store of [create(t), create(t)]) {
      const { scheduler } = setUp(t, { store });
      await scheduler.add(hourly({ on: { one: { with: { type: "order" } } } }));
      await scheduler.trigger("a");
      await scheduler.emit(event(`${runs.length}`));
      await scheduler.backfill("a", "2027-01-03T01:00Z", "2027-01-03T03:00Z");
      runs.push(...(await scheduler.runDue()));
    }
  }
  const distinct = (field) => new Set(runs.map((run) => run[field])).size;
  assert.deepEqual([distinct("id"), distinct("key")], [4, 24]);
});

for (const [name, create] of Object.entries({ memory: () => undefined, SQLite: temporaryFile })) {
  test(`${name}: a handler that came with a job goes with it, unless another job names it`, async (t) => {
    const { scheduler, clock, ran, log } = setUp(t, { store: create(t) });
    const held = new Map();
    async function add(id, schedule) {
      const handler = (run) => log(run);
      held.set(id, new WeakRef(handler));
      await scheduler.add({ id, schedule }, handler);
    }
    await add("once", "2027-01-04T00:30Z");
    for (const id of ["removed", "kept", "shared"]) await add(id, "@yearly");
    await scheduler.add(hourly({ handler: "shared", schedule: "0 1 4 * *" }));
    await scheduler.start();
    for (const id of ["removed", "shared"]) await scheduler.remove(id);
    await clock.advance("20 days");
    assert.deepEqual(ran, ["once@2027-01-04T00:30:00Z 1", at("01:00")]);

    await settled();
    setFlagsFromString("--expose-gc");
    runInNewContext("gc")();
    assert.deepEqual(
      [...held.keys()].filter((id) => held.get(id).deref()),
      ["kept", "shared"],
    );
  });
}
