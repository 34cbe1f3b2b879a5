// Kalends against its peers in one run of Node. An argument keeps only the rows whose name contains it.

import { CronExpressionParser } from "cron-parser";
import { Calendar, Schedule } from "kalends";
import { RRuleSet } from "rrule-rust";
import { RRuleTemporal } from "rrule-temporal";
import { CRONS, compare, cronRows, floorOf, NEW_YORK, start } from "./cron-rows.js";
import { printTable } from "./measure.js";

function withCronParser(cron) {
  const [, expression, tz, listed] = cron;
  const parse = (call) => CronExpressionParser.parse(expression, { tz, currentDate: start(call) });
  const parsed = parse(0);
  const parsedFrom = (call) => {
    parsed.reset(start(call));
    return parsed;
  };
  const works = [
    (call) => parsedFrom(call).next().toDate(),
    (call) => parse(call).next().toDate(),
    (call) => parsedFrom(call).take(listed).map(toDate),
  ];
  return cronRows(cron).map((row, at) => ({ ...row, "cron-parser": works[at] }));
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
      "the floor": floorOf(new Schedule(text(1)).take(1000, 0)),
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

function localRows() {
  process.env.TZ = NEW_YORK;
  return Object.entries({ text: "0 9 * * 1-5", "a document": { cron: "0 9 * * 1-5" } }).map(
    ([form, source]) => ({
      name: `build from ${form} in the local zone`,
      kalends: () => new Schedule(source, { timezone: "local" }),
      "a named zone": () => new Schedule(source, { timezone: NEW_YORK }),
    }),
  );
}

const rows = [...CRONS.flatMap(withCronParser), ...ruleRows(), calendarRow(), ...localRows()];
console.log(`JavaScript speed, Node ${process.versions.node}, in ${NEW_YORK} unless stated\n`);
printTable(compare(rows.filter((row) => row.name.includes(process.argv[2] ?? ""))));
