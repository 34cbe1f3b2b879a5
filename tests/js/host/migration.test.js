// Opens the stores in tests/fixtures. tests/cases/stored says what each must then do.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { DatabaseSync, StatementSync } from "node:sqlite";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { Engine, MemoryStore, Scheduler, SqliteStore } from "kalends/scheduler";
import { ManualClock } from "kalends/testing";
import { shortIso } from "../support.js";
import { durableObject, Storage } from "./durable-storage.js";
import { postgres, query } from "./postgres-server.js";
import { label, summary, worded } from "./scenario-answers.js";
import { execute, settled, temporaryFile } from "./support.js";

const VERSIONS = [1, 2];
const CALLS = ["emit", "resume", "add", "trigger"];

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
const caseOf = (version) => JSON.parse(read(`cases/stored/full-v${version}.json`));

function using(path, action) {
  const database = new DatabaseSync(path);
  try {
    return action(database);
  } finally {
    database.close();
  }
}

function fileOf(t, fixture) {
  const path = temporaryFile(t);
  execute(path, read(`fixtures/${fixture}.sql`));
  return path;
}

function storageOf(fixture) {
  const storage = new Storage();
  storage.database.exec(read(`fixtures/${fixture}.sql`));
  return storage;
}

async function databaseOf(fixture, url) {
  url ??= await postgres().newUrl();
  await query(url, read(`fixtures/${fixture}.sql`));
  return url;
}

function contents(database) {
  const entries = database.prepare("SELECT type, name, sql FROM sqlite_schema ORDER BY name").all();
  return entries.map(({ type, name, sql }) => [
    sql,
    type === "table" && database.prepare(`SELECT * FROM ${name}`).all(),
  ]);
}

function compare(runs, jobs, expected) {
  const byJob = runs.toSorted((first, second) => first.job.localeCompare(second.job));
  const given = byJob.map(({ id, attempt, input }) => ({ id, attempt, input: input.map((it) => it.id) }));
  assert.deepEqual(given, expected.runs);
  const next = jobs.map((job) => [job.id, shortIso(job.next)]);
  assert.deepEqual(Object.fromEntries(next), expected.next);
  const troubled = jobs.filter(({ error, running }) => error || running.length > 0);
  assert.deepEqual(troubled, []);
}

/** `open` takes the options, and gives a scheduler and a function that runs what is due. */
async function check(expected, open) {
  const [runs, kinds] = [[], new Set()];
  const [scheduler, runDue] = open({
    handlers: Object.fromEntries(expected.handlers.map((name) => [name, (run) => runs.push(run)])),
    calendars: expected.calendars,
    history: true,
    onNotice: ({ kind }) => kinds.add(kind),
  });
  for (const method of CALLS) for (const value of expected[method]) await scheduler[method](value);
  await runDue();
  compare(runs, await scheduler.jobs(), expected);
  // The attempts of before the crash began with no record, so only the new ones need have one.
  const records = (await scheduler.runs()).filter(
    ({ outcome }) => !["interrupted", "skipped"].includes(outcome),
  );
  assert.deepEqual(records.map(summary).sort(), runs.map((run) => `${label(run)} succeeded`).sort());
  assert.ok(!kinds.has("error") && !kinds.has("store"), [...kinds].join());
  await scheduler.stop?.();
}

function opensStore(store, now) {
  return (options) => {
    const scheduler = new Scheduler({ store, clock: new ManualClock(now), ...options });
    return [scheduler, () => scheduler.runDue()];
  };
}

function opensObject(t, storage, now) {
  t.mock.timers.enable({ apis: ["Date"], now: Date.parse(now) });
  return (options) => {
    const object = durableObject(storage, options);
    const runDue = async () => {
      for (let alarms = 0; storage.alarm !== null && storage.alarm <= Date.now(); alarms++) {
        assert.ok(alarms < 100, "the alarm spins");
        storage.alarm = null;
        await object.alarm();
        await settled();
      }
    };
    return [object, runDue];
  };
}

const checkStore = (store, expected) => check(expected, opensStore(store, expected.now));
const checkObject = (t, storage, expected) => check(expected, opensObject(t, storage, expected.now));

/** Fails each statement in turn, until `open` has none left to fail. The tables must stay as they were. */
async function failEachStatement(t, open, look) {
  const before = look();
  for (let failing = 0; ; failing++) {
    let [count, hasCommitted] = [0, false];
    const mocks = ["all", "run"].map((name) => {
      const real = StatementSync.prototype[name];
      return t.mock.method(StatementSync.prototype, name, function (...values) {
        if (!hasCommitted && count++ === failing) throw new Error("disk I/O error");
        hasCommitted ||= this.sourceSQL === "COMMIT";
        return real.apply(this, values);
      });
    });
    const code = await open().then(
      () => null,
      (error) => error.code,
    );
    for (const { mock } of mocks) mock.restore();
    if (count <= failing) return assert.ok(code === null && failing > 10);
    assert.equal(code, "store_failed");
    assert.deepEqual(look(), before, `statement ${failing}`);
  }
}

async function listJobs(store) {
  const scheduler = new Scheduler({ store, calendars: caseOf(1).calendars, onNotice() {} });
  try {
    return await scheduler.jobs();
  } finally {
    await scheduler.stop();
  }
}

for (const version of VERSIONS) {
  const expected = caseOf(version);

  test(`a SQLite file of version ${version} opens whole`, (t) =>
    checkStore(fileOf(t, `store-full-v${version}`), expected));

  test(`a SQLite file of version ${version} opens whole through load and commit`, (t) =>
    checkStore(new (class extends SqliteStore {})(fileOf(t, `store-full-v${version}`)), expected));

  test(`a custom store of version ${version} opens whole`, (t) => {
    const [file, store] = [new SqliteStore(fileOf(t, `store-full-v${version}`)), new MemoryStore()];
    store.commit(file.load());
    file.close();
    return checkStore(store, expected);
  });

  test(`a PostgreSQL database of version ${version} opens whole`, async () =>
    checkStore(await databaseOf(`postgres-full-v${version}`), expected));

  test(`a Durable Object of version ${version} opens whole`, (t) =>
    checkObject(t, storageOf(`durable-v${version}`), expected));
}

const FIRST_VERSION = {
  "a SQLite file": async (t, now) => opensStore(fileOf(t, "store-full-v1"), now),
  "a PostgreSQL database": async (_, now) => opensStore(await databaseOf("postgres-full-v1"), now),
  "a Durable Object": async (t, now) => opensObject(t, storageOf("durable-v1"), now),
};

for (const [name, prepare] of Object.entries(FIRST_VERSION)) {
  test(`${name} of version 1 keeps its pause, and then has history and groups`, async (t) => {
    const { now, calendars } = caseOf(1);
    const open = await prepare(t, now);
    const options = { handlers: { work() {} }, calendars, history: true, onNotice() {} };
    const [first, runDue] = open(options);
    assert.deepEqual(await first.runs({ job: "paused" }), []);
    assert.deepEqual((await first.sync([])).removed, []);
    assert.equal(await first.cancel("paused#4"), true);
    await runDue();
    await first.stop?.();

    const [second] = open(options);
    const { paused, waiting } = await second.get("paused");
    assert.deepEqual([paused, waiting], [true, 4]);
    assert.deepEqual((await second.runs({ job: "paused" })).map(summary), ["paused#4/0 cancelled"]);
    assert.match(await second.rerun("retry@2027-01-04T06:00:00Z"), /^retry#\d+$/);
    assert.deepEqual((await second.sync([(await second.get("after")).document])).added, []);
    assert.deepEqual((await second.sync([])).removed, ["after"]);
    await second.stop?.();
  });
}

for (const name of ["a SQLite file", "a PostgreSQL database"]) {
  test(`${name} with history, a group, a phase and a request opens whole`, async (t) => {
    const { now, steps } = JSON.parse(read("cases/stored/operated-v2.json"));
    const store = name === "a SQLite file" ? fileOf(t, "store-operated-v2") : await postgres().newUrl();
    if (name !== "a SQLite file") await listJobs(store).then(() => databaseOf("postgres-operated-v2", store));
    const [scheduler] = opensStore(store, now)({ handlers: { work() {} }, onNotice() {} });
    for (const { call, with: values = [], options, gives } of steps)
      assert.deepEqual(worded(await scheduler[call](...values, options), gives), gives);
    await scheduler.stop();
  });
}

test("an engine's snapshot of version 2 opens whole", () => {
  const { now, handlers, calendars, ...expected } = caseOf(2);
  const [engine, runs] = [Engine.restore(read("fixtures/engine-v2.json"), { handlers, calendars }), []];
  engine.recover(now);
  for (const method of CALLS) for (const value of expected[method]) engine[method](value, now);
  for (let due = engine.tick(now); due.length > 0; due = engine.tick(now)) {
    runs.push(...due);
    for (const run of due) engine.finish(run, now);
  }
  compare(runs, engine.jobs(), expected);
});

test("a file of version 1 delivers its unfinished run again, and keeps a payload", async (t) => {
  const handlers = { report() {}, remind() {} };
  const clock = new ManualClock("2027-01-05T12:00Z");
  const scheduler = new Scheduler({ store: fileOf(t, "store-v1"), clock, handlers, concurrency: 1 });
  const runs = await scheduler.runDue();
  await scheduler.stop();
  assert.deepEqual(runs.map(({ id, attempt, payload }) => [id, attempt, payload ?? null]).sort(), [
    ["report@2027-01-04T09:00:00Z", 2, null],
    ["report@2027-01-05T09:00:00Z", 1, null],
    ["user-7@2027-01-05T12:00:00Z", 1, { user: 7 }],
  ]);
});

test("a Durable Object of version 1 migrates when its old alarm rings", async (t) => {
  const { now, calendars, runs: expected } = caseOf(1);
  t.mock.timers.enable({ apis: ["Date"], now: Date.parse(now) });
  const [storage, runs] = [storageOf("durable-v1"), []];
  const handlers = { work: ({ id }) => void runs.push(id) };
  const object = durableObject(storage, { handlers, calendars, onNotice() {} });
  for (let alarms = 0; alarms === 0 || storage.alarm <= Date.now(); alarms++) {
    assert.ok(alarms < 100, "the alarm spins");
    await object.alarm().then(settled);
  }
  const scheduled = expected.map(({ id }) => id).filter((id) => id.includes("@"));
  assert.deepEqual(runs.sort(), scheduled);
});

test("a file's migration that fails at any statement changes nothing", async (t) => {
  const path = fileOf(t, "store-full-v1");
  await failEachStatement(
    t,
    () => listJobs(path),
    () => using(path, contents),
  );
  await checkStore(path, caseOf(1));
});

test("a Durable Object's migration that fails at any statement changes nothing", async (t) => {
  const storage = storageOf("durable-v1");
  const options = { calendars: caseOf(1).calendars, onNotice() {} };
  await failEachStatement(
    t,
    () => durableObject(storage, options).jobs(),
    () => contents(storage.database),
  );
  await checkObject(t, storage, caseOf(1));
});

test("a process that is killed in mid-migration changes nothing", async (t) => {
  const path = fileOf(t, "store-full-v1");
  const before = using(path, contents);
  const program = `
    import { StatementSync } from "node:sqlite";
    import { Scheduler } from "kalends/scheduler";
    const { all } = StatementSync.prototype;
    StatementSync.prototype.all = function (...values) {
      if (this.sourceSQL.includes("CREATE INDEX")) process.kill(process.pid, "SIGKILL");
      return all.apply(this, values);
    };
    await new Scheduler({ store: process.argv[1] }).jobs();`;
  const child = spawnSync(process.execPath, ["--input-type=module", "-e", program, path], {
    cwd: import.meta.dirname,
  });
  assert.equal(child.signal, "SIGKILL", String(child.stderr));
  assert.deepEqual(using(path, contents), before);
  await checkStore(path, caseOf(1));
});

test("a file that release 0.1.0 has open is migrated only once that lets go", async (t) => {
  const path = fileOf(t, "store-full-v1");
  const old = new DatabaseSync(path);
  old.exec("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; BEGIN EXCLUSIVE; COMMIT");
  const before = contents(old);
  const listing = listJobs(path);
  assert.equal(await Promise.race([listing, setTimeout(50, "waiting")]), "waiting");
  assert.deepEqual(contents(old), before);
  old.close();
  await listing;
  await checkStore(path, caseOf(1));
});

/** Release 0.1.0 refuses any version but its own, and each of its commits has this statement. */
function assertShutOut(database) {
  assert.equal(database.prepare("SELECT version FROM kalends_version").get().version, 2);
  const write = () =>
    database.prepare("REPLACE INTO kalends_records VALUES (?, ?, ?, ?)").run("wide", "job", "{}", null);
  assert.throws(write, { code: "ERR_SQLITE_ERROR", message: /4 values were supplied/ });
}

test("release 0.1.0 cannot write to a file that has been migrated", async (t) => {
  const path = fileOf(t, "store-full-v1");
  await listJobs(path);
  using(path, assertShutOut);
  await checkStore(path, caseOf(1));
});

test("release 0.1.0 cannot write to a Durable Object that has been migrated", async (t) => {
  const storage = storageOf("durable-v1");
  await durableObject(storage, { onNotice() {} }).jobs();
  assertShutOut(storage.database);
  await checkObject(t, storage, caseOf(1));
});
