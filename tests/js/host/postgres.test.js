// How the PostgreSQL store uses `pg`. The scenario table has the store's behaviour.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { inspect, promisify } from "node:util";
import { PostgresStore, Scheduler } from "kalends/scheduler";
import pg from "pg";
import { refusal } from "../support.js";
import { postgres, query } from "./postgres-server.js";
import { at, hourly, setUp, temporaryFile } from "./support.js";

const server = postgres();

async function eventually(check) {
  for (let tries = 0; !(await check()); tries++) {
    assert.ok(tries < 2000, `never came true: ${check}`);
    await delay(10);
  }
}

const SESSIONS = "FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()";
const sessions = async (condition = "true") =>
  (await query(server.url, `SELECT ${SESSIONS} AND ${condition}`)).length;

async function closeSessions() {
  await query(server.url, `SELECT pg_terminate_backend(pid) ${SESSIONS}`);
}

/** Waits for the only worker's lease to be renewed twice, so that one whole beat came after the call. */
async function beats(url) {
  const seen = new Set();
  await eventually(async () => seen.add(JSON.stringify(await query(url, "TABLE kalends_leases"))).size > 2);
}

function newPool(t, options) {
  const pool = new pg.Pool(options);
  t.after(() => pool.end());
  return pool;
}

/** Only its heartbeat renews its lease, as it makes no pass while its clock stands still. */
const beating = (database) => new PostgresStore(database, { lease: 250, poll: "1h" });

test("a URL of either scheme, a URL object and another copy's store all lead to the database", async (t) => {
  const url = await server.newUrl();
  await setUp(t, { store: url }).scheduler.add(hourly({ payload: 'a "quoted" 🕘' }));
  const other = createRequire(import.meta.url)("kalends/scheduler");
  const object = new URL(url.replace("@/", "@localhost/"));
  for (const store of [url.replace("postgresql", "postgres"), object, new other.PostgresStore(url)]) {
    assert.equal((await setUp(t, { store }).scheduler.get("a")).document.payload, 'a "quoted" 🕘');
  }
});

test("each schema has jobs of its own", async (t) => {
  const names = ["billing", 'Odd "one", $1'];
  const schedulers = names.map(
    (schema) => setUp(t, { store: new PostgresStore(server.url, { schema }) }).scheduler,
  );
  await Promise.all(schedulers.map((scheduler, index) => scheduler.add({ id: `job-${index}` })));
  for (const [index, name] of names.entries()) {
    const jobs = `SELECT job FROM ${pg.escapeIdentifier(name)}.kalends_records WHERE job <> ''`;
    assert.deepEqual(await query(server.url, jobs), [[`job-${index}`]]);
  }
});

test("bad arguments are refused", () => {
  for (const database of [undefined, "jobs.db", "mysql://db.invalid/jobs", new pg.Client(server.url)]) {
    refusal(() => new PostgresStore(database), "invalid");
  }
  for (const schema of ["", 1, "a\0"]) refusal(() => new PostgresStore(server.url, { schema }), "invalid");
  for (const options of [{ lease: 0 }, { poll: -1 }, { lease: Infinity }]) {
    refusal(() => new PostgresStore(server.url, options), "out_of_range");
  }
  refusal(() => new PostgresStore(server.url, { pool: 2 }), "unknown_key");
  assert.match(refusal(() => new Scheduler({ store: new pg.Pool() }), "invalid").message, /PostgresStore/);
});

test("no error shows the password, and nor does the store", async (t) => {
  const nowhere = `postgresql://app:hunter2@/jobs?host=${dirname(temporaryFile(t))}`;
  const unknownRole = server.url.replace("kalends@", "nobody:hunter2@");
  const shown = [
    refusal(() => new Scheduler({ store: "postgresql://app:hunter2/@db.invalid/jobs" }), "invalid"),
    refusal(() => new PostgresStore("host=db.invalid password=hunter2"), "invalid"),
    refusal(() => new Scheduler({ store: "mysql://app:hunter2@db.invalid/jobs" }), "unsupported"),
    new PostgresStore(nowhere),
  ];
  for (const store of [nowhere, unknownRole]) {
    const { scheduler, notices } = setUp(t, { store });
    await assert.rejects(
      scheduler.start(),
      (error) => shown.push(error, notices) && error.code === "store_failed",
    );
  }
  assert.doesNotMatch(inspect(shown, { depth: null, showHidden: true }), /hunter2/);
});

test("connections that the server closes while they are idle are no outage", async (t) => {
  for (const open of [(url) => url, (connectionString) => newPool(t, { connectionString })]) {
    const url = await server.newUrl();
    const { scheduler, notices } = setUp(t, { store: beating(open(url)) });
    await scheduler.start();
    await beats(url);
    await closeSessions();
    await beats(url);
    assert.equal((await scheduler.add(hourly())).id, "a");
    await scheduler.stop();
    assert.deepEqual(notices, []);
  }
});

test("a worker goes on after the server has crashed", async (t) => {
  const { scheduler, clock, ran, kinds } = setUp(t, {
    store: new PostgresStore(await server.newUrl(), { poll: "1h" }),
  });
  await scheduler.add(hourly({ schedule: "2027-01-04T00:01Z" }));
  await scheduler.start();
  await clock.advance(0);
  server.crash();
  await clock.advance("1m");
  await assert.rejects(scheduler.jobs(), { code: "store_failed" });
  server.start();
  await clock.advance("1m");
  await eventually(() => ran.length > 0);
  assert.deepEqual([ran, kinds().filter((kind) => kind === "store")], [[at("00:01")], ["store"]]);
});

test("a query that hangs is broken off after thirty seconds, and changes nothing", async (t) => {
  for (const open of [(url) => url, (connectionString) => newPool(t, { connectionString })]) {
    const url = await server.newUrl();
    const { scheduler, clock } = setUp(t, { store: new PostgresStore(open(url)) });
    await scheduler.add(hourly());
    const locker = await new pg.Client(url).connect();
    await locker.query("BEGIN; SELECT FROM kalends_records WHERE job = 'a' FOR UPDATE");
    const refused = assert.rejects(scheduler.pause("a"), { code: "store_failed" });
    await eventually(() => sessions("wait_event_type = 'Lock'"));
    await clock.advance("31s");
    await refused;
    // Only a new connection can do this, since the old one still waits for the lock.
    assert.equal((await scheduler.add({ id: "b" })).id, "b");
    await locker.end();
    assert.equal((await scheduler.get("a")).paused, false);
  }
});

test("a connection to a server that says nothing is closed", async (t) => {
  const folder = dirname(temporaryFile(t));
  const silent = createServer().listen(join(folder, ".s.PGSQL.5432"));
  t.after(() => silent.close());
  const { scheduler, clock } = setUp(t, { store: server.url.replace(server.folder, folder) });
  const refused = assert.rejects(scheduler.jobs(), { code: "store_failed", message: /not answered/ });
  const [socket] = await once(silent, "connection");
  await Promise.all([once(socket.resume(), "close"), refused, clock.advance("31s")]);
});

test("a pool lends a connection for each transaction, and outlives the scheduler", async (t) => {
  const types = { getTypeParser: () => () => "the program's own parser" };
  const pool = newPool(t, { connectionString: await server.newUrl(), max: 1, types });
  const { scheduler, ran } = setUp(t, { store: new PostgresStore(pool) });
  await scheduler.add(hourly());
  await scheduler.runDue("2027-01-04T01:00Z");
  await scheduler.stop();
  assert.deepEqual([ran, pool.totalCount, pool.idleCount], [[at("01:00")], 1, 1]);
  assert.equal((await pool.query("SELECT FROM pg_prepared_statements")).rowCount, 0);
});

test("a handler that has a pool's only connection holds up neither the heartbeat nor a call", async (t) => {
  const rules = join(server.folder, "data/pg_hba.conf");
  writeFileSync(rules, `local all app scram-sha-256\n${readFileSync(rules, "utf8")}`);
  await query(server.url, "CREATE ROLE app SUPERUSER LOGIN PASSWORD 'hunter2'; CREATE SCHEMA hooked");
  await query(server.url, "SELECT pg_reload_conf()");
  const login = { host: server.folder, port: 5432, database: "postgres", user: "app", password: "hunter2" };
  const pool = newPool(t, { ...login, max: 1 });
  pool.on("connect", (client) => client.query("SET search_path = hooked"));

  const { scheduler, notices } = setUp(t, { store: beating(pool) });
  await scheduler.add({ id: "a" }, async () => {
    const client = await pool.connect();
    try {
      await beats(`${server.url}&options=-csearch_path%3Dhooked`);
      await scheduler.add({ id: "b" });
    } finally {
      client.release();
    }
  });
  await scheduler.trigger("a");
  await scheduler.runDue();
  const [{ outcome }] = await scheduler.runs();
  assert.deepEqual([outcome, notices, (await scheduler.get("b")).id], ["succeeded", [], "b"]);
});

test("a stop leaves no connection and no lease", async (t) => {
  const url = `${await server.newUrl()}&application_name=stopping`;
  const { scheduler } = setUp(t, { store: beating(url) });
  await scheduler.start();
  await beats(url);
  await eventually(async () => (await sessions("application_name = 'stopping'")) === 2);
  await scheduler.stop();
  await eventually(async () => (await sessions("application_name = 'stopping'")) === 0);
  assert.deepEqual(await query(url, "TABLE kalends_leases"), []);
});

test("a process lives while a scheduler is started or at work, and no longer", async () => {
  const program = `
    import { Scheduler } from "kalends/scheduler";
    const [idle, woken, worker] = [1, 2, 3].map(() => new Scheduler({ store: process.argv[1], handlers: { a() {} } }));
    await idle.add({ id: "a" });
    await idle.trigger("a");
    console.log((await woken.runDue()).length);
    await worker.start();
    setTimeout(() => worker.stop().then(() => console.log("stopped")), 100).unref();`;
  const flags = ["--input-type=module", "--eval", program, await server.newUrl()];
  const options = { cwd: import.meta.dirname, timeout: 20_000, env: { ...process.env, NO_COLOR: "1" } };
  assert.equal((await promisify(execFile)(process.execPath, flags, options)).stdout, "1\nstopped\n");
});
