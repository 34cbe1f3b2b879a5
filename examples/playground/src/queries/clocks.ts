/** A clock change, and what a schedule does around it under each policy. */

import { localTime, nextTransition, type Schedule } from "kalends";
import { FOLDS, GAPS } from "../model/draft.ts";
import { build, type Recipe, withPolicy } from "./build.ts";

const MOST_LISTED = 6;

export type Policy = (typeof GAPS | typeof FOLDS)[number];

export interface ClockChange {
  /** A gap leaves wall times out, and a fold repeats them. */
  kind: "gap" | "fold";
  /** How far the clocks move, in milliseconds. */
  size: number;
  /** The instant as local ISO text, on the old clock and on the new. */
  before: string;
  after: string;
  /** A wall time just before any run that the change can affect. */
  eve: string;
  policies: Outcome[];
}

export interface Outcome extends Surroundings {
  policy: Policy;
  /** The schedule as it stands has these runs. */
  isActual: boolean;
}

interface Surroundings {
  /** How many runs a policy can affect. */
  near: number;
  /** The first few of those, between the run before them and the run after. */
  listed: { local: string; isNear: boolean }[];
}

/** The zone's first change after `now`, once `skipped` changes have been passed over; null if there is none. */
export async function clockChange(recipe: Recipe, now: number, skipped: number): Promise<ClockChange | null> {
  const { schedule } = await build(recipe);
  const zone = schedule.timezone;
  let change = nextTransition(zone, now);
  for (let passed = 0; change && passed < skipped; passed++) change = nextTransition(zone, change);
  if (!change) return null;

  const time = change.getTime();
  const wall = (local: string): number => Date.parse(`${local.slice(0, 19)}Z`);
  const [lastSecond, after] = [localTime(time - 1000, zone), localTime(time, zone)];
  const oldWall = wall(lastSecond) + 1000;
  const before = new Date(oldWall).toISOString().slice(0, 19) + lastSecond.slice(19);
  const [kind, size] = [wall(after) > oldWall ? "gap" : "fold", Math.abs(wall(after) - oldWall)] as const;

  const around = (one: Schedule): Surroundings => runsAround(one, time - size, time + size);
  const actual = JSON.stringify(around(schedule));
  const policies = (kind === "gap" ? GAPS : FOLDS).map((policy) => {
    const runs = around(withPolicy(schedule, { [kind]: policy }));
    return { ...runs, policy, isActual: JSON.stringify(runs) === actual };
  });
  return { kind, size, before, after, eve: localTime(time - size - 60_000, zone).slice(0, 16), policies };
}

function runsAround(schedule: Schedule, start: number, end: number): Surroundings {
  const near = schedule.count(start, end);
  const row = (time: Date | null, isNear: boolean) =>
    time ? [{ local: localTime(time, schedule.timezone), isNear }] : [];
  const first = schedule.take(Math.min(near, MOST_LISTED), start - 1).flatMap((time) => row(time, true));
  return {
    near,
    listed: [...row(schedule.prev(start), false), ...first, ...row(schedule.next(end - 1), false)],
  };
}
