import assert from "node:assert/strict";
import { test } from "node:test";
import { Calendar, Schedule } from "kalends";
import { Temporal } from "temporal-polyfill";
import { iso, refusal } from "./support.js";

const christmas = (year) => [`${year}-12-25`];
const WEEK = ["2026-12-21", "2026-12-28"];
const days = (calendar) => calendar.between(...WEEK).map((date) => Number(date.slice(8)));

test("the set operations take anything that is a calendar", () => {
  const late = new Calendar({ dates: ["2026-12-24/2026-12-26"] });
  assert.deepEqual(days(late.union("weekends")), [24, 25, 26, 27]);
  assert.deepEqual(days(late.intersection(new Calendar("weekdays"))), [24, 25]);
  assert.deepEqual(days(late.difference(christmas)), [24, 26]);
  assert.deepEqual(days(late.symmetricDifference({ weekdays: ["sat", "sun"] })), [24, 25, 27]);
});

test("add counts the calendar's dates from any date", () => {
  const working = new Calendar("weekdays").difference(christmas);
  assert.equal(working.add("2026-12-24", 1), "2026-12-28");
  assert.equal(working.add(Temporal.PlainDate.from("2026-12-27"), -2), "2026-12-23");
  assert.equal(working.add("2026-12-24", 0), "2026-12-24");
  assert.equal(working.add("2026-12-25", 0), "2026-12-28");
  assert.equal(new Calendar({ dates: ["2026-12-25"] }).next("2026-12-25"), null);
  refusal(() => working.add("2026-12-24", 0.5), "invalid");
});

test("a Date is refused, since its date depends on the zone", () => {
  assert.match(refusal(() => new Calendar("all").contains(new Date()), "invalid").message, /zone/);
});

test("a document key among the options is refused", () => {
  refusal(() => new Calendar("weekdays", { start: "2027-01-01" }), "unknown_key");
});

test("a function is asked for each year once, whoever uses the calendar", () => {
  const asked = [];
  const calendar = new Calendar((year) => {
    asked.push(year);
    return new Set([Temporal.PlainDate.from({ year, month: 12, day: 25 }), "1999-01-01"]);
  });
  assert.deepEqual(days(calendar), [25]);
  assert.equal(iso(new Schedule("0 9 * * *", { calendar }).next("2026-06-01")), "2026-12-25T09:00:00.000Z");
  assert.deepEqual(asked, [...new Set(asked)]);
  assert.equal(calendar.contains("1999-01-01"), true);
  assert.equal(calendar.contains("2026-01-01"), false);
});

test("what a function throws is the cause, is not cached, and leaves the schedule usable", () => {
  for (const thrown of [new Error("the holiday service is down"), "text", Object.create(null)]) {
    let failing = true;
    const schedule = new Schedule("0 9 * * *", {
      calendar(year) {
        if (failing) throw thrown;
        return christmas(year);
      },
    });
    const error = refusal(() => schedule.next("2026-06-01"), "calendar_failed");
    assert.equal(error.cause, thrown);
    assert.ok(error.message.includes(thrown.message ?? ""));
    failing = false;
    assert.equal(iso(schedule.next("2026-06-01")), "2026-12-25T09:00:00.000Z");
  }
});

test("a function that returns something else is told what was wrong", () => {
  function* endless(year) {
    for (;;) yield* christmas(year);
  }
  for (const [code, mention] of [
    [() => {}, /undefined/],
    [async (year) => christmas(year), /Promise/],
    [(year) => `${year}-12-25`, /string/],
    [(year) => [new Date(year, 11, 25)], /YYYY-MM-DD/],
    [() => ["25/12/2026"], /25\/12\/2026/],
    [endless, /over \d+ dates/],
  ]) {
    assert.match(refusal(() => days(new Calendar(code)), "calendar_failed").message, mention);
  }
});

test("a function may build and query other calendars and schedules", () => {
  const inner = new Calendar(christmas);
  const schedule = new Schedule("0 9 * * *", {
    calendar(year) {
      // Enough to grow the wasm's memory, and to displace every recent schedule, in the middle of a query.
      for (let made = 0; made < 2000; made++) new Schedule("@daily");
      new Schedule("* * * * * *").epochs("2027-01-01", "2027-01-20");
      refusal(() => new Schedule("nonsense"));
      return [new Calendar("weekdays").next(inner.next(`${year}-01-01`))];
    },
  });
  assert.equal(iso(schedule.next("2026-06-01")), "2026-12-28T09:00:00.000Z");
});

test("a function that queries itself fails cleanly", () => {
  const same = new Calendar((year) => same.between(`${year}-01-01`, `${year}-02-01`));
  const earlier = new Calendar((year) => earlier.between(`${year - 1}-01-01`, `${year - 1}-02-01`));
  refusal(() => days(same), "calendar_failed");
  refusal(() => days(earlier), "calendar_failed");
  assert.deepEqual(days(new Calendar(christmas)), [25]);
});

test("functions compare by identity", () => {
  assert.ok(new Calendar(christmas).equals(new Calendar(christmas)));
  assert.ok(!new Calendar(christmas).equals(new Calendar((year) => christmas(year))));
});

test("a named function is stored as its name and supplied again", () => {
  const schedule = new Schedule("0 9 * * *", { calendars: { christmas }, calendar: "christmas" });
  const stored = JSON.parse(JSON.stringify(schedule));
  refusal(() => new Schedule(stored), "unknown_calendar");
  assert.ok(new Schedule(stored, { calendars: { christmas } }).equals(schedule));
});

test("an unnamed function cannot be stored until it is frozen", () => {
  const calendar = new Calendar(christmas);
  const error = refusal(() => JSON.stringify(new Schedule("0 9 * * *", { calendar })));
  assert.match(`${error.message} ${error.hint}`, /freeze/);
  assert.deepEqual(calendar.freeze("2026-01-01", "2027-12-25").toJSON(), { dates: ["2026-12-25"] });
});
