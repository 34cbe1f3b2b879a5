/** A pretend host for the real engine: it starts what `tick` returns, and crashes once. */

import type { Schedule } from "kalends";
import { Engine, type NoticeKind, type Run } from "kalends/scheduler";
import type { Simulation } from "../model/draft.ts";

const OCCURRENCES = 12;
const HOUR = 3_600_000;

export interface Attempt {
  start: number;
  end: number;
  outcome: "done" | "crashed" | "replaced";
}

/** What became of one occurrence. */
export interface Fate {
  due: number;
  local: string;
  attempts: Attempt[];
  droppedBy?: NoticeKind;
}

export interface Story {
  fates: Fate[];
  /** The usual time between occurrences, which is the unit of the settings. */
  gap: number;
  down: { start: number; end: number };
  notices: string[];
}

/** Plays the schedule's next occurrences to the end; undefined if there are none. */
export function simulate(schedule: Schedule, now: number, settings: Simulation): Story | undefined {
  const fates = schedule
    .preview(OCCURRENCES, now)
    .map(({ time, local }): Fate => ({ due: time.getTime(), local, attempts: [] }));
  const [first, last] = [fates[0], fates.at(-1)];
  if (!first || !last) return undefined;
  const gap = medianGap(fates.map(({ due }) => due)) ?? HOUR;
  const lengthOf = (gaps: number): number => Math.round(gaps * gap);
  const downStart = first.due + lengthOf(settings.downFrom);
  const story: Story = {
    fates,
    gap,
    down: { start: downStart, end: downStart + lengthOf(settings.downFor) },
    notices: [],
  };

  const engine = new Engine();
  const grace = lengthOf(settings.grace);
  engine.add(
    {
      id: "job",
      schedule: { ...schedule.toJSON(), end: new Date(last.due) },
      overlap: settings.overlap,
      catchup: settings.catchup,
      grace: grace > 0 ? { milliseconds: grace } : undefined,
    },
    first.due - 1,
  );
  play(engine, story, lengthOf(settings.runLength));
  return story;
}

function play(engine: Engine, { fates, down, notices }: Story, runLength: number): void {
  const running = new Map<string, { run: Run; attempt: Attempt }>();
  let crash = down.end > down.start ? down.start : Number.POSITIVE_INFINITY;
  let time = Number.NEGATIVE_INFINITY;

  function stop(id: string, outcome: Attempt["outcome"]): void {
    const attempt = running.get(id)?.attempt;
    if (attempt) Object.assign(attempt, { end: time, outcome });
    running.delete(id);
  }

  for (;;) {
    const ends = [...running.values()].map(({ attempt }) => attempt.end);
    time = Math.max(time, Math.min(engine.nextWake()?.getTime() ?? Number.POSITIVE_INFINITY, crash, ...ends));
    if (time === Number.POSITIVE_INFINITY) return;

    for (const { run, attempt } of running.values()) {
      if (attempt.end > time) continue;
      engine.finish(run, time);
      stop(run.id, "done");
    }
    if (time === crash) {
      for (const id of running.keys()) stop(id, "crashed");
      [time, crash] = [down.end, Number.POSITIVE_INFINITY];
      engine.recover(time);
    }
    for (const run of engine.tick(time)) {
      const attempt: Attempt = { start: time, end: time + runLength, outcome: "done" };
      running.set(run.id, { run, attempt });
      fates.find(({ due }) => due === run.time.getTime())?.attempts.push(attempt);
    }
    for (const { kind, run, first, last, message } of engine.notices()) {
      // The engine would ask again for ever.
      if (kind === "error") throw new Error(message);
      // Only the story ends here, not the visitor's schedule.
      if (kind === "ended") continue;
      notices.push(message);
      if (run) stop(run, "replaced");
      for (const fate of fates) {
        if (first && last && fate.due >= first.getTime() && fate.due <= last.getTime()) fate.droppedBy = kind;
      }
    }
  }
}

function medianGap(times: number[]): number | undefined {
  const gaps = times.slice(1).map((time, index) => time - (times[index] as number));
  return gaps.sort((one, other) => one - other)[Math.floor(gaps.length / 2)];
}
