import { localTime, type Preview, type Schedule } from "kalends";
import { attempt, type Problem, plain } from "../model/result.ts";
import { build, nowIn, type Recipe } from "./build.ts";

export interface Run {
  time: number;
  local: string;
  note: string | null;
  /** The same instant in each of the other zones. */
  elsewhere: (string | undefined)[];
}

export interface Runs {
  zone: string;
  otherZones: string[];
  runs: Run[];
  hasEnded: boolean;
  /** Why the list stops, if it is not that the schedule does. */
  error: Problem | undefined;
}

/** One at a time, so that the runs before the end of a calendar's `covers` are kept. A negative count goes back. */
export function runsFrom(
  schedule: Schedule,
  now: number,
  count: number,
): { found: Preview[]; error: Problem | undefined } {
  const found: Preview[] = [];
  const { error } = attempt(() => {
    for (const time of count > 0 ? schedule.iter(now) : schedule.iter(now + 1, { reverse: true })) {
      found.push(...schedule.preview(1, time.getTime() - 1));
      if (found.length >= Math.abs(count)) break;
    }
  });
  return { found, error: error && plain(error) };
}

export async function runs(recipe: Recipe, now: number, count: number, viewerZone: string): Promise<Runs> {
  const { schedule } = await build(recipe);
  const otherZones = [...new Set([viewerZone, "UTC"])].filter((zone) => zone !== schedule.timezone);
  const { found, error } = runsFrom(schedule, now, count);
  const runs = found.map(({ time, local, note }) => {
    const elsewhere = otherZones.map((zone) => attempt(() => localTime(time, zone)).value);
    return { time: time.getTime(), local, note, elsewhere };
  });
  return {
    zone: schedule.timezone,
    otherZones,
    runs,
    error,
    hasEnded: !error && runs.length < Math.abs(count),
  };
}

/** The median time between the next dozen runs, in milliseconds. */
export async function period(recipe: Recipe, clock: number): Promise<number | undefined> {
  const { schedule } = await build(recipe);
  const times = schedule.take(12, nowIn(schedule.timezone, recipe, clock)).map(Number);
  const gaps = times.slice(1).map((time, index) => time - (times[index] as number));
  return gaps.sort((one, other) => one - other)[Math.floor(gaps.length / 2)];
}
