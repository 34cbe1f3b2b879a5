// What the case tables cannot say of series: host objects, options, limits and jobs.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Hours, Schedule } from "kalends";
import { Engine } from "kalends/scheduler";
import { WORKER_LIMITS } from "kalends/workers";
import { Temporal } from "temporal-polyfill";
import { refusal } from "./support.js";

const WEEK = 7 * 86_400_000;
const lessons = new Schedule({ rrule: "FREQ=WEEKLY;COUNT=4", start: "2027-03-02T10:00", lasting: "1h" });
const texts = (dates) => dates.map((date) => date.toISOString().slice(0, 16));

test("a zoned Temporal start gives its zone to a schedule and a job, and stays an instant in a payload", () => {
  const start = Temporal.ZonedDateTime.from("2027-03-08T20:00[America/New_York]");
  const document = { rrule: "FREQ=WEEKLY;BYDAY=MO", start };
  const schedule = new Schedule(document);
  assert.deepEqual(texts(schedule.take(2, "2027-01-01")), ["2027-03-09T01:00", "2027-03-16T00:00"]);
  assert.equal(new Schedule(schedule, { start: "2027-03-08T21:00" }).timezone, "America/New_York");

  const engine = new Engine();
  engine.add({ id: "job", schedule: document, payload: { start } }, "2027-03-01T00:00Z");
  const [run] = engine.tick("2027-03-09T01:00Z");
  assert.equal(run.local, "2027-03-08T20:00:00-05:00");
  assert.deepEqual(run.payload, { start: "2027-03-09T01:00:00Z" });
});

test("iter goes back", () => {
  const back = [...lessons.iter("2027-03-16T10:00", { reverse: true })];
  assert.deepEqual(texts(back), ["2027-03-09T10:00", "2027-03-02T10:00"]);
  refusal(() => lessons.iter(0, { backwards: true }), "unknown_key");
});

test("a preview's original outlives a move, and names the occurrence", () => {
  const moved = lessons.move(new Date("2027-03-09T10:00Z"), new Date("2027-03-10T14:00Z"));
  const rows = moved.preview(2, "2027-01-01");
  assert.deepEqual(texts(rows.map((row) => row.original)), ["2027-03-02T10:00", "2027-03-09T10:00"]);
  assert.ok(moved.restore(rows[1].original).equals(lessons));
  const [reminder] = moved.shifted({ minutes: -15 }).preview(1, "2027-03-03");
  assert.deepEqual(texts([reminder.time, reminder.original]), ["2027-03-10T13:45", "2027-03-09T09:45"]);
});

test("parts replace the rule of an export, and leave the rest", () => {
  const event = new Schedule(
    "DTSTART;TZID=Europe/Berlin:20270302T100000\nDURATION:PT1H\nRRULE:FREQ=WEEKLY\nEXDATE:20270309T090000Z",
  );
  const shorter = new Schedule(event, { rrule: { ...event.parts(), count: 3 } });
  assert.deepEqual(shorter.spans("2027-01-01", "2028-01-01").map(texts), [
    ["2027-03-02T09:00", "2027-03-02T10:00"],
    ["2027-03-16T09:00", "2027-03-16T10:00"],
  ]);
});

test("free keeps the spans that are long enough", () => {
  const office = new Hours({ open: "09:00-13:00" });
  const free = office.free([lessons], "2027-03-02", "2027-03-03", { lasting: "90m" });
  assert.deepEqual(free.map(texts), [["2027-03-02T11:00", "2027-03-02T13:00"]]);
  refusal(() => office.free(lessons, "2027-03-02", "2027-03-03"), "invalid");
  refusal(() => office.free([office], "2027-03-02", "2027-03-03"), "invalid");
  refusal(() => lessons.conflicts(office, "2027-03-02", "2027-03-03"), "invalid");
});

test("an edit keeps code calendars and limits", () => {
  const calendars = { mine: (year) => [`${year}-03-02`, `${year}-03-04`] };
  const daily = new Schedule("0 9 * * *", { calendars, calendar: "mine", limits: { interval: "1h" } });
  const [, later] = daily.skip("2027-03-02").split("2027-01-01");
  assert.deepEqual(texts(later.take(2, "2020-01-01")), ["2027-03-04T09:00", "2028-03-02T09:00"]);
  refusal(() => later.move("2028-03-02", "2027-03-04T09:30"), "too_large");
  refusal(() => later.shifted("1h").move("2028-03-02", "2027-03-04T10:30"), "too_large");
});

test("a thousand overrides in a row fit a Worker's limits", () => {
  const first = Date.parse("2027-03-02T10:00Z");
  const day = (week, days = 0) =>
    new Date(first + week * WEEK + days * 86_400_000).toISOString().slice(0, 10);
  const weeks = Array.from({ length: 1000 }, (_, week) => week);
  const bare = { rrule: "FREQ=WEEKLY;COUNT=1001", start: "2027-03-02T10:00", timezone: "Europe/Berlin" };
  for (const document of [bare, { ...bare, calendar: "weekdays" }]) {
    const overrides = Object.fromEntries(weeks.map((week) => [day(week), week === 999 ? day(999, 1) : null]));
    const series = new Schedule({ ...document, overrides }, { limits: WORKER_LIMITS });
    const dates = series.preview(3, "2027-01-01").map((row) => row.local.slice(0, 16));
    assert.deepEqual(dates, [`${day(999, 1)}T10:00`, `${day(1000)}T10:00`]);
    assert.equal(series.restore(day(500)).count("2027-01-01", "2100-01-01"), 3);
    assert.deepEqual(series.lint("2027-01-01"), []);
  }
});

test("a job follows its series, and runs again for an occurrence that is moved after it ran", () => {
  let engine = new Engine();
  const series = lessons.skip("2027-03-02").move("2027-03-16", "2027-03-15T08:00");
  const ran = (now) => {
    const runs = engine.tick(now);
    for (const run of runs) engine.finish(run, now);
    return texts(runs.map((run) => run.time));
  };
  engine.add({ id: "lesson", schedule: series }, "2027-03-01T00:00Z");
  engine = Engine.restore(engine.snapshot());
  assert.deepEqual(ran("2027-03-02T10:00Z"), []);
  assert.deepEqual(ran("2027-03-09T10:00Z"), ["2027-03-09T10:00"]);
  engine.add({ id: "lesson", schedule: series.move("2027-03-09", "2027-03-09T16:00") }, "2027-03-09T11:00Z");
  assert.deepEqual(ran("2027-03-09T16:00Z"), ["2027-03-09T16:00"]);
  assert.deepEqual(ran("2027-03-15T08:00Z"), ["2027-03-15T08:00"]);
  assert.deepEqual(ran("2027-03-16T10:00Z"), []);
});
