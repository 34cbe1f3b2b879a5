// A SQLite file is shared: one process runs its jobs, and any may read and change them.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { SqliteStore } from "kalends/scheduler";
import { ids } from "../support.js";
import { at, event, execute, hourly, setUp, temporaryFile } from "./support.js";

/** Gives a function that makes a call in another process, and resolves to its answer or its error's code. */
function otherProcess(t, env) {
  const program = fileURLToPath(new URL("sqlite-user.js", import.meta.url));
  const options = { stdio: ["pipe", "pipe", "inherit"], env: { ...process.env, ...env } };
  const child = spawn(process.execPath, ["--no-warnings", program], options);
  t.after(() => child.kill("SIGKILL"));
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  return async (...call) => {
    child.stdin.write(`${JSON.stringify(call)}\n`);
    return JSON.parse((await lines.next()).value);
  };
}

test("a file has one runner at a time, by whatever name it is opened", async (t) => {
  const store = temporaryFile(t);
  symlinkSync(store, `${store}.link`);
  const [runner, other] = [store, `${store}.link`].map((store) => setUp(t, { store }).scheduler);
  await runner.start();
  await assert.rejects(other.start(), { code: "store_locked" });
  await assert.rejects(other.runDue(), { code: "store_locked" });
  await other.add(hourly());
  await runner.stop();
  await other.start();
  assert.deepEqual(ids(await runner.jobs()), ["a"]);
  await assert.rejects(runner.start(), { code: "store_locked" });
});

test("of processes that start on a new file at the same instant, exactly one runs it", async (t) => {
  const processes = [otherProcess(t), otherProcess(t), otherProcess(t)];
  const all = (...call) => Promise.all(processes.map((other) => other(...call)));
  for (let round = 0; round < 8; round++) {
    await all("open", temporaryFile(t));
    assert.deepEqual((await all("start")).sort(), [null, "store_locked", "store_locked"]);
    await all("stop");
  }
});

test("a runner that copies its file keeps the lock, and loses nothing afterwards", async (t) => {
  const [store, other] = [temporaryFile(t), otherProcess(t)];
  const { scheduler } = setUp(t, { store });
  await scheduler.add(hourly());
  await scheduler.start();
  for (const suffix of ["", "-wal", "-shm"])
    writeFileSync(`${store}.copy${suffix}`, readFileSync(store + suffix));
  await other("open", store);
  assert.equal(await other("start"), "store_locked");
  await other("stop");
  await scheduler.add(hourly({ id: "b" }));
  assert.deepEqual(ids(await other("jobs")), ["a", "b"]);
  assert.deepEqual(ids(await setUp(t, { store: `${store}.copy` }).scheduler.jobs()), ["a"]);
});

test("another process changes jobs while one runs, and takes none of its runs", {
  timeout: 60_000,
}, async (t) => {
  const [store, other] = [temporaryFile(t), otherProcess(t)];
  const [began, gate, heard] = [1, 2, 3].map(() => Promise.withResolvers());
  const handlers = { slow: () => began.resolve() ?? gate.promise, hear: heard.resolve };
  const { scheduler } = setUp(t, { store, handlers, clock: null });
  await scheduler.start();
  await other("open", store);
  await other("add", { id: "slow" });
  assert.equal(await other("trigger", "slow"), "slow#1");
  await began.promise;

  await other("add", { id: "slow", payload: "edited" });
  await other("pause", "slow");
  await other("add", { id: "hear", on: { one: { with: { type: "order" } } } });
  assert.deepEqual(await other("emit", event("1")), ["hear#1"]);
  await other("stop");
  assert.equal((await heard.promise).id, "hear#1");
  assert.deepEqual(ids((await other("get", "slow")).running), ["slow#1"]);

  gate.resolve();
  await scheduler.stop({ grace: "1m" });
  const { document, paused, last } = await other("get", "slow");
  assert.deepEqual([document.payload, paused, last.outcome, last.attempt], ["edited", true, "succeeded", 1]);
});

test("a path that starts with ~ is in the home folder", async (t) => {
  const home = dirname(temporaryFile(t));
  const other = otherProcess(t, { HOME: home, USERPROFILE: home });
  await other("open", "~/state/jobs.db");
  await other("add", hourly());
  assert.ok(existsSync(join(home, "state/jobs.db")));
});

test("a newer or foreign file is refused and left as it was", async (t) => {
  const store = temporaryFile(t);
  const { scheduler } = setUp(t, { store });
  await scheduler.add(hourly());
  await scheduler.stop();
  for (const [spoil, code] of [
    [() => execute(store, "UPDATE kalends_version SET version = 3"), "store_version"],
    [() => writeFileSync(store, "a shopping list, which is no database"), "store_failed"],
  ]) {
    spoil();
    const before = readFileSync(store);
    await assert.rejects(scheduler.start(), { code });
    await assert.rejects(scheduler.add(hourly({ id: "b" })), { code });
    await scheduler.stop();
    assert.deepEqual(readFileSync(store), before);
  }
});

const REFUSE_B = `CREATE TRIGGER refuse BEFORE INSERT ON kalends_records WHEN new.job = 'b'
  BEGIN SELECT raise(FAIL, 'not that one'); END`;

test("a call that fails part way has changed nothing", async (t) => {
  const store = temporaryFile(t);
  const { scheduler, ran } = setUp(t, { store });
  for (const id of ["a", "b"])
    await scheduler.add({ id, handler: "log", on: { one: { with: { type: "order" } } } });
  execute(store, REFUSE_B);
  await assert.rejects(scheduler.emit(event("1")), { code: "store_failed", message: /not that one/ });
  execute(store, "DROP TRIGGER refuse");
  await scheduler.runDue();
  assert.deepEqual(ran, []);
  assert.deepEqual(await scheduler.emit(event("1")), ["a#1", "b#1"]);
});

test("SqliteStore's own commit saves all of its records or none", (t) => {
  const file = temporaryFile(t);
  const store = new SqliteStore(file);
  const record = (job) => ({ job, key: "job", value: "{}", wake: null });
  assert.deepEqual(store.load(), []);
  execute(file, REFUSE_B);
  assert.throws(() => store.commit([record("a"), record("b")]), { code: "store_failed" });
  assert.throws(() => store.commit([record("a"), record(null)]), { code: "invalid" });
  store.commit([record("c")]);
  assert.deepEqual(
    store.load().map(({ job }) => job),
    ["c"],
  );
  store.close();
});

test("records that are copied from one SqliteStore to another run there", async (t) => {
  const [from, to] = [new SqliteStore(temporaryFile(t)), new SqliteStore(temporaryFile(t))];
  await setUp(t, { store: from }).scheduler.add(hourly({ on: { one: { with: { type: "order" } } } }));
  to.commit(from.load());
  for (const store of [from, to]) store.close();
  const { scheduler, ran } = setUp(t, { store: to });
  await scheduler.emit(event("1"));
  await scheduler.runDue("2027-01-04T01:00Z");
  assert.deepEqual(ran, ["a#1 1", at("01:00")]);
});
