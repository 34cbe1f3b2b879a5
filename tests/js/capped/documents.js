// Input past a limit, and host objects that misbehave. ../capped.test.js runs this.

import assert from "node:assert/strict";
import { afterEach, test } from "node:test";
import { Calendar, Schedule } from "kalends";
import { iso, refusal } from "../support.js";

afterEach(() => assert.equal(iso(new Schedule("@daily").next(0)), "1970-01-02T00:00:00.000Z"));

function nest(levels, innermost, wrap = (inner) => ({ union: [inner] })) {
  let value = innermost;
  for (let level = 0; level < levels; level++) value = wrap(value);
  return value;
}

test("nesting works up to its limit and is refused past it", () => {
  assert.equal(iso(new Schedule(nest(60, "@daily")).next(0)), "1970-01-02T00:00:00.000Z");
  assert.equal(new Calendar(nest(60, "weekdays")).next("2027-01-01"), "2027-01-04");
  for (const levels of [70, 100_000]) {
    refusal(() => new Schedule(nest(levels, "@daily")), "too_large");
    refusal(() => new Calendar(nest(levels, "weekdays")), "too_large");
  }
  refusal(
    () => nest(100, new Schedule("@daily"), (inner) => new Schedule({ union: [inner, "@hourly"] })),
    "too_large",
  );
});

test("a depth limit set very high does not overflow the stack", () => {
  refusal(() => new Schedule(nest(100_000, "@daily"), { limits: { depth: 1_000_000 } }));
});

test("the deepest nesting allowed answers every query", () => {
  const limits = { depth: 128 };
  const calendar = nest(
    125,
    (year) => [`${year}-12-25`],
    (source) => ({ source, offset: 1 }),
  );
  const excepted = nest(126, "@daily", (inner) => ({ cron: "@daily", except: [inner] }));
  for (const schedule of [
    new Schedule("@daily", { calendar, limits }),
    new Schedule(nest(126, "@daily"), { limits }),
  ]) {
    const [{ time }] = schedule.preview(1, "2027-01-01");
    assert.deepEqual(schedule.prev(time.getTime() + 1), time);
    assert.equal(schedule.count("2027-01-01T00:01", time.getTime() + 1), 1);
    assert.ok(schedule.equals(new Schedule(schedule, { limits })));
  }
  assert.ok(new Schedule(excepted, { limits }).matches(0));
});

test("a search with no end in sight gives up", () => {
  const never = {
    cron: "* * * * * *",
    except: [{ every: "2s" }, { every: "2s", start: "1970-01-01T00:00:01" }],
  };
  refusal(() => new Schedule(never).next("2027-01-01"), "search_limit");
});

test("an object that refers to itself, or has no end, is refused", () => {
  const document = { union: [] };
  document.union.push(document);
  const list = [];
  list.push(list, list);
  const endless = () => ({
    get union() {
      return [endless()];
    },
  });
  class Endless {
    toJSON() {
      return [new Endless()];
    }
  }
  for (const source of [document, { at: list }, endless(), new Endless()]) {
    refusal(() => new Schedule(source), "too_large");
  }
  refusal(() => new Schedule("@daily", { limits: document }), "too_large");
});

test("a small object that stands for a huge document is refused", () => {
  refusal(() => new Schedule(nest(40, "@daily", (inner) => ({ union: [inner, inner] }))), "too_large");
  refusal(() => new Schedule({ at: new Array(2 ** 32 - 1) }), "too_large");
  refusal(() => new Calendar({ dates: new Array(1000).fill(" ".repeat(1_000_000)) }), "too_large");
});

test("long text is refused", () => {
  refusal(() => new Schedule(`${"1,".repeat(10_000)}1 * * * *`), "too_large");
  refusal(() => new Calendar({ ics: "x".repeat(17 * 2 ** 20) }), "too_large");
});

test("a long result is refused with a pointer to iter and count", () => {
  const seconds = new Schedule("* * * * * *");
  assert.match(refusal(() => seconds.between("2000-01-01", "2100-01-01"), "too_large").hint, /iter.*count/);
  for (const n of [10_000_001, 2 ** 32 + 1, Infinity]) refusal(() => seconds.take(n, 0), "too_large");
});

test("the limits option changes the limits, and a document cannot", () => {
  const few = new Schedule("@daily", { limits: { results: 2 } });
  assert.equal(few.take(2, 0).length, 2);
  refusal(() => few.take(3, 0), "too_large");
  refusal(() => new Schedule("0 9 * * 1-5", { limits: { expression: 5 } }), "too_large");
  refusal(
    () => new Schedule({ at: new Array(9).fill("2027-01-01") }, { limits: { document: 50 } }),
    "too_large",
  );
  refusal(() => new Calendar(nest(5, "all"), { limits: { depth: 3 } }), "too_large");
  refusal(() => new Schedule("* * * * *", { limits: { interval: "5m" } }));
  refusal(() => new Schedule("@daily", { limits: { result: 2 } }), "unknown_key");
  refusal(() => new Schedule({ cron: "@daily", limits: { results: 2 } }), "unknown_key");
  assert.ok(new Schedule(nest(70, "@daily"), { limits: { depth: 80 } }).matches(0));
});

test("what a getter or proxy throws reaches the caller unchanged", () => {
  const thrown = new Error("no access");
  const fail = () => {
    throw thrown;
  };
  for (const hostile of [
    Object.defineProperty({}, "cron", { enumerable: true, get: fail }),
    new Proxy({}, { ownKeys: fail }),
  ]) {
    assert.throws(() => new Schedule({ union: ["@daily", hostile] }), thrown);
  }
});

test("a getter may build schedules while its document is being read", () => {
  const schedule = new Schedule({
    union: [new Schedule("0 9 * * *")],
    get timezone() {
      for (let made = 0; made < 2000; made++) new Schedule("@hourly");
      return "UTC";
    },
  });
  assert.equal(iso(schedule.next(0)), "1970-01-01T09:00:00.000Z");
});

test("a key named __proto__ is only a key", () => {
  const text = '{"cron": "@daily", "calendars": {"__proto__": {"easter": 0}}, "calendar": "__proto__"}';
  assert.deepEqual(Object.keys(new Schedule(JSON.parse(text)).toJSON().calendars), ["__proto__"]);
});
