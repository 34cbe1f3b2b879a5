// kalends/cron reads, describes and lints by a shorter way through the core, which must give the same answers.

import assert from "node:assert/strict";
import { test } from "node:test";
import * as all from "kalends";
import * as cron from "kalends/cron";
import de from "kalends/locales/de";
import { Engine } from "kalends/scheduler";
import { iso, readCases, refusal } from "./support.js";

const NOW = "2027-01-04T12:00Z";
const OWN_KEYS = ["cron", "dialect", "seed", "timezone", "dst"];

function outcome({ Schedule, inspect }, source) {
  try {
    const schedule = new Schedule(source);
    return {
      document: JSON.stringify(schedule),
      isEqual: [schedule.equals(new Schedule(schedule.toJSON())), schedule.equals(new Schedule("1 2 3 4 5"))],
      runs: [schedule.preview(3, NOW), schedule.prev(NOW), schedule.count(NOW, "2028-01-01")],
      words: [{}, { brief: true, clock: 12 }, { locale: de }].map((options) => schedule.describe(options)),
      warnings: schedule.lint(NOW),
      fields: inspect(source).fields,
    };
  } catch (error) {
    assert.ok(error instanceof all.KalendsError, error);
    return { ...error.toJSON(), german: error.localize(de).message };
  }
}

function isCron(source) {
  if (typeof source === "string") return ["cron", "macro", "rate"].includes(all.inspect(source).form);
  return typeof source?.cron === "string" && Object.keys(source).every((key) => OWN_KEYS.includes(key));
}

test("every cron case has the answers of the whole library, and no other case has a different one", () => {
  const sources = new Set(
    readCases().flatMap((row) => ("schedule" in row ? JSON.stringify(row.schedule) : [])),
  );
  let compared = 0;
  for (const source of [...sources].map((text) => JSON.parse(text))) {
    const small = outcome(cron, source);
    if (isCron(source)) {
      assert.deepEqual(small, outcome(all, source), JSON.stringify(source));
      compared++;
    } else if (small.code !== "unsupported") {
      const large = outcome(all, source);
      assert.deepEqual(
        small.code ? "code" in large : small,
        small.code ? true : large,
        JSON.stringify(source),
      );
    }
  }
  assert.ok(compared > 350, `${compared}`);
});

test("what it lacks is unsupported, with the import that has it", () => {
  const daily = new cron.Schedule("@daily");
  for (const [action, path] of [
    [() => new cron.Schedule("FREQ=DAILY")],
    [() => new cron.Schedule({ rrule: "FREQ=DAILY" }), "rrule"],
    [() => new cron.Schedule("@daily", { start: "2027-01-01" }), "start"],
    [() => new cron.Schedule("@daily", { calendar: () => [] })],
    [() => new cron.Schedule("@daily", { calendar: new all.Calendar("weekdays") })],
    [() => new cron.Schedule("@daily", { limits: { interval: "1h" } })],
    [() => daily.convert("quartz")],
    [() => daily.skip("2027-01-01")],
    [() => daily.next(new Float64Array(1))],
  ]) {
    const error = refusal(action, "unsupported");
    assert.deepEqual([error.hint, error.path], ['import from "kalends"', path]);
  }
});

test("its schedules work in the larger entry points, and theirs in it", () => {
  const small = new cron.Schedule("0 9 * * *", { timezone: "Asia/Tokyo" });
  assert.ok(small instanceof all.Schedule);
  assert.equal(iso(new all.Schedule(small, { calendar: "weekends" }).next(NOW)), "2027-01-09T00:00:00.000Z");
  assert.equal(
    new Engine().add({ id: "job", schedule: small }, NOW).next.toJSON(),
    "2027-01-05T00:00:00.000Z",
  );
  const moved = new cron.Schedule(new all.Schedule(small), { timezone: "UTC" });
  assert.equal(iso(moved.next(NOW)), "2027-01-05T09:00:00.000Z");
});

test("inspect names the form of a rule, and says that it is unsupported", () => {
  const { form, fields, error } = cron.inspect("FREQ=DAILY");
  assert.deepEqual([form, fields, error.code], ["rrule", [], "unsupported"]);
});
