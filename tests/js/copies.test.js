// ESM and CommonJS each load a copy of the package with a wasm of its own, as a browser's two wasms do.

import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { test } from "node:test";
import * as esm from "kalends";
import * as scheduler from "kalends/scheduler";
import * as slim from "kalends/slim";
import { iso, refusal } from "./support.js";

const require = createRequire(import.meta.url);
const cjs = require("kalends");
const christmas = (year) => [`${year}-12-25`];

test("in Node the entry points export the same classes", async () => {
  await slim.init();
  for (const entry of ["kalends/slim", "kalends/scheduler", "kalends/workers"]) {
    assert.equal((await import(entry)).Schedule, esm.Schedule, entry);
    assert.equal(require(entry).Schedule, cjs.Schedule, entry);
  }
  assert.notEqual(cjs.Schedule, esm.Schedule);
});

test("instanceof holds across copies", () => {
  refusal(() => new scheduler.Engine().add({ id: "job", schedule: "nonsense" }));
  refusal(() => new cjs.Schedule("nonsense"));
  assert.ok(new cjs.Schedule("@daily") instanceof esm.Schedule);
  assert.ok(new esm.Calendar("all") instanceof cjs.Calendar);
  assert.ok(!(new esm.Calendar("all") instanceof cjs.Schedule));
});

test("another copy's objects work wherever this copy's do, code calendars included", () => {
  const calendar = new cjs.Calendar("weekdays").intersection(christmas);
  for (const keys of [{ calendar }, { calendars: { christmas }, calendar: "christmas" }]) {
    const foreign = new cjs.Schedule("0 9 * * *", { ...keys, timezone: "Asia/Tokyo" });
    assert.equal(iso(new esm.Schedule({ union: [foreign] }).next("2026-06-01")), "2026-12-25T00:00:00.000Z");
    assert.ok(new esm.Schedule(foreign).equals(foreign));
    assert.ok(foreign.equals(new esm.Schedule("0 9 * * *", { ...keys, timezone: "Asia/Tokyo" })));
  }
  const hours = new cjs.Hours({ open: "09:00-17:00", calendar });
  assert.ok(hours instanceof esm.Hours && new esm.Hours(hours).equals(hours));
  assert.equal(iso(new esm.Schedule({ closes: hours }).next("2026-06-01")), "2026-12-25T17:00:00.000Z");
  assert.equal(new esm.Calendar("all").difference(calendar).next("2026-12-24"), "2026-12-26");
});

test("a nested schedule means the same whichever copy made it", () => {
  const next = (copy) =>
    new esm.Schedule({ union: [new copy.Schedule("0 9 * * *")], timezone: "Asia/Tokyo" }).next(0);
  assert.deepEqual(next(cjs), next(esm));
});

test("another copy's schedule keeps its raised limits", () => {
  const long = new cjs.Schedule(`${"1,".repeat(10_000)}1 * * * *`, { limits: { expression: 50_000 } });
  for (const foreign of [long, new cjs.Schedule(long, { timezone: "UTC" })]) {
    assert.equal(new esm.Schedule(foreign).next(0).getTime(), 60_000);
  }
});
