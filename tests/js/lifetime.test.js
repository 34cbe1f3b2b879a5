// Users never free a schedule. These check that the wasm's copy neither lingers nor goes missing.

import assert from "node:assert/strict";
import { mock, test } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { Calendar, Schedule } from "kalends";
import { iso } from "./support.js";

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");

const instances = mock.method(WebAssembly, "Instance").mock;
const wasmBytes = () => instances.calls[0].result.exports.memory.buffer.byteLength;

function displaceRecent() {
  for (let made = 0; made < 2000; made++) new Schedule("@hourly");
}

test("importing does not start the wasm", () => {
  assert.equal(instances.callCount(), 0);
  new Schedule("@daily");
  assert.equal(instances.callCount(), 1);
});

test("dropped schedules are freed without waiting for the garbage collector", () => {
  const calendar = new Calendar((year) => [`${year}-12-25`]);
  function churn(count) {
    for (let made = 0; made < count; made++) {
      new Schedule("@hourly");
      new Schedule({ every: "2h", start: new Date(made) }, { calendar });
    }
    return wasmBytes();
  }
  assert.equal(churn(2000), churn(20_000));
});

test("dropped schedules that hold functions are freed once collected", async () => {
  async function churn(turns) {
    for (let turn = 0; turn < turns; turn++) {
      for (let made = 0; made < 500; made++) {
        new Schedule("@daily", { calendar: (year) => [`${year}-12-25`] }).next(0);
      }
      collectGarbage();
      await nextTurn();
    }
    return wasmBytes();
  }
  const settled = await churn(5);
  assert.ok((await churn(40)) < settled * 1.5);
});

test("schedules that are kept go on giving their own answers", async () => {
  const kept = Array.from(
    { length: 1440 },
    (_, at) => new Schedule(`${at % 60} ${Math.floor(at / 60)} * * *`),
  );
  for (let round = 0; round < 3; round++) {
    for (const [at, schedule] of kept.entries()) assert.equal(schedule.next(-1).getTime(), at * 60_000);
    displaceRecent();
    collectGarbage();
    await nextTurn();
  }
});

test("a schedule outlasts the calendar and schedules that it was made from", async () => {
  let schedule = new Schedule("@daily", { calendar: new Calendar({ easter: 0 }) });
  const first = schedule;
  for (let made = 0; made < 20_000; made++) schedule = new Schedule(schedule, { end: "2100-01-01" });
  displaceRecent();
  collectGarbage();
  await nextTurn();
  for (const kept of [first, schedule])
    assert.equal(iso(kept.next("2027-01-01")), "2027-03-28T00:00:00.000Z");
});

test("a schedule does not follow later changes to its document or options", () => {
  const document = { at: [new Date("2027-01-04T00:00Z")] };
  const options = { limits: { results: 5 } };
  const schedule = new Schedule(document, options);
  document.at[0].setUTCFullYear(2030);
  document.at.push("2026-01-01");
  options.limits.results = 1;
  displaceRecent();
  assert.deepEqual(schedule.take(5, 0).map(iso), ["2027-01-04T00:00:00.000Z"]);
});

test('"local" is read once, when the schedule is built', () => {
  process.env.TZ = "Asia/Tokyo";
  const schedule = new Schedule("0 9 * * *", { timezone: "local" });
  process.env.TZ = "Europe/Paris";
  displaceRecent();
  assert.equal(schedule.timezone, "Asia/Tokyo");
  assert.equal(new Schedule("0 9 * * *", { timezone: "local" }).timezone, "Europe/Paris");
});
