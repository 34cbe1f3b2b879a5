/** A clock change, and what a schedule does around it. */

import { localTime, nextTransition, type Preview, type Schedule } from "kalends";

export interface ClockChange {
  time: number;
  /** A gap leaves wall times out, and a fold repeats them. */
  kind: "gap" | "fold";
  /** How far the clocks move, in milliseconds. */
  size: number;
  /** The instant as local ISO text, on the old clock and on the new. */
  before: string;
  after: string;
}

/** The zone's first change after `time`, once `skipped` changes have been passed over. */
export function clockChange(zone: string, time: number, skipped: number): ClockChange | undefined {
  let change = nextTransition(zone, time);
  for (let passed = 0; change && passed < skipped; passed++) change = nextTransition(zone, change);
  if (!change) return undefined;
  const wall = (local: string): number => Date.parse(`${local.slice(0, 19)}Z`);
  const [lastSecond, after] = [localTime(change.getTime() - 1000, zone), localTime(change, zone)];
  const oldWall = wall(lastSecond) + 1000;
  const move = wall(after) - oldWall;
  const before = new Date(oldWall).toISOString().slice(0, 19) + lastSecond.slice(19);
  return { time: change.getTime(), kind: move > 0 ? "gap" : "fold", size: Math.abs(move), before, after };
}

export interface Surroundings {
  /** The runs that a policy can affect. */
  near: number[];
  /** The first few of those, between the run before them and the run after. */
  listed: Preview[];
  unlisted: number;
}

const MOST_LISTED = 6;

export function runsAround(schedule: Schedule, { time, size }: ClockChange): Surroundings {
  const [start, end] = [time - size, time + size];
  const near = [...schedule.epochs(start, end)];
  const shown = [
    schedule.prev(start)?.getTime(),
    ...near.slice(0, MOST_LISTED),
    schedule.next(end - 1)?.getTime(),
  ];
  return {
    near,
    listed: shown.flatMap((run) => (run === undefined ? [] : schedule.preview(1, run - 1))),
    unlisted: Math.max(0, near.length - MOST_LISTED),
  };
}
