// Kalends against its peers in one run. Every contestant returns real Dates, and the same ones.
// An argument keeps only the rows whose name contains it.

import assert from "node:assert/strict";
import { CronExpressionParser } from "cron-parser";
import { Cron } from "croner";
import { Calendar, Schedule } from "kalends";
import { RRuleSet } from "rrule-rust";
import { RRuleTemporal } from "rrule-temporal";
import { formatNanos, printTable, race } from "./measure.js";

const NEW_YORK = "America/New_York";

/** Start times scattered over 2027, so that no call is near the one before. */
const STARTS = Array.from({ length: 1024 }, (_, at) => {
  return new Date(Date.UTC(2027, 0, 1) + ((at * 619) % 1024) * 30_797_000);
});
const start = (call) => STARTS[call % STARTS.length];

function cronRows(label, expression, timezone, listed = 1000) {
  const build = () => new Schedule(expression, { timezone });
  const buildCroner = () => new Cron(expression, { timezone });
  const parse = (call) => CronExpressionParser.parse(expression, { tz: timezone, currentDate: start(call) });
  const [schedule, croner, parsed] = [build(), buildCroner(), parse(0)];
  const parsedFrom = (call) => {
    parsed.reset(start(call));
    return parsed;
  };
  return [
    {
      name: `next, ${label}`,
      kalends: (call) => schedule.next(start(call)),
      croner: (call) => croner.nextRun(start(call)),
      "cron-parser": (call) => parsedFrom(call).next().toDate(),
    },
    {
      name: `build + next, ${label}`,
      kalends: (call) => build().next(start(call)),
      croner: (call) => buildCroner().nextRun(start(call)),
      "cron-parser": (call) => parse(call).next().toDate(),
    },
    {
      name: `${listed} occurrences, ${label}`,
      kalends: (call) => schedule.take(listed, start(call)),
      croner: (call) => croner.nextRuns(listed, start(call)),
      "cron-parser": (call) => parsedFrom(call).take(listed).map(toDate),
    },
  ];
}

const toDate = (value) => value.toDate();
const fromTemporal = (time) => new Date(time.epochMilliseconds);

function ruleRows() {
  const rule = (day) =>
    `DTSTART;TZID=${NEW_YORK}:200001${day}T090000\nRRULE:FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR`;
  const rules = ["03", "11", "19", "27"].map(rule);
  const text = (call) => rules[call % rules.length];
  const temporal = (call) => new RRuleTemporal({ rruleString: text(call) });
  return [
    {
      name: "parse + 1000 occurrences, RRULE",
      kalends: (call) => new Schedule(text(call)).take(1000, 0),
      "rrule-rust": (call) => RRuleSet.fromString(text(call)).all(1000).map(toDate),
      "rrule-temporal": (call) =>
        temporal(call)
          .all((_, at) => at < 1000)
          .map(fromTemporal),
    },
    {
      name: "parse + next 27 years on, RRULE",
      kalends: (call) => new Schedule(text(call)).next(start(call)),
      "rrule-temporal": (call) => fromTemporal(temporal(call).next(start(call))),
    },
  ];
}

/** A ratio of 0.5 or more means that a cached calendar at most doubles the cost. */
function calendarRow() {
  const holidays = (year) =>
    ["01-01", "05-31", "07-05", "09-06", "11-25", "12-24"].map((day) => `${year}-${day}`);
  const calendar = new Calendar("weekdays").difference(holidays);
  const bare = new Schedule("0 9 * * 1-5", { timezone: NEW_YORK });
  const working = new Schedule(bare, { calendar });
  return {
    name: "next with a holiday calendar",
    kalends: (call) => working.next(start(call)),
    "the bare schedule": (call) => bare.next(start(call)),
  };
}

const rows = [
  ...cronRows("weekdays", "0 9 * * 1-5", NEW_YORK),
  ...cronRows("dense", "*/5 * * * *", NEW_YORK),
  ...cronRows("sparse", "0 9 29 2 *", NEW_YORK, 100),
  ...cronRows("weekdays in UTC", "0 9 * * 1-5", "UTC"),
  ...ruleRows(),
  calendarRow(),
];

const table = [["Work", "Kalends", "Peer", "Peer's time", "Ratio"]];
for (const { name, kalends, ...peers } of rows.filter((row) => row.name.includes(process.argv[2] ?? ""))) {
  for (const [peer, work] of Object.entries(peers)) assert.deepEqual(work(1), kalends(1), `${name}: ${peer}`);
  const [ours, ...theirs] = race([kalends, ...Object.values(peers)]);
  for (const [at, peer] of Object.keys(peers).entries()) {
    const ratio = theirs[at] / ours;
    table.push([
      name,
      formatNanos(ours),
      peer,
      formatNanos(theirs[at]),
      `${ratio.toFixed(ratio < 10 ? 2 : 0)}x`,
    ]);
  }
}
console.log(`JavaScript speed, Node ${process.versions.node}, in ${NEW_YORK} unless stated\n`);
printTable(table);
