/** The run history's types, and how they are made from the driver's rows. */

import type { DurationLike, TimeLike } from "../documents.js";
import type { Cause, CloudEvent, RunOutcome, SkipReason } from "../engine/index.js";
import { dateOrNull } from "../engine/results.js";
import { parseJson } from "../engine/values.js";
import type { Optional } from "../shapes.js";

/** One attempt, or occurrences or a request that were dropped without one. */
export interface RunRecord {
  /** Only grows, and orders the history. */
  readonly number: number;
  readonly id: string;
  readonly job: string;
  readonly handler: string;
  /** The nominal time. */
  readonly time: Date;
  readonly previous: Date | null;
  readonly origin: string | null;
  readonly cause: Cause;
  readonly attempt: number;
  readonly input: CloudEvent[];
  /** Null if the record stands for no attempt. */
  readonly start: Date | null;
  /** Null while it is running. */
  readonly end: Date | null;
  readonly worker: string | null;
  /** The message and then the stack, cut short if they are long. */
  readonly error: string | null;
  readonly outcome: RunOutcome;
  /** Why it was skipped. */
  readonly reason: SkipReason | null;
  /** How many skipped occurrences it stands for. */
  readonly count: number | null;
  /** The last skipped occurrence. `id` and `time` are the first one's. */
  readonly last: Date | null;
}

export type RunListener = (record: RunRecord) => unknown;

export type HistoryOptions = Optional<{
  /** How long a record stays. Default: 30 days. */
  keep: DurationLike;
  /** The most records of one job; of all jobs together, where they are kept in memory. Default: 1,000. */
  count: number;
}>;

export type RunFilter = Optional<{
  job: string;
  outcome: RunOutcome;
  /** Leaves out the records that started before this time. */
  since: TimeLike;
  /** Default: 100. */
  limit: number;
  /** The last record of the previous page, or its number. */
  before: Pick<RunRecord, "number"> | number;
}>;

type Epoch = number | null;

type Row = [
  names: [number: number, id: string, job: string, handler: string, cause: Cause, attempt: number],
  times: [time: number, previous: Epoch, origin: string | null, start: Epoch, end: Epoch],
  input: CloudEvent[],
  worker: string | null,
  error: string | null,
  outcome: RunOutcome,
  skipped: [reason: SkipReason | null, count: number | null, last: Epoch],
];

function toRunRecord([names, times, input, worker, error, outcome, [reason, count, last]]: Row): RunRecord {
  const [number, id, job, handler, cause, attempt] = names;
  const [time, previous, origin, start, end] = times;
  return {
    number,
    id,
    job,
    handler,
    time: new Date(time),
    previous: dateOrNull(previous),
    origin,
    cause,
    attempt,
    input,
    start: dateOrNull(start),
    end: dateOrNull(end),
    worker,
    error,
    outcome,
    reason,
    count,
    last: dateOrNull(last),
  };
}

/** @internal */
export function parseRunRecord(json: string): RunRecord {
  return toRunRecord(parseJson(json) as Row);
}

/** @internal */
export function parseRunRecords(json: string): RunRecord[] {
  return (parseJson(json) as Row[]).map(toRunRecord);
}

const MOST_CAUSES = 4;

/** The stack of what was thrown and of its causes, where `fetch`, say, keeps the real reason. @internal */
export function stackOf(thrown: unknown): string | undefined {
  const stacks: string[] = [];
  try {
    for (let error = thrown as Error; typeof error?.stack === "string"; error = error.cause as Error) {
      if (stacks.push(error.stack) > MOST_CAUSES) break;
    }
  } catch {
    // A getter threw.
  }
  return stacks.join("\nCaused by: ") || undefined;
}
