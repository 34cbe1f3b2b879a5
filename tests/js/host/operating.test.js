// What JavaScript adds to the operating methods. The scenario table has their behaviour.

import assert from "node:assert/strict";
import { hostname } from "node:os";
import { test } from "node:test";
import { Scheduler } from "kalends/scheduler";
import { scheduled } from "kalends/workers";
import { ids, refusal } from "../support.js";
import { testEachHost } from "./hosts.js";
import { HOUR, hourly, START, settled, setUp } from "./support.js";

testEachHost("a record has dates, and its error has the message, the stack and the cause", async (open) => {
  function reachWarehouse() {
    throw new Error("fetch failed", { cause: new Error("no route") });
  }
  const { scheduler, advance } = await open({ history: true, handlers: { log: reachWarehouse } });
  await scheduler.add(hourly());
  await advance(HOUR);
  const [{ number, worker, error, ...record }] = await scheduler.runs();
  const time = new Date("2027-01-04T01:00Z");
  assert.deepEqual(record, {
    ...{ id: "a@2027-01-04T01:00:00Z", job: "a", handler: "log", cause: "schedule", attempt: 1, input: [] },
    ...{ time, previous: new Date(START), origin: null, start: time, end: time },
    ...{ outcome: "failed", reason: null, count: null, last: null },
  });
  assert.match(error, /^.*fetch failed\n[\s\S]*at reachWarehouse[\s\S]*Caused by: Error: no route/);
});

testEachHost("runs takes any kind of time, and a record or its number", async (open) => {
  const { scheduler, advance } = await open({ history: true });
  await scheduler.add(hourly());
  await advance(3 * HOUR);
  const all = await scheduler.runs({ job: undefined, outcome: null });
  assert.equal(all.length, 3);
  for (const since of ["2027-01-04T02:00Z", all[1].start, all[1].start.getTime()]) {
    assert.deepEqual(await scheduler.runs({ since }), all.slice(0, 2));
  }
  for (const before of [all[0], all[0].number]) {
    assert.deepEqual(await scheduler.runs({ before, limit: 1 }), [all[1]]);
  }
});

testEachHost("a bad argument rejects, and changes nothing", async (open) => {
  const { scheduler } = await open({ history: true });
  await scheduler.sync([hourly()]);
  const before = await scheduler.jobs();
  for (const [code, method, ...values] of [
    ["invalid", "sync"],
    ["invalid", "sync", ""],
    ["invalid", "sync", {}],
    ["invalid", "sync", hourly()],
    ["invalid", "sync", Promise.resolve([])],
    ["invalid", "sync", [], "reports"],
    ["invalid", "sync", [], { group: 1 }],
    ["unknown_key", "sync", [], { groups: "reports" }],
    ["invalid", "runs", "a"],
    ["invalid", "runs", { job: 1 }],
    ["invalid", "runs", { outcome: "success" }],
    ["invalid", "runs", { before: {} }],
    ["invalid", "runs", { since: new Date(Number.NaN) }],
    ["unknown_key", "runs", { id: "a" }],
    ["invalid", "jobs", { prefix: 1 }],
    ["unknown_key", "jobs", { group: "default" }],
    ["invalid", "trigger", "a", { time: true }],
    ["invalid", "trigger", "a", { payload: Symbol() }],
    ["unknown_key", "trigger", "a", { at: START }],
    ["invalid", "backfill", "a", "2027-01-03", START, { missing: "no" }],
    ["unknown_key", "backfill", "a", "2027-01-03", START, { only: "missing" }],
    ["invalid", "rerun", { id: "a#1" }],
    ["unknown_run", "rerun", "a#1"],
    ["invalid", "cancel"],
  ]) {
    await assert.rejects(scheduler[method](...values), { code }, `${method} ${JSON.stringify(values)}`);
  }
  assert.deepEqual([await scheduler.jobs(), await scheduler.runs()], [before, []]);
});

test("bad options are refused at once", () => {
  refusal(() => new Scheduler({ onRun: "log" }), "invalid");
  refusal(() => new Scheduler({ history: "30 days" }), "invalid");
  refusal(() => new Scheduler({ history: { days: 30 } }), "unknown_key");
  refusal(() => new Scheduler({ timezone: "Europe/Atlantis" }), "unknown_zone");
  assert.match(refusal(() => new Scheduler({ timeZone: "UTC" }), "unknown_key").hint, /timezone/);
});

test("sync takes any iterable, bounds each job by itself, and says which one is bad", async (t) => {
  const { scheduler } = setUp(t, { limits: { document: 4096 } });
  const jobs = new Map(["a", "b", "c"].map((id) => [id, { id, payload: "x".repeat(3000) }]));
  assert.deepEqual(await scheduler.sync(jobs.values()), { added: ["a", "b", "c"], changed: [], removed: [] });
  const bad = scheduler.sync([{ id: "a" }, { id: "b", payload: { at: Symbol() } }]);
  await assert.rejects(bad, { code: "invalid", path: "[1].payload.at" });
  assert.deepEqual(ids(await scheduler.jobs()), ["a", "b", "c"]);
});

test("a triggered run's payload may be falsy, or a bigint", async (t) => {
  const { scheduler } = setUp(t);
  await scheduler.add({ id: "a", handler: "log", payload: "the job's" });
  const given = [0, "", false, 2n ** 60n];
  for (const payload of [...given, null, undefined]) await scheduler.trigger("a", { payload });
  const payloads = (await scheduler.runDue()).map(({ payload }) => payload);
  assert.deepEqual(payloads, [...given, "the job's", "the job's"]);
});

test("a record names the host and the process", async (t) => {
  const { scheduler } = setUp(t);
  await scheduler.add(hourly());
  await scheduler.runDue("2027-01-04T01:00Z");
  const [{ worker }] = await scheduler.runs();
  assert.deepEqual(worker.split(":").slice(0, 2), [hostname(), String(process.pid)]);
});

test("whatever a handler throws makes a record", async (t) => {
  const loop = new Error("again");
  loop.cause = loop;
  const noStack = Object.defineProperty(new Error("shy"), "stack", { get: () => assert.fail() });
  const thrown = ["text", undefined, loop, noStack];
  const { scheduler } = setUp(t, { handlers: { a: () => Promise.reject(thrown.shift()) } });
  await scheduler.add({ id: "a" });
  for (const _ of [...thrown]) await scheduler.trigger("a");
  await scheduler.runDue();
  const errors = (await scheduler.runs({ outcome: "failed" })).map(({ error }) => error.split("\n")[0]);
  assert.deepEqual(errors, ["shy", "Error: again", "Error: undefined was thrown", "text"]);
});

test("onRun may throw, reject, hang or call the scheduler", async (t) => {
  const logged = t.mock.method(console, "error", () => {});
  const stored = [];
  const listeners = [
    () => assert.fail("thrown"),
    () => Promise.reject(new Error("rejected")),
    () => new Promise(() => {}),
    async () => stored.push(...(await scheduler.runs())),
  ];
  const { scheduler, clock } = setUp(t, { onRun: () => listeners.shift()() });
  await scheduler.add(hourly());
  await scheduler.start();
  await clock.advance("2h");
  assert.deepEqual(
    stored.map(({ outcome }) => outcome),
    ["succeeded", "succeeded"],
  );
  assert.deepEqual(
    logged.mock.calls.map(({ arguments: [text, { message }] }) => `${text}: ${message}`),
    ["kalends: onRun threw: thrown", "kalends: onRun threw: rejected"],
  );
});

test("the time that onRun blocks for is charged to no run", async (t) => {
  const block = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 600);
  const onRun = ({ outcome }) => outcome === "running" && block();
  const { scheduler } = setUp(t, { clock: null, onRun });
  await scheduler.add(
    { id: "a", timeout: { milliseconds: 500 } },
    () => new Promise((end) => setTimeout(end, 5)),
  );
  await scheduler.trigger("a");
  await scheduler.runDue();
  assert.equal((await scheduler.runs())[0].outcome, "succeeded");
});

test("scheduled takes timezone and onRun, and keeps the Worker alive for the latter", async () => {
  const [heard, kept] = [[], []];
  const fire = scheduled({
    jobs: [{ id: "a", schedule: "0 9 * * *" }],
    handlers: { a() {} },
    timezone: "Asia/Tokyo",
    history: false,
    onRun: ({ id, outcome }) => settled().then(() => heard.push(`${id} ${outcome}`)),
  });
  await fire(
    { cron: "0 * * * *", scheduledTime: Date.parse(START) },
    {},
    { waitUntil: (work) => kept.push(work) },
  );
  await Promise.all(kept);
  assert.deepEqual(heard, [`a@${START} running`, `a@${START} succeeded`]);
});

test("scheduled refuses a history and a phase", () => {
  const options = { jobs: [], handlers: { a() {} } };
  for (const history of [true, { count: 5 }])
    refusal(() => scheduled({ ...options, history }), "unsupported");
  const jobs = [{ id: "a", schedule: { every: "1h" }, phase: "added" }];
  assert.equal(refusal(() => scheduled({ ...options, jobs }), "unsupported").path, "phase");
  refusal(() => scheduled({ ...options, onRun: 1 }), "invalid");
});
