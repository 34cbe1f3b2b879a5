// Users never free a schedule. These check that the wasm's copy neither lingers nor goes missing.

import assert from "node:assert/strict";
import { mock, test } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { Calendar, Schedule } from "kalends";
import { iso, refusal } from "./support.js";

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

const dates = (count) =>
  Array.from({ length: count }, (_, at) => iso(new Date(at * 2 * 86_400_000)).slice(0, 10));

for (const [what, make] of Object.entries({
  "combined calendars": (holidays) => new Calendar("weekdays").difference(holidays),
  "frozen calendars": (holidays) => holidays.freeze("1970-01-01", "1970-03-01"),
  "edited series": (holidays) => new Schedule("@daily", { calendar: holidays }).skip("1970-01-03"),
  "schedules in the local zone": () => new Schedule("@daily", { timezone: "local" }),
  "schedules that hold functions": () => new Schedule("@daily", { calendar: () => [] }),
})) {
  test(`${what} that are dropped in one loop do not pile up`, () => {
    const holidays = new Calendar({ dates: dates(20) });
    function churn(count) {
      for (let made = 0; made < count; made++) make(holidays);
      return wasmBytes();
    }
    const settled = churn(3000);
    assert.ok(churn(9000) - settled < 300_000);
  });
}

test("large schedules that are dropped in one loop do not pile up", () => {
  const [at, before] = [dates(5000), wasmBytes()];
  for (let made = 0; made < 150; made++) new Schedule({ at }).next(0);
  assert.ok(wasmBytes() - before < 16 << 20);
});

test("a calendar in steady use keeps its cached years", () => {
  const holidays = mock.fn((year) => [`${year}-12-25`]);
  const calendar = new Calendar(holidays);
  for (let made = 0; made < 5000; made++) new Schedule("@daily", { calendar }).next("2027-01-01");
  assert.equal(holidays.mock.callCount(), 1);
});

test("what methods made is whole after it has been evicted", () => {
  const christmas = (year) => [`${year}-12-25`];
  let calendar = new Calendar(christmas);
  for (const date of dates(500)) calendar = calendar.union({ dates: [date] });
  const frozen = calendar.freeze("1970-01-01", "1971-01-01", { strict: true });
  const series = new Schedule("0 9 * * *", { calendar, limits: { results: 2 } }).move(
    "1970-01-03",
    "1970-01-04",
  );
  const spaced = new Schedule("0 9 * * *", { calendar: christmas, limits: { interval: "1h" } });
  displaceRecent();
  displaceRecent();
  assert.equal(calendar.count("1970-01-01", "1980-01-01"), 509);
  assert.equal(frozen.count("1970-01-01", "1971-01-01"), 183);
  refusal(() => frozen.contains("1972-01-01"), "not_covered");
  assert.deepEqual(series.take(2, 0).map(iso), ["1970-01-01T09:00:00.000Z", "1970-01-04T09:00:00.000Z"]);
  refusal(() => series.take(3, 0), "too_large");
  assert.equal(iso(spaced.next(0)), "1970-12-25T09:00:00.000Z");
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
  const member = new Schedule({ cron: "0 9 * * *", timezone: " Local" });
  process.env.TZ = "America/Lima";
  const union = new Schedule({ union: [member], timezone: "local" });
  process.env.TZ = "Europe/Paris";
  displaceRecent();
  assert.deepEqual(
    [union.timezone, iso(union.next("2027-01-01"))],
    ["America/Lima", "2027-01-02T00:00:00.000Z"],
  );
  assert.deepEqual([schedule.timezone, member.timezone], ["Asia/Tokyo", "Asia/Tokyo"]);
  assert.equal(new Schedule("0 9 * * *", { timezone: "local" }).timezone, "Europe/Paris");
});

test('"local" follows each change of the host\'s zone', () => {
  for (const zone of ["Europe/Berlin", "Europe/Belgrade", "Europe/Kaliningrad", "Etc/GMT-2", "UTC"]) {
    process.env.TZ = zone;
    assert.equal(new Schedule("@daily", { timezone: "local" }).timezone, zone);
  }
});
