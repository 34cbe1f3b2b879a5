// The comparisons with croner, which run in Node and in a browser. Every contestant returns real Dates, and the same ones.

import { Cron } from "croner";
import { Schedule } from "kalends";
import { formatNanos, race } from "./measure.js";

export const NEW_YORK = "America/New_York";

/** A label, an expression, its zone, and how many occurrences to list. */
export const CRONS = [
  ["weekdays", "0 9 * * 1-5", NEW_YORK, 1000],
  ["dense", "*/5 * * * *", NEW_YORK, 1000],
  ["sparse", "0 9 29 2 *", NEW_YORK, 100],
  ["weekdays in UTC", "0 9 * * 1-5", "UTC", 1000],
];

/** Start times scattered over 2027, so that no call is near the one before. */
const STARTS = Array.from({ length: 1024 }, (_, at) => {
  return new Date(Date.UTC(2027, 0, 1) + ((at * 619) % 1024) * 30_797_000);
});
export const start = (call) => STARTS[call % STARTS.length];

/** The floor of a listing: making the same Dates from their numbers. */
export function floorOf(dates) {
  const epochs = Float64Array.from(dates, Number);
  return () => {
    const made = new Array(epochs.length);
    for (let at = 0; at < epochs.length; at++) made[at] = new Date(epochs[at]);
    return made;
  };
}

export function cronRows([label, expression, timezone, listed]) {
  const build = () => new Schedule(expression, { timezone });
  const buildCroner = () => new Cron(expression, { timezone });
  const [schedule, croner] = [build(), buildCroner()];
  const wait = schedule.next(start(1)) - start(1);
  return [
    {
      name: `next, ${label}`,
      kalends: (call) => schedule.next(start(call)),
      croner: (call) => croner.nextRun(start(call)),
      "the floor": (call) => new Date(start(call).getTime() + wait),
    },
    {
      name: `build + next, ${label}`,
      kalends: (call) => build().next(start(call)),
      croner: (call) => buildCroner().nextRun(start(call)),
    },
    {
      name: `${listed} occurrences, ${label}`,
      kalends: (call) => schedule.take(listed, start(call)),
      croner: (call) => croner.nextRuns(listed, start(call)),
      "the floor": floorOf(schedule.take(listed, start(1))),
    },
  ];
}

/** Races each row's contestants, and gives a table. */
export function compare(rows) {
  const table = [["Work", "Kalends", "Peer", "Peer's time", "Ratio"]];
  for (const { name, kalends, ...peers } of rows) {
    for (const [peer, work] of Object.entries(peers)) {
      if (JSON.stringify(work(1)) !== JSON.stringify(kalends(1))) throw new Error(`${name}: ${peer} differs`);
    }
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
  return table;
}
