// Exported iCalendar files, read back by ical.js.

import assert from "node:assert/strict";
import { test } from "node:test";
import ICAL from "ical.js";
import { Calendar, Schedule } from "kalends";
import { refusal } from "./support.js";

const YEAR = ["2027-01-01", "2028-01-01"];
const eventsOf = (text) =>
  new ICAL.Component(ICAL.parse(text)).getAllSubcomponents("vevent").map((event) => new ICAL.Event(event));

test("an exported schedule has its spans, and its summary stays text", () => {
  const summary = `Tea; cake, \\n and\nEND:VEVENT\nBEGIN:VEVENT ${"日本語é😀".repeat(30)}`;
  const nights = new Schedule("30 2 * * SUN", { timezone: "America/New_York", lasting: "90m" });
  const edited = nights.skip("2027-01-10T02:30").move("2027-01-17T02:30", "2027-01-19T14:00");
  const events = eventsOf(edited.toICS(...YEAR, summary));
  assert.deepEqual(
    events.map((event) => [event.startDate.toJSDate(), event.endDate.toJSDate()]),
    edited.spans(...YEAR),
  );
  assert.deepEqual([...new Set(events.map((event) => event.summary))], [summary]);
  assert.equal(events[1].uid, eventsOf(nights.toICS(...YEAR, { summary }))[2].uid);
});

test("an exported calendar has an all-day event for each date", () => {
  const paydays = new Calendar({ source: "weekdays", nth: -1, per: "month" });
  const events = eventsOf(paydays.toICS(...YEAR));
  assert.deepEqual(
    events.map((event) => event.startDate.toString()),
    paydays.between(...YEAR),
  );
  assert.ok(events.every((event) => event.startDate.isDate && event.duration.toString() === "P1D"));
});

test("a summary is text, and the only option", () => {
  const daily = new Schedule("@daily");
  assert.equal(refusal(() => daily.toICS(...YEAR, { summary: 7 })).code, "invalid");
  assert.equal(refusal(() => daily.toICS(...YEAR, { title: "Tea" })).code, "unknown_key");
});

test("a calendar's lint lists the events that were left out", () => {
  const ics = "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:tea\nDTSTART:soon\nEND:VEVENT\nEND:VCALENDAR";
  const [warning, ...others] = new Calendar({ ics, invalid: "skip" }).lint();
  assert.deepEqual([warning.code, others], ["skipped_event", []]);
  assert.match(warning.message, /line 4, in the event "tea"/);
});
