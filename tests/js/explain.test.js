import assert from "node:assert/strict";
import { test } from "node:test";
import { DIALECTS, inspect, KalendsError, Schedule } from "kalends";
import { readCases, refusal } from "./support.js";

const CHECKS = {
  description({ schedule, clock, brief, description }) {
    assert.equal(new Schedule(schedule).describe({ clock, brief }), description);
  },

  warns(row) {
    const warnings = new Schedule(row.schedule).lint(row.now);
    if (row.warns.length === 0) return assert.deepEqual(warnings, []);
    const found = row.warns.map((code) => warnings.find((warning) => warning.code === code));
    assert.ok(found.every((warning) => warning?.hint));
    const { message, text, span, fix, path } = found[0];
    for (const [key, value] of Object.entries({ points_at: span && text.slice(...span), fix, path })) {
      if (key in row) assert.equal(value, row[key]);
    }
    assert.ok(message.includes(row.says ?? ""), message);
  },

  reason({ schedule, time, matches, code, reason }) {
    assert.deepEqual(new Schedule(schedule).explain(time), { matches, code, reason });
  },

  target({ schedule: source, target, gives, loses, changes_dst }) {
    const schedule = new Schedule(source);
    if (loses)
      return assert.ok(refusal(() => schedule.convert(target), "unsupported").message.includes(loses));
    const conversion = schedule.convert(target);
    assert.equal(conversion.text, gives);
    assert.deepEqual(
      conversion.warnings.map((warning) => warning.code),
      changes_dst ? ["dst_policy"] : [],
    );
    assert.deepEqual(conversion.schedule.take(400, "2027-01-01"), schedule.take(400, "2027-01-01"));
  },

  form({ text, dialect, form, fields, fault }) {
    const inspection = inspect(text, { dialect });
    assert.equal(inspection.form, form);
    assert.deepEqual(
      inspection.fields.map(({ name, span }) => [name, text.slice(...span)]),
      fields,
    );
    assert.equal(inspection.error?.code, fault);
  },
};

for (const row of readCases()) {
  const kind = Object.keys(CHECKS).find((key) => key in row);
  if (kind) test(row.name, () => CHECKS[kind](row));
}

test("help follows the dialect", () => {
  const help = (dialect) => inspect("0 9 * * 2", { dialect }).fields[4].help;
  assert.match(help("unix"), /0 and 7 are Sunday/);
  assert.match(help("cloudflare"), /1 is Sunday/);
});

test("inspect returns every fault", () => {
  for (const [text, options] of [
    [undefined],
    [5],
    ["\ud800 * * * *"],
    ["@daily", "UTC"],
    ["@daily", { zone: 1 }],
  ]) {
    assert.ok(inspect(text, options).error instanceof KalendsError);
  }
  assert.equal(inspect("0,".repeat(1e6)).error.code, "too_large");
});

test("DIALECTS are the dialects that the core knows", () => {
  const { hint } = refusal(() => new Schedule("@daily").convert("?"), "invalid");
  assert.equal(hint, `use one of: ${DIALECTS.join(", ")}, rrule`);
});

test("the clock is 12 or 24", () => {
  for (const clock of [13, 12.5, "noon"])
    refusal(() => new Schedule("@daily").describe({ clock }), "invalid");
});

test("describe refuses an unknown option", () => {
  refusal(() => new Schedule("@daily").describe({ hour12: true }), "unknown_key");
});

test("lint reads the clock by default", () => {
  assert.deepEqual(new Schedule({ at: new Date(Date.now() + 864e5) }).lint(), []);
  assert.equal(new Schedule({ at: new Date(Date.now() - 864e5) }).lint()[0].code, "never");
});

test("a conversion keeps the limits", () => {
  const { schedule } = new Schedule("@daily", { limits: { results: 5 } }).convert("rrule");
  refusal(() => schedule.take(6), "too_large");
});

test("a code calendar is described without being called, and its failure is reported", () => {
  const schedule = new Schedule("0 9 * * *", { calendar: () => assert.fail("no data") });
  assert.equal(schedule.describe(), "At 09:00 on the dates of a custom calendar");
  refusal(() => schedule.lint(), "calendar_failed");
  refusal(() => schedule.explain("2027-01-04"), "calendar_failed");
});

test("inspect takes a document or a schedule", () => {
  const expected = inspect("0 9 * * 0", { dialect: "apscheduler" });
  assert.match(expected.fields[4].help, /0 is Monday/);
  const document = { cron: "0 9 * * 0", dialect: "apscheduler" };
  assert.deepEqual(inspect(document), expected);
  assert.deepEqual(inspect({ ...document, dialect: "aws" }, { dialect: "apscheduler" }), expected);
  assert.deepEqual(inspect(new Schedule(document, { calendar: () => [] })), expected);
  assert.equal(inspect({ rrule: "FREQ=DAILY" }).form, "rrule");
  assert.equal(inspect({ every: "90m" }).form, "duration");

  assert.deepEqual(inspect({ union: [document] }), { form: null, fields: [], error: null });
  const { fields, error } = inspect({ cron: "0 24 * * *" });
  assert.deepEqual([fields.length, error.code, error.path], [5, "out_of_range", "cron"]);
});

test("an error's JSON has its message", () => {
  assert.deepEqual(JSON.parse(JSON.stringify(inspect({ cron: "0 24 * * *" }).error)), {
    name: "KalendsError",
    message: "hour 24 is outside 0-23",
    code: "out_of_range",
    hint: "midnight is hour 0",
    path: "cron",
    text: "0 24 * * *",
    span: [2, 4],
    params: { field: "hour", value: 24, least: 0, most: 23 },
  });
});
