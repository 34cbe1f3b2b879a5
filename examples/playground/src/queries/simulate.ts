/** Runs the schedule as a job on a real `Scheduler`, whose clock is moved by hand. The answer is its own history. */

import { localTime, Schedule } from "kalends";
import { type JobDocument, MemoryStore, type RunRecord, Scheduler } from "kalends/scheduler";
import { ManualClock } from "kalends/testing";
import type { Job } from "../model/draft.ts";
import { build, type Recipe } from "./build.ts";

const OCCURRENCES = 12;
/** The clock stops at each occurrence and each end of a run. After this many stops, what is left stays unfinished. */
const MOST_STOPS = 120;
const MOST_RECORDS = 200;
const TRIES = 3;

/** A record of the scheduler's history, with its times also as local text. */
export interface Entry extends Pick<RunRecord, "outcome" | "reason" | "attempt" | "count"> {
  time: Moment;
  last: Moment;
  start: Moment | undefined;
  end: Moment | undefined;
  error: string | undefined;
}

export interface Moment {
  epoch: number;
  local: string;
}

export interface Story {
  /** The schedule's next occurrences, each with the records that are about it. */
  fates: { due: Moment; entries: Entry[] }[];
  /** Oldest first. */
  history: Entry[];
  outage: { start: number; end: number } | undefined;
  /** The span of the time axis, and its marks. */
  from: number;
  to: number;
  ticks: Moment[];
}

/** Null if there are no runs ahead. */
export async function simulate(recipe: Recipe, now: number, settings: Job): Promise<Story | null> {
  const { schedule } = await build(recipe);
  const dues = schedule.take(OCCURRENCES, now).map(Number);
  const [first, last] = [dues[0], dues.at(-1)];
  if (first === undefined || last === undefined) return null;

  const lengthOf = (text: string, label: string): number => millisecondsOf(text, label, first);
  const optional = (text: string, label: string) => (text.trim() && lengthOf(text, label) ? text : undefined);
  const delay = optional(settings.retryAfter, "Retry after");
  const policies = {
    overlap: settings.overlap,
    catchup: settings.catchup,
    grace: optional(settings.grace, "Drop runs later than"),
    timeout: optional(settings.timeout, "Time limit"),
    retry: delay ? { attempts: TRIES, delay } : undefined,
  };
  const crash = settings.crashes ? first + lengthOf(settings.crashAfter, "It crashes after") : undefined;
  const outage =
    crash === undefined ? crash : { start: crash, end: crash + lengthOf(settings.downFor, "It is down for") };
  const failing = settings.fails ? dues.filter((_, index) => index % 3 === 1) : [];
  const job = { id: "job", schedule: schedule.toJSON(), ...policies };
  const { records, end } = await play(schedule, job, {
    dues,
    failing,
    outage,
    takes: lengthOf(settings.takes, "Each run takes"),
  });

  const moment = (time: Date | number): Moment => ({
    epoch: +time,
    local: localTime(time, schedule.timezone),
  });
  const history = records
    .filter(({ time }) => +time <= last)
    .slice(0, MOST_RECORDS)
    .map(
      ({ outcome, reason, attempt, count, ...record }): Entry => ({
        ...{ outcome, reason, attempt, count },
        time: moment(record.time),
        last: moment(record.last ?? record.time),
        start: record.start ? moment(record.start) : undefined,
        end: record.end ? moment(record.end) : undefined,
        error: record.error?.split("\n")[0],
      }),
    );
  const latest = Math.max(last, ...history.map((entry) => entry.end?.epoch ?? end));
  const margin = Math.ceil((latest - first) / 40) || 1;
  const [from, to] = [first - margin, latest + margin];
  return {
    fates: dues.map((due) => ({
      due: moment(due),
      entries: history.filter((entry) => entry.time.epoch <= due && due <= entry.last.epoch),
    })),
    history,
    outage,
    from,
    to,
    ticks: ticksBetween(from, to, schedule.timezone).map(moment),
  };
}

function millisecondsOf(duration: string, label: string, from: number): number {
  try {
    const start = new Date(from);
    return Number(new Schedule({ every: duration, start }).next(start)) - from;
  } catch (error) {
    const { message, hint } = error as Error & { hint?: string };
    throw Object.assign(new Error(`${label}: ${message}`), { hint });
  }
}

interface Script {
  dues: number[];
  /** The occurrences whose first attempt throws. */
  failing: number[];
  takes: number;
  outage: Story["outage"];
}

async function play(
  schedule: Schedule,
  job: JobDocument,
  script: Script,
): Promise<{ records: RunRecord[]; end: number }> {
  const { dues, failing, takes, outage } = script;
  const store = new MemoryStore();

  async function boot(time: number): Promise<[Scheduler, ManualClock]> {
    const clock = new ManualClock(time);
    const scheduler = new Scheduler({
      store,
      clock,
      concurrency: 100,
      history: { keep: "P1000Y", count: 100_000 },
      onNotice() {},
    });
    await scheduler.add(job, async (run, { signal }) => {
      await clock.sleep(takes, signal);
      if (run.attempt === 1 && failing.includes(+run.time)) throw new Error("the run failed");
    });
    await scheduler.start();
    return [scheduler, clock];
  }

  let [scheduler, clock] = await boot((dues[0] as number) - 1);
  let crash = outage?.start ?? Number.POSITIVE_INFINITY;
  // History in memory ends with its process, so the dead one's is kept here. The next one tells of its runs in progress.
  let earlier: RunRecord[] = [];
  let records: RunRecord[] = [];
  for (let stop = 0; stop < MOST_STOPS; stop++) {
    const status = await scheduler.get(job.id);
    if (dues.every((due) => isSettled(due, records, status?.waiting ?? 0))) break;
    const next = Math.min(schedule.next(clock.now())?.getTime() ?? clock.now() + 1000 * takes, crash);
    await clock.advance((status?.running.length ? Math.min(next, clock.now() + takes) : next) - clock.now());
    records = [...earlier, ...(await scheduler.runs({ limit: 100_000 })).reverse()];
    if (!outage || clock.now() < crash) continue;
    // A crash is a process whose clock never moves again.
    earlier = records.filter(({ outcome }) => outcome !== "running");
    [[scheduler, clock], crash] = [await boot(outage.end), Number.POSITIVE_INFINITY];
  }
  return { records, end: clock.now() };
}

function isSettled(due: number, records: RunRecord[], waiting: number): boolean {
  const { outcome } = records.findLast(({ time, last }) => +time <= due && due <= +(last ?? time)) ?? {};
  const mayRetry = waiting > 0 && (outcome === "failed" || outcome === "timeout");
  return outcome !== undefined && outcome !== "running" && outcome !== "interrupted" && !mayRetry;
}

const MOST_TICKS = 5;
const TICKS: [unit: string, amounts: number[]][] = [
  ["ms", [1, 2, 5, 10, 20, 50, 100, 200, 500]],
  ["s", [1, 2, 5, 10, 15, 30]],
  ["m", [1, 2, 5, 10, 15, 30]],
  ["hours", [1, 2, 3, 6, 12]],
  ["days", [1, 2, 4, 7, 14]],
  ["months", [1, 2, 3, 6]],
  ["years", [1, 2, 5, 10, 20, 50, 100, 1000]],
];

/** Round times on the zone's own clock. */
function ticksBetween(from: number, to: number, timezone: string): Date[] {
  for (const [unit, amounts] of TICKS) {
    for (const amount of amounts) {
      const marks = new Schedule(unit === "hours" ? `0 */${amount} * * *` : { every: `${amount} ${unit}` }, {
        timezone,
      });
      if (marks.count(from, to) <= MOST_TICKS) return marks.between(from, to);
    }
  }
  return [];
}
