// What edits cost a series, and conflicts against rrule.js.

import assert from "node:assert/strict";
import { Schedule } from "kalends";
import { WORKER_LIMITS } from "kalends/workers";
import rrule from "rrule";
import { formatNanos, printTable, race } from "./measure.js";

const DAY = 86_400_000;
const FIRST = Date.UTC(2027, 0, 5);
const weekly = {
  rrule: "FREQ=WEEKLY",
  start: "2027-01-05T10:00",
  timezone: "America/New_York",
  lasting: "1h",
};
const day = (week, days = 0) => new Date(FIRST + (7 * week + days) * DAY).toISOString().slice(0, 10);
const build = (document) => new Schedule(document, { limits: WORKER_LIMITS });

/** `next` from times scattered over the edited weeks. `edit` gives the nth override. */
function nextRow(name, weeks, edit) {
  const overrides = Object.fromEntries(Array.from({ length: 1000 }, (_, nth) => edit(nth)));
  const [bare, edited] = [build(weekly), build({ ...weekly, overrides })];
  const from = (call) => FIRST + (((call * 619) % 1024) / 1024) * weeks * 7 * DAY;
  const [ours, theirs] = race([(call) => edited.next(from(call)), (call) => bare.next(from(call))]);
  return [
    `next, ${name}`,
    formatNanos(ours),
    "the bare series",
    formatNanos(theirs),
    (ours / theirs).toFixed(2),
  ];
}

/** rrule.js gets no zone, which is its fastest, and its cache is off. */
function conflictRow(name, other, expected) {
  const [series, rival, year] = [build(weekly), build(other), [new Date(FIRST), new Date(FIRST + 364 * DAY)]];
  const rule = new rrule.RRule({ freq: rrule.RRule.WEEKLY, dtstart: new Date("2027-01-05T10:00Z") }, true);
  assert.equal(rule.between(...year).length, series.count(...year));
  assert.equal(series.conflicts(rival, ...year).length, expected);
  const [ours, theirs] = race([() => series.conflicts(rival, ...year), () => rule.between(...year)]);
  return [name, formatNanos(ours), "rrule.js listing one", formatNanos(theirs), (ours / theirs).toFixed(3)];
}

const moved = (week) => [day(week), `${day(week, 1)}T14:00`];
const berlin = { ...weekly, start: "2027-01-05T14:30", timezone: "Europe/Berlin" };
console.log(`Edited series, Node ${process.versions.node}, under WORKER_LIMITS\n`);
printTable([
  ["Work", "Kalends", "Against", "Its time", "Share"],
  nextRow("1,000 skips in a row", 1000, (nth) => [day(nth), null]),
  nextRow("1,000 moves in a row", 1000, moved),
  nextRow("every other week skipped", 2000, (nth) => [day(2 * nth), null]),
  nextRow("every other week skipped or moved", 2000, (nth) =>
    nth % 2 ? moved(2 * nth) : [day(2 * nth), null],
  ),
  conflictRow("a year's conflicts, in 3 weeks", berlin, 3),
  conflictRow("a year's conflicts, in every week", { ...weekly, start: "2027-01-05T10:30" }, 52),
]);
