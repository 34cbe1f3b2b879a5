// Each row of a Float64Array gets the scalar call's answer.

import assert from "node:assert/strict";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { Calendar, Hours, Schedule } from "kalends";
import { refusal, seeded } from "./support.js";

const MINUTE = 60_000;
const working = new Calendar("weekdays").difference({ dates: ["2027-03-15", "2027-12-24/2028-01-03"] });
const zoned = { timezone: "America/New_York", calendar: working };
const hours = new Hours({ open: ["09:00-12:30", "22:00-02:30"] }, zoned);
const schedule = new Schedule("30 1,2 * * *", { ...zoned, end: "2028-01-01" });

const below = seeded(1);
const AROUND = ["2027-03-14", "2027-11-07", "2028-01-01"].map(Date.parse);
const length = () => (below(400) - 200) * 30 * MINUTE + [0, 0, 1, -1, 0.25][below(5)];
const time = () => AROUND[below(3)] + length();
const ROLES = {
  time: [time, (row) => row],
  date: [time, (row) => new Date(Math.floor(row)).toISOString().slice(0, 10)],
  length: [length, (row) => row],
  integer: [() => below(200) - 100, (row) => row],
};

const asRow = (answer) => (typeof answer === "string" ? Date.parse(answer) : Number(answer ?? Number.NaN));

const CALLS = [
  ...["contains", "next", "prev"].map((method) => [working, method, ["date"]]),
  ...["count", "distance"].map((method) => [working, method, ["date", "date"]]),
  [working, "add", ["date", "integer"]],
  [working, "roll", ["date"], "modified-following"],
  ...["next", "prev", "matches", "window"].map((method) => [schedule, method, ["time"]]),
  [schedule, "count", ["time", "time"]],
  ...["contains", "nextOpen", "nextClose"].map((method) => [hours, method, ["time"]]),
  [hours, "add", ["time", "length"]],
  [hours, "elapsed", ["time", "time"]],
];

for (const [object, method, roles, ...rest] of CALLS) {
  test(`${object[Symbol.toStringTag]}.${method} of a column`, () => {
    for (const rows of [0, 1, 1100]) {
      const column = (role) =>
        Float64Array.from({ length: rows + 2 }, () => (below(10) ? ROLES[role][0]() : Number.NaN)).subarray(
          1,
          -1,
        );
      const columns = roles.map(column);
      const found = [object[method](...columns, ...rest)].flat();
      for (const [side, answers] of found.entries()) {
        const expected = Float64Array.from({ length: rows }, (_, row) => {
          if (columns.some((given) => Number.isNaN(given[row]))) return Number.NaN;
          const scalars = roles.map((role, at) => ROLES[role][1](columns[at][row]));
          return asRow([object[method](...scalars, ...rest)].flat()[side]);
        });
        assert.deepEqual([...answers], [...expected]);
      }
    }
  });
}

test("scalars broadcast, and a column may come from another realm", () => {
  const lengths = runInNewContext("new Float64Array([0, 3600000])");
  const expected = ["2027-01-04T14:00Z", "2027-01-04T15:00Z"].map(Date.parse);
  assert.deepEqual([...hours.add("2027-01-04T09:00", lengths)], expected);
  assert.deepEqual([...hours.add(Float64Array.of(expected[0]), { hours: 1 })], expected.slice(1));
  assert.deepEqual([...working.add("2027-01-01", Float64Array.of(1))], [Date.parse("2027-01-04")]);
});

test("an error names the argument and the row", () => {
  const day = Date.parse("2027-12-31");
  const covered = working.freeze("2027-01-01", "2028-01-01", { strict: true });
  for (const [attempt, code, path] of [
    [() => working.next(new Int32Array(1)), "invalid", "date"],
    [() => working.add("2027-01-01", Float64Array.of(1, 1.5)), "invalid", "n[1]"],
    [() => hours.elapsed(new Float64Array(2), new Float64Array(3)), "invalid", "end"],
    [() => schedule.next(Float64Array.of(0, Number.NaN, Infinity)), "out_of_range", "after[2]"],
    [() => covered.next(new Float64Array(2000).fill(AROUND[0]).fill(day, 1999)), "not_covered", "date[1999]"],
  ]) {
    assert.equal(refusal(attempt, code).path, path);
  }
});
