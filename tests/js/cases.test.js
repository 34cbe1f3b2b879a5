// The schedule and calendar rows of the case tables. The other rows have runners of their own.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Calendar, Hours, Schedule } from "kalends";
import { readCases, refusal, shortIso } from "./support.js";

const toDates = (texts) => texts.map((text) => new Date(text));

function checkForward({ schedule: source, after, expect, complete }) {
  const schedule = new Schedule(source);
  const asked = expect.length + (complete ? 1 : 0);
  const local = schedule.preview(asked, after).map((item) => item.local);
  assert.deepEqual(local, expect);
  assert.deepEqual(schedule.take(asked, after), toDates(expect));
  checkLaws(schedule, toDates(expect));
}

function checkBackward({ schedule: source, before, expect, complete }) {
  const schedule = new Schedule(source);
  let time = before;
  for (const expected of expect) {
    time = schedule.prev(time);
    assert.deepEqual(time, new Date(expected));
    assert.equal(schedule.preview(1, time.getTime() - 1)[0].local, expected);
  }
  if (complete) assert.equal(schedule.prev(time), null);
  checkLaws(schedule, toDates(expect).reverse());
}

/** Every other query, and the stored document, must agree with a run of consecutive occurrences. */
function checkLaws(schedule, dates) {
  const rebuilt = new Schedule(JSON.parse(JSON.stringify(schedule)));
  assert.ok(rebuilt.equals(schedule));
  if (dates.length === 0) return;

  const span = [dates[0], dates.at(-1).getTime() + 1];
  assert.deepEqual(rebuilt.between(...span), dates);
  assert.equal(schedule.count(...span), dates.length);
  for (const [at, date] of dates.entries()) {
    assert.ok(schedule.matches(date));
    if (at === 0) continue;
    assert.deepEqual(schedule.next(dates[at - 1]), date);
    assert.deepEqual(schedule.prev(date), dates[at - 1]);
  }
}

function checkCount({ schedule, between, count }) {
  assert.equal(new Schedule(schedule).count(...between), count);
}

function build(row) {
  if ("hours" in row) return new Hours(row.hours);
  return "calendar" in row ? new Calendar(row.calendar) : new Schedule(row.schedule);
}

function checkFails(attempt, code, mentions = "") {
  const error = refusal(attempt, code);
  const said = `${error.message}\n${error.hint ?? ""}`;
  assert.ok(said.toLowerCase().includes(mentions.toLowerCase()), said);
}

function checkError(row) {
  checkFails(() => build(row), row.code, row.mentions);
}

function asInATable(answer) {
  if (answer instanceof Schedule) return answer.toJSON();
  if (Array.isArray(answer)) return answer.map(asInATable);
  return answer instanceof Date ? shortIso(answer) : answer;
}

function checkCall(row) {
  const built = build(row);
  const method = row.call.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
  for (const copy of [built, new built.constructor(JSON.parse(JSON.stringify(built)))]) {
    assert.ok(copy.equals(built));
    const call = () => copy[method](...row.args);
    if (row.fails) checkFails(call, row.fails, row.mentions);
    else assert.deepEqual(asInATable(call()), row.expect);
  }
}

function checkCalendar({ calendar: source, between, expect }) {
  const calendar = new Calendar(source);
  assert.deepEqual(calendar.between(...between), expect);
  assert.equal(calendar.count(...between), expect.length);
  assert.ok(new Calendar(JSON.parse(JSON.stringify(calendar))).equals(calendar));
  for (const [at, date] of expect.entries()) {
    assert.ok(calendar.contains(date));
    if (at === 0) continue;
    assert.equal(calendar.next(expect[at - 1]), date);
    assert.equal(calendar.prev(date), expect[at - 1]);
  }
}

/** By the key that marks a row's kind; the first that the row has decides. */
const CHECKS = {
  error: checkError,
  call: checkCall,
  calendar: checkCalendar,
  count: checkCount,
  after: checkForward,
  before: checkBackward,
};

const ELSEWHERE = [
  "steps",
  "warns",
  "description",
  "reason",
  "target",
  "form",
  "phrase",
  "described",
  "warned",
  "refused",
  "values",
];

for (const row of readCases().filter((row) => !ELSEWHERE.some((key) => key in row))) {
  test(row.name, () => {
    const kind = Object.keys(CHECKS).find((key) => key in row);
    assert.ok(kind, "the row is of no known kind");
    try {
      CHECKS[kind](row);
    } catch (error) {
      if (!row.or || error.code !== row.or) throw error;
    }
  });
}
