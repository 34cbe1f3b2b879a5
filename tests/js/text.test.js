// `kalends/text`: the phrase rows of the case tables, and the keys that JavaScript can give beside a phrase.

import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { test } from "node:test";
import { Schedule } from "kalends";
import { fromText } from "kalends/text";
import { iso, readCases, refusal } from "./support.js";

const dates = ["01-18", "03-26", "05-31", "07-05", "12-24", "12-31"].map((date) => `2027-${date}`);
const KEYS = { start: "2027-01-04", calendars: { holidays: { dates } } };

const runs = (schedule) => schedule.preview(60, "2026-01-01").map((run) => run.local);

for (const row of readCases().filter((row) => "phrase" in row)) {
  test(row.name, () => {
    if (row.means) return assert.deepEqual(runs(fromText(row.phrase, KEYS)), runs(new Schedule(row.means)));
    const error = refusal(() => fromText(row.phrase, KEYS), row.code);
    const words = error.text.slice(...error.span);
    assert.equal(words, row.at ?? words);
    assert.ok(error.hint);
  });
}

test("fromText builds the Schedule of the main entry", () => {
  assert.equal(fromText("daily").constructor, Schedule);
  const require = createRequire(import.meta.url);
  assert.equal(require("kalends/text").fromText("daily").constructor, require("kalends").Schedule);
});

test("kalends/text is chosen by the same conditions as the entry whose Schedule it builds", () => {
  const { exports } = createRequire(import.meta.url)("kalends/package.json");
  for (const entry of [".", "./slim"]) {
    const beside = JSON.stringify(exports[entry])
      .replaceAll(/(index|slim)\.d\.ts/g, "text.d.ts")
      .replaceAll(/(index|slim)\.(c?js)/g, "text/text.$2");
    assert.equal(JSON.stringify(exports[`${entry}/text`]), beside);
  }
});

test("keys may be dates, code calendars and limits", () => {
  const start = new Date("2027-01-04T12:34:56.789Z");
  assert.equal(iso(fromText("every other day at 9am", { start }).next(0)), "2027-01-06T09:00:00.000Z");
  const calendars = { holidays: (year) => [`${year}-01-05`] };
  assert.equal(iso(fromText("every working day", { start, calendars }).next(0)), "2027-01-06T00:00:00.000Z");
  refusal(() => fromText("every minute", { limits: { interval: "1h" } }), "too_large");
});

test("a zone or bound that the keys give differently is refused", () => {
  assert.equal(fromText("daily, Tokyo time", { timezone: "asia/tokyo" }).timezone, "Asia/Tokyo");
  assert.deepEqual(
    refusal(() => fromText("daily, Tokyo time", { timezone: "UTC" }), "invalid").span,
    [7, 17],
  );
  refusal(() => fromText("daily until 1 May 2027", { end: "2027-06-01" }), "invalid");
  refusal(() => fromText("daily, 5 times", { ...KEYS, limit: 6 }), "invalid");
  assert.equal(fromText("daily from 1 May 2027", KEYS).toJSON().start, "2027-05-01");
});

test("arguments of the wrong kind or size are refused", () => {
  refusal(() => fromText(9), "invalid");
  refusal(() => fromText("daily", "UTC"), "invalid");
  refusal(() => fromText("daily", { timezon: "UTC" }), "unknown_key");
  refusal(() => fromText("daily ".repeat(1e6)), "too_large");
  assert.equal(refusal(() => fromText('daily \\ "x"'), "syntax").text, 'daily \\ "x"');
});
