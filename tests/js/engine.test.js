// How the engine's arguments and results cross into JavaScript. Its decisions are tested in core/tests.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Calendar, Engine, loadJobs, Schedule } from "kalends/scheduler";
import { refusal } from "./support.js";

const at = (time) => new Date(`2027-01-04T${time}Z`);
const event = { specversion: "1.0", id: "1", source: "/test", type: "t", data: { n: [1, null, 0.5] } };

test("runs, statuses, notices, aborts and records are plain typed objects", () => {
  const engine = new Engine({ handlers: ["send"] });
  const schedule = new Schedule("0 11 * * *", { timezone: "Europe/Paris" });
  const job = {
    id: "j",
    handler: "send",
    schedule,
    timeout: "5m",
    payload: { to: null, since: at("08:00") },
  };
  assert.deepEqual(engine.add(job, at("09:00")).next, at("10:00"));
  const [run] = engine.tick(at("10:01"));
  assert.deepEqual(run, {
    id: "j@2027-01-04T10:00:00Z",
    key: "j@2027-01-04T10:00:00Z",
    job: "j",
    handler: "send",
    time: at("10:00"),
    local: "2027-01-04T11:00:00+01:00",
    previous: new Date("2027-01-03T10:00Z"),
    origin: null,
    cause: "schedule",
    attempt: 1,
    input: [],
    payload: { to: null, since: "2027-01-04T08:00:00Z" },
    start: at("10:01"),
    deadline: at("10:06"),
  });
  assert.deepEqual(engine.get("j").running, [run]);
  assert.deepEqual(engine.routing("j"), { handler: "send", running: true, types: [], expires: null });
  assert.deepEqual(engine.nextDeadline(), at("10:06"));

  assert.deepEqual(engine.tick(at("10:07"), 0), []);
  assert.deepEqual(engine.aborts(), [{ id: run.id, job: "j", attempt: 1, reason: "timeout" }]);
  const message = "j@2027-01-04T10:00:00Z (attempt 1) timed out";
  const span = { count: 1, first: run.time, last: run.time };
  assert.deepEqual(engine.notices(), [
    { kind: "timeout", job: "j", message, time: at("10:07"), ...span, run: run.id, attempt: 1, error: null },
  ]);
  const last = { id: run.id, time: run.time, attempt: 1, outcome: "timeout", end: at("10:06"), error: null };
  assert.deepEqual(engine.jobs()[0].last, last);
  const [{ value, ...record }] = engine.changes();
  assert.deepEqual(record, { job: "j", key: "job", wake: new Date("2027-01-05T10:00Z") });
  assert.equal(JSON.parse(value).version, 2);
});

test("an event reaches its run whole, through a store that keeps JSON", () => {
  const engine = new Engine();
  engine.add({ id: "j", on: { one: { with: { type: "t" } } } }, at("09:00"));
  assert.deepEqual(engine.emit(event, at("09:00")), ["j#1"]);
  const other = new Engine();
  other.load(JSON.parse(JSON.stringify(engine.changes())));
  const [run] = other.tick(at("09:00"));
  assert.deepEqual(run.input, [event]);
  assert.equal(other.finish({ id: run.id, attempt: 1 }, at("09:01"), new TypeError("boom")), true);
  assert.equal(other.get("j").last.error, "boom");
  other.unload(["j"]);
  assert.equal(other.get("j"), null);
});

test("an omitted now is the host's clock", (t) => {
  t.mock.timers.enable({ apis: ["Date"], now: at("09:00") });
  const engine = new Engine({ handlers: [] });
  engine.add({ id: "j", schedule: "1 * * * *" });
  assert.deepEqual(engine.materialize(undefined, { minutes: 1 })[0].start, at("09:01"));
  t.mock.timers.tick(60_000);
  assert.deepEqual(engine.tick(), []);
  engine.addHandler("j");
  assert.equal(engine.release(engine.tick()[0]), true);
  engine.removeHandler("j");
  assert.deepEqual(engine.tick(), []);
});

test("named calendars are stored by name and given again", () => {
  const christmas = (year) => [`${year}-12-25`];
  const calendars = { christmas, closed: new Calendar("weekends").union((year) => [`${year}-01-05`]) };
  const engine = new Engine({ calendars, durable: true });
  const calendar = { difference: ["all", "closed"] };
  engine.add({ id: "a", schedule: { cron: "0 0 * * *", calendar } }, at("09:00"));
  engine.add(
    { id: "b", schedule: { cron: "0 0 * * *", calendars: { christmas }, calendar: "christmas" } },
    at("09:00"),
  );
  refusal(() => engine.add({ id: "c", schedule: { cron: "0 0 * * *", calendar: christmas } }), "invalid");

  const restored = Engine.restore(engine.snapshot(), { calendars });
  const next = restored.jobs().map((status) => status.next);
  assert.deepEqual(next, [new Date("2027-01-06"), new Date("2027-12-25")]);
  restored.changes();
  for (const { document } of restored.jobs()) restored.add(document, at("10:00"));
  assert.deepEqual(restored.changes(), []);
  refusal(() => Engine.restore(engine.snapshot()), "unknown_calendar");
  assert.deepEqual(new Engine().jobs(), [], "a failed restore leaves nothing behind");
});

test("a calendar that calls its own engine is reported, and the engine lives on", () => {
  const engine = new Engine();
  engine.add({ id: "j", schedule: { cron: "0 0 * * *", calendar: () => engine.tick() } }, at("09:00"));
  assert.match(engine.notices()[0].error, /cannot call the engine/);
  assert.equal(engine.remove("j", at("09:00")), true);
});

test("bad arguments are refused with their cause", () => {
  const engine = new Engine({ limits: { requests: 1 } });
  engine.add({ id: "j" });
  engine.trigger("j");
  refusal(() => engine.trigger("j"), "queue_full");
  refusal(() => engine.pause("k"), "unknown_job");
  refusal(() => new Engine({ calendar: {} }), "unknown_key");
  refusal(() => Engine.restore('{"version": 3}'), "unsupported");
  assert.match(refusal(() => engine.emit({ ...event, source: undefined })).message, /source/);
  for (const call of [
    () => engine.get(7),
    () => engine.tick(undefined, -1),
    () => engine.finish("j#1"),
    () => engine.load([{ job: "j" }]),
    () => engine.recover(undefined, "j"),
    () => engine.add({ id: "k", payload: Number.NaN }),
    () => Engine.restore("{"),
  ]) {
    refusal(call, "invalid");
  }
});

test("loadJobs takes text or a parsed document", () => {
  const trigger = { cronExpression: "0 0 9 * * *" };
  assert.deepEqual(
    loadJobs(trigger, { id: "daily" }),
    loadJobs('cronExpression: "0 0 9 * * *"', { id: "daily" }),
  );
  assert.equal(new Engine().add(loadJobs(trigger, { id: "daily" })[0]).id, "daily");
});

test("the version 1 fixture opens", () => {
  const engine = Engine.restore(readFileSync(new URL("../fixtures/engine-v1.json", import.meta.url), "utf8"));
  assert.deepEqual(engine.get("retrying").document.payload, { to: "é", n: [1, 0.5, null] });
});
