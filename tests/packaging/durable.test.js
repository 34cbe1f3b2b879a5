// DurableScheduler in real workerd, whose SQLite and alarms have limits that Node's do not.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { createProject, root } from "./project.js";
import { bundleWorker, startWorker } from "./workerd.js";

const worker = startWorker({
  ...bundleWorker(createProject({ files: "tests/packaging/durable", beside: ["@opentelemetry"] })),
  compatibilityDate: "2026-06-01",
  durableObjects: { JOBS: { className: "Jobs", useSQLite: true } },
});
after(() => worker.dispose());

const object =
  (name) =>
  async (...call) => {
    const init = { method: "POST", body: JSON.stringify(call) };
    const response = await worker.dispatchFetch(`http://127.0.0.1/${name}`, init);
    if (!response.ok) assert.fail(await response.text());
    return response.json();
  };

async function ran(call, count) {
  for (let tries = 0; tries < 600 && (await call("ran")).length < count; tries++) await delay(50);
  return (await call("ran")).sort();
}

const event = (type) => ({ specversion: "1.0", id: type, source: "/shop", type });

test("every operation works", async () => {
  const call = object("operations");
  const on = { all: [{ with: { type: "order" } }, { with: { type: "payment" } }] };
  await call("add", { id: "a", handler: "log", schedule: "2020-01-01T00:00Z", on });
  await call("add", { id: "unhandled" });
  await call("trigger", "unhandled");
  assert.equal((await call("pause", "a")).paused, true);
  assert.equal(await call("trigger", "a"), "a#1");
  assert.deepEqual([await call("emit", event("order")), await call("emit", event("payment"))], [[], ["a#2"]]);
  assert.deepEqual(await call("backfill", "a", "2019-01-01", "2021-01-01"), ["a#3"]);
  await call("resume", "a");
  assert.deepEqual(await ran(call, 3), ["a#1", "a#2", "a#3"]);
  assert.deepEqual(await call("rebase"), []);
  assert.equal(await call("remove", "a"), true);
  assert.deepEqual(
    (await call("jobs")).map(({ id }) => id),
    ["unhandled"],
  );
});

test("sync, the history, rerun and cancel work", async () => {
  const call = object("operating");
  const jobs = [{ id: "a", handler: "log", schedule: "2020-01-01T00:00Z" }, { id: "unhandled" }];
  assert.deepEqual(await call("sync", jobs), { added: ["a", "unhandled"], changed: [], removed: [] });
  await call("trigger", "a", { time: "2020-01-01T00:00Z" });
  await ran(call, 1);
  assert.deepEqual(await call("backfill", "a", "2019-01-01", "2021-01-01", { missing: true }), []);
  const again = await call("rerun", "a#1");
  await ran(call, 2);
  assert.equal(await call("cancel", await call("trigger", "unhandled")), true);
  const ids = async (method, filter) => (await call(method, filter)).map(({ id }) => id);
  assert.deepEqual(await ids("runs", { job: "a", outcome: "succeeded", since: 0 }), [again, "a#1"]);
  assert.deepEqual(await ids("runs", { outcome: "cancelled" }), ["unhandled#1"]);
  assert.deepEqual(await ids("jobs", { prefix: "un" }), ["unhandled"]);
  assert.deepEqual((await call("sync", [])).removed, ["a", "unhandled"]);
});

test("an object that collects metrics gives its own backlog, and does not disturb the others", async () => {
  const [busy, idle] = [object("busy"), object("idle")];
  await idle("add", { id: "a", handler: "log" });
  await busy("add", { id: "unhandled" });
  await busy("trigger", "unhandled");
  assert.deepEqual([await busy("backlog"), await idle("backlog"), await idle("notices")], [1, 0, []]);
});

test("after deleteAll, a job that is added runs", async () => {
  const call = object("wiped");
  await call("add", { id: "wiped", handler: "log", schedule: "@yearly" });
  await call("storage", "deleteAll");
  await call("add", { id: "a", handler: "log" });
  await call("trigger", "a");
  assert.deepEqual([await ran(call, 1), await call("get", "wiped")], [["a#1"], null]);
});

test("the alarm for a job that is centuries away is one that the platform can keep", async () => {
  const call = object("far");
  await call("add", { id: "a", handler: "log", schedule: "2500-01-01T00:00Z" });
  const nextMidnight = (time) => time - (time % 86_400_000) + 86_400_000;
  const before = Date.now();
  // An object with named calendars looks at them once a day.
  const alarm = await call("storage", "getAlarm");
  assert.ok(alarm >= before && alarm <= nextMidnight(Date.now()) + 1000, `it is at ${alarm}`);
});

test("tables of version 1 are migrated", async () => {
  const call = object("old");
  await call("execute", readFileSync(join(root, "tests/fixtures/durable-v1.sql"), "utf8"));
  const jobs = await call("jobs");
  assert.deepEqual(
    jobs.filter(({ error }) => error),
    [],
  );
  assert.equal(jobs.find(({ id }) => id === "paused").waiting, 5);
  assert.deepEqual(await call("execute", "SELECT version FROM kalends_version"), [{ version: 2 }]);
  await call("add", { id: "a", handler: "log" });
  const id = await call("trigger", "a");
  assert.deepEqual(await ran(call, 1), [id]);
});
