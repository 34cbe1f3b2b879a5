// The `cron-parser` dialect reads what cron-parser reads, refuses what it refuses, and runs when it does.
// KALENDS_SEEDS=5000 makes a long run.

import assert from "node:assert/strict";
import { test } from "node:test";
import { CronExpressionParser } from "cron-parser";
import { KalendsError, localTime, nextTransition, Schedule } from "kalends";
import { refusal, seeded } from "./support.js";

const SEEDS = Number(process.env.KALENDS_SEEDS ?? 20);
const HOUR = 3_600_000;
const dialect = "cron-parser";

/** Calls `check` with a seeded source of random choices, `count` times for each seed. */
function draws(count, check) {
  const below = seeded(1);
  const random = { below, pick: (items) => items[below(items.length)] };
  for (let index = 0; index < SEEDS * count; index++) check(random);
}

const MONTHS = ["jan", "FEB", "Mar", "apr", "may", "JUN", "jul", "aug", "SEP", "oct", "nov", "dec"];
const DAYS = ["sun", "MON", "Tue", "wed", "THU", "FRI", "sat"];
// Each field's lowest and highest value, names and special forms; some of those belong to other dialects.
const FIELDS = [
  [0, 59, [], ["L"]],
  [0, 59, [], ["L"]],
  [0, 23, [], ["L"]],
  [1, 31, [], ["L", "L", "L", "30", "31", "l", "<a>W", "LW", "L-<n>", "<a>L", "<a>-L"]],
  [1, 12, MONTHS, ["2", "2", "4", "june"]],
  [0, 7, DAYS, ["<a>L", "<a>L", "<a>#<n>", "<a>#<n>", "*#<n>", "H#<n>", "<a>-<b>#<n>", "<a>l", "L<a>", "L"]],
];
const FORMS = ["<a>", "<a>", "<a>-<b>", "<a>-<b>", "*/<s>", "<a>/<s>", "<a>-<b>/<s>", "?", "?/<s>"];
const HASHED = ["H", "H", "H/<s>", "H(<a>-<b>)", "H(<a>-<b>)/<s>", "H(0-99)"];
const MALFORMED = [
  "",
  "<a>-",
  "-<a>",
  "/<s>",
  "*/0",
  "<a>/",
  "x",
  "h",
  "<a>-<b>-<a>",
  "<b>-<a>",
  "*-<a>",
  "*",
];

function sampleField({ below, pick }, [low, high, names, specials]) {
  const item = () => {
    const [a, b] = [0, 0].map(() => low + below(high - low + 1)).sort((one, other) => one - other);
    const written = (value) => {
      if (below(100) === 0) return pick([low - 1, high + 1]);
      return (below(4) === 0 && names[value - low]) || value;
    };
    const parts = { a: written(a), b: written(b), n: 1 + below(6), s: pick([1, 2, 3, 5, 7, 90]) };
    const kind = below(100);
    const forms =
      kind < 2 ? MALFORMED : kind < 20 ? HASHED : kind < 20 + 3 * specials.length ? specials : FORMS;
    return pick(forms).replace(/<(.)>/g, (_, part) => parts[part]);
  };
  return below(100) < 45 ? "*" : Array.from({ length: pick([1, 1, 1, 1, 2, 3]) }, item).join(",");
}

/** What a call returns, or the error that it throws. */
function attempt(action) {
  try {
    return action();
  } catch (error) {
    return error;
  }
}

function check(cron, seed, start) {
  const parse = () => CronExpressionParser.parse(cron, { tz: "UTC", hashSeed: seed, currentDate: start });
  const [ours, theirs] = [attempt(() => new Schedule({ cron, dialect, seed })), attempt(parse)];
  if (theirs instanceof Error) {
    // Its bug: a hashed step that lands on Sunday as both 0 and 7 counts as a repeat.
    const hashesBothSundays =
      /H(\((0|sun)-\d+\))?\/[17]$/.test(cron) && /Week.*duplicate/.test(theirs.message);
    assert.ok(ours instanceof KalendsError || hashesBothSundays, `cron-parser refuses ${cron}: ${theirs}`);
    return;
  }
  assert.ok(ours instanceof Schedule, `cron-parser accepts ${cron}: ${ours}`);
  assert.ok(new Schedule(ours.toJSON()).equals(ours), cron);
  for (const [step, count] of [
    ["next", 6],
    ["prev", -6],
  ]) {
    let time = start;
    const runs = parse().take(count);
    assert.equal(runs.length, 6, cron);
    for (const run of runs) {
      time = ours[step](time);
      assert.deepEqual(time, run.toDate(), `${step} of ${cron} with seed ${seed} from ${start}`);
    }
  }
}

test("expressions", () => {
  draws(40, (random) => {
    const count = random.pick([1, 2, 3, 4, 5, 5, 5, 5, 5, 6, 6, 6, 7]);
    const fields = [FIELDS[0], ...FIELDS].slice(-count).map((field) => sampleField(random, field));
    const cron = fields.join(" ");
    const seed = `${random.pick(["job", "tâche", "📅"])}-${random.below(1000)}`;
    if (cron) check(cron, seed, Date.UTC(2027, 0) + random.below(1e8) * 1000);
  });
});

test("macros, and the edges of the day fields", () => {
  const macros = "yearly annually monthly weekly daily hourly minutely secondly weekdays weekends";
  for (const cron of [
    ...`${macros} midnight reboot DAILY`.split(" ").map((name) => `@${name}`),
    ...["@every 5m", "TZ=UTC 0 9 * * *", "0 9 30 2 *", "0 9 30 2 1", "0 9 31 4,6 ?", "0 9 30,L 2 *"],
    ...["0 9 */5,31 2 *", "0 9 */5,31 2,4 *", "0 9 H 2 *", "0 9 H 2,4 *", "0 9 L,L * *", "0 9 1 * ?#2"],
    ...["0,7", "0-7", "7-7", "7-1", "5-7,0", "MON-SUN", "1/2", "0L,7L", "5L,5L", "5,5L", "1#1,2#2"].map(
      (weekday) => `0 9 * * ${weekday}`,
    ),
  ]) {
    check(cron, "job", Date.UTC(2027, 0));
  }
});

test("what cron-parser reads by accident, or at random, is refused", () => {
  for (const [cron, code, seed] of [
    ["", "syntax"],
    ["H 9 * * *", "invalid"],
    ["H 9 * * *", "invalid", ""],
    ["0 9 * * HL", "syntax", "job"],
    ["H-59 9 * * *", "syntax", "job"],
  ]) {
    assert.ok(CronExpressionParser.parse(cron, { hashSeed: seed }).hasNext(), cron);
    refusal(() => new Schedule({ cron, dialect, seed }), code);
  }
});

// An hour in the night, half an hour, an hour at midnight, and two hours.
const ZONES = [
  "America/New_York",
  "Europe/Berlin",
  "Australia/Lord_Howe",
  "America/Santiago",
  "America/Havana",
  "Antarctica/Troll",
];

/** The changes of a past year, on which the host's zone data and the bundled data agree. */
const CHANGES = ZONES.flatMap((timezone) =>
  [0, 6].map((month) => {
    const at = Number(nextTransition(timezone, Date.UTC(2024, month)));
    const wall = (time) => Date.parse(`${localTime(time, timezone).slice(0, 19)}Z`);
    return { timezone, at, jump: wall(at) - wall(at - 1000) - 1000 };
  }),
);

/** The instants that repeated steps reach between two others. */
function walk(step, start, end) {
  const found = [];
  for (let time = step(start); (time - start) * (end - time) > 0; time = step(time)) {
    assert.ok(!found.includes(time), "a step does not advance");
    found.push(time);
  }
  return found;
}

/** Each condition here steps around one of the bugs that docs/from-cron-parser.md lists. */
function checkChange(cron, { timezone, at, jump }, step) {
  const [sign, size] = [step === "next" ? 1 : -1, Math.abs(jump)];
  const isGap = jump > 0;
  // It may never get forwards over a half-hour fold, or backwards over such a gap.
  const getsStuck = size < HOUR && isGap === (step === "prev");
  const [start, end] = [at + sign * (getsStuck ? size : -26 * HOUR), at + sign * 26 * HOUR];
  const iterator = CronExpressionParser.parse(cron, { tz: timezone, currentDate: start });
  let theirs = walk(() => iterator[step]().getTime(), start, end);

  // Backwards, it misses the runs that it moves out of a gap going forwards.
  const schedule = new Schedule(cron, { dialect, timezone, dst: step === "prev" ? { gap: "skip" } : null });
  const ours = walk((time) => Number(schedule[step](time)), start, end);

  // Where the first hour of a date is repeated, it may take the second pass for the first.
  const repeatsMidnight = !isGap && localTime(at, timezone).includes("T00:00");
  if (repeatsMidnight && step === "next" && iterator.fields.hour.values.length < 24) {
    theirs = theirs.map((time) => (time >= at && time < at + size ? time - size : time));
  }
  // Going forwards, it loses, adds or misplaces the runs just after a change that is not of one hour.
  const unsettled = size === HOUR || step === "prev" ? 0 : size + (isGap && size < HOUR ? HOUR : 0);
  const isSettled = (time) => time < at || time >= at + unsettled;
  assert.deepEqual(ours.filter(isSettled), theirs.filter(isSettled), `${step} of ${cron} in ${timezone}`);
}

test("runs around changes of clocks", () => {
  draws(10, ({ below, pick }) => {
    const change = pick(CHANGES);
    const listed = [23, 0, 1, 2, 3, 4].filter(() => below(3) === 0).join(",") || "2";
    const hour = pick([listed, listed, listed, "*", "0-23", "*/2", "1-3", "0-22"]);
    const minute = pick(["0", "30", "15,45", "*/20", below(60)]);
    const cron = `${pick(["0", "0", "15"])} ${minute} ${hour} * * ${pick(["*", "*", "*", "sun", "sat"])}`;
    checkChange(cron, change, "next");
    checkChange(cron, change, "prev");
  });
});
