import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";
import { runInNewContext } from "node:vm";
import { KalendsError, localTime, nextTransition, Schedule, TZDB_VERSION, zones } from "kalends";
import { Temporal } from "temporal-polyfill";
import { iso, refusal } from "./support.js";

const weekdays = new Schedule("0 9 * * 1-5", { timezone: "America/New_York" });
const MONDAY = "2027-01-04T14:00:00.000Z";
const TUESDAY = "2027-01-05T14:00:00.000Z";

test("every kind of time argument means the same instant", () => {
  for (const time of [
    new Date(MONDAY),
    runInNewContext(`new Date("${MONDAY}")`),
    Date.parse(MONDAY),
    MONDAY,
    "2027-01-04T09:00",
    Temporal.Instant.from(MONDAY),
    Temporal.Instant.from(MONDAY).toZonedDateTimeISO("Asia/Tokyo"),
    Temporal.PlainDateTime.from("2027-01-04T09:00"),
    Temporal.PlainDateTime.from("2027-01-04T09:00").withCalendar("gregory"),
  ]) {
    assert.ok(weekdays.matches(time), inspect(time));
    assert.equal(iso(weekdays.next(time)), TUESDAY);
  }
  assert.equal(iso(weekdays.next(Temporal.PlainDate.from("2027-01-04"))), MONDAY);
});

test("a time finer than a millisecond is compared exactly", () => {
  const instant = Temporal.Instant.from(MONDAY);
  for (const later of [instant.add({ nanoseconds: 1 }), Date.parse(MONDAY) + 0.5]) {
    assert.equal(weekdays.matches(later), false);
    assert.equal(iso(weekdays.prev(later)), MONDAY);
  }
  assert.equal(iso(weekdays.next(instant.subtract({ nanoseconds: 1 }))), MONDAY);
});

test("an omitted time is the clock at the call", (t) => {
  t.mock.timers.enable({ apis: ["Date"], now: Date.parse(MONDAY) + 1 });
  const lazy = weekdays.iter();
  assert.equal(iso(weekdays.next()), TUESDAY);
  assert.equal(iso(weekdays.prev()), MONDAY);
  assert.equal(iso(weekdays.take(1)[0]), TUESDAY);
  assert.equal(iso(weekdays.preview(1)[0].time), TUESDAY);
  t.mock.timers.tick(7 * 86_400_000);
  assert.equal(iso(lazy.next().value), TUESDAY);
});

test("iter ends with the schedule, and ignores changes to the dates that it gave", () => {
  const seen = [];
  for (const date of new Schedule("R3/2027-01-01T09:00Z/P1D").iter(0)) {
    seen.push(date.getUTCDate());
    date.setUTCFullYear(2050);
  }
  assert.deepEqual(seen, [1, 2, 3]);
});

test("epochs are a Float64Array of their own", () => {
  const epochs = weekdays.epochs("2027-01-04", "2027-01-06");
  new Schedule("* * * * * *").epochs("2027-01-01", "2027-01-09");
  assert.deepEqual(epochs, Float64Array.of(Date.parse(MONDAY), Date.parse(TUESDAY)));
});

test("preview tells where a rescheduled occurrence came from", () => {
  const payday = new Schedule("0 9 1 * *", { reschedule: { skip: "weekends", by: "following" } });
  const [moved, plain] = payday.preview(2, "2027-04-15");
  assert.equal(moved.origin, "2027-05-01");
  assert.match(moved.note, /\w/);
  const time = new Date("2027-06-01T09:00Z");
  assert.deepEqual(plain, {
    time,
    local: "2027-06-01T09:00:00+00:00",
    origin: null,
    original: time,
    note: null,
  });
});

test("options replace the document's keys, unless they are undefined", () => {
  const document = { cron: "0 9 * * *", timezone: "asia/tokyo" };
  assert.equal(new Schedule(document, { timezone: "Europe/Paris" }).timezone, "Europe/Paris");
  assert.equal(new Schedule(document, { timezone: undefined }).timezone, "Asia/Tokyo");
  assert.equal(new Schedule(weekdays, { end: "2027-01-04" }).next(MONDAY), null);
});

test("documents take Dates, Temporal values, Sets, and objects with toJSON", () => {
  const expected = [new Date(MONDAY), new Date(TUESDAY)];
  for (const document of [
    { at: expected },
    { at: new Set([MONDAY, { __proto__: { toJSON: () => TUESDAY } }]) },
    { every: Temporal.Duration.from({ days: 1 }), start: Temporal.Instant.from(MONDAY), limit: 2n },
    { times: [Temporal.PlainTime.from("14:00")], start: Temporal.PlainDate.from("2027-01-04"), limit: 2 },
    { union: [new Schedule(MONDAY), Object.assign(Object.create(null), { at: TUESDAY })] },
    runInNewContext(`({ at: [new Date("${MONDAY}"), "${TUESDAY}"] })`),
  ]) {
    assert.deepEqual(new Schedule(document).take(3, 0), expected, inspect(document));
  }
});

test("schedules compare by their documents, and print them", () => {
  assert.ok(weekdays.equals(new Schedule({ timezone: "America/New_York", cron: "0 9 * * 1-5" })));
  assert.ok(!weekdays.equals(new Schedule("0 9 * * 1-5")));
  assert.ok(!weekdays.equals("0 9 * * 1-5"));
  assert.match(inspect(weekdays), /^Schedule \{.*0 9 \* \* 1-5/s);
});

test("a subclass matches only its own instances", () => {
  class Nightly extends Schedule {}
  assert.ok(new Nightly("@daily") instanceof Schedule);
  assert.ok(new Nightly("@daily") instanceof Nightly);
  assert.ok(!(weekdays instanceof Nightly));
});

test("the zone data is bundled", () => {
  assert.match(TZDB_VERSION, /^20\d\d[a-z]$/);
  assert.ok(zones().includes("America/Vancouver"));
  const [next] = new Schedule("0 9 * * *", { timezone: "America/Vancouver" }).preview(1, "2027-01-04");
  assert.equal(next.local, "2027-01-04T09:00:00-07:00");
});

test("a zone shows times and tells of its next clock change", () => {
  assert.equal(localTime(new Date(MONDAY), "america/new_york"), "2027-01-04T09:00:00-05:00");
  assert.equal(localTime("2027-03-28T02:30", "Europe/Berlin"), "2027-03-28T03:30:00+02:00");
  const spring = nextTransition("Europe/Berlin", MONDAY);
  assert.equal(iso(spring), "2027-03-28T01:00:00.000Z");
  assert.equal(iso(nextTransition("Europe/Berlin", spring)), "2027-10-31T01:00:00.000Z");
  assert.equal(nextTransition("Asia/Tokyo", MONDAY), null);
  refusal(() => localTime(MONDAY, "Berlin"), "unknown_zone");
  refusal(() => localTime(MONDAY), "invalid");
});

test("an error has a code, a path, and a span in string indices", () => {
  const error = refusal(() => new Schedule({ union: [{ cron: "30\u00a024 * * *" }] }));
  assert.ok(error instanceof Error);
  assert.equal(error.name, "KalendsError");
  assert.equal(error.path, "union[0].cron");
  assert.equal(error.span[1], 5);
  assert.ok(!("cause" in error));

  const plain = refusal(() => new Schedule("30 24 * * *"), "out_of_range");
  assert.equal(plain.text.slice(...plain.span), "24");
  assert.ok(!(new Error("other") instanceof KalendsError));
});

test("a misspelt key suggests the right one", () => {
  const error = refusal(() => new Schedule("@daily", { timeZone: "UTC" }), "unknown_key");
  assert.match(`${error.message} ${error.hint}`, /timezone/);
});

test("arguments of the wrong kind are refused by name", () => {
  assert.match(refusal(() => new Schedule("@daily", "Europe/Paris"), "invalid").hint, /timezone/);
  assert.match(refusal(() => weekdays.next(new Date("soon")), "invalid").message, /Invalid Date/);
  assert.equal(refusal(() => new Schedule({ at: [MONDAY, new Date("soon")] })).path, "at[1]");
  assert.match(refusal(() => new Schedule({ cron: /9/ }), "invalid").message, /RegExp/);
  assert.match(refusal(() => new Schedule(Promise.resolve("@daily")), "invalid").message, /Promise/);
  for (const source of [undefined, null, 5, true, [], {}, Symbol("s"), () => []])
    refusal(() => new Schedule(source));
  for (const time of [null, {}, true, 5n, Number.NaN, Infinity, 1e300, "", "soon"])
    refusal(() => weekdays.next(time));
  for (const n of [-1, 1.5, "3", Number.NaN, undefined]) refusal(() => weekdays.take(n, 0));
  refusal(() => weekdays.between(MONDAY), "invalid");
  assert.deepEqual(weekdays.take(0, 0), []);
});
