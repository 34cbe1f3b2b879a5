/** What the engine returns, and how it is made from the rows of `bindings-wasm/src/engine/results.rs`. */

import type { CloudEvent, JobDocument } from "./documents.js";
import type { Cause, NoticeKind, Outcome } from "./names.js";
import { parseJson } from "./values.js";

/** One attempt to start. A retry or redelivery has the same `id` and a higher `attempt`. */
export interface Run<Payload = unknown> {
  readonly id: string;
  /** The idempotency key: the same for every attempt of this run, and unlike that of any other. */
  readonly key: string;
  readonly job: string;
  readonly handler: string;
  /** The nominal time. */
  readonly time: Date;
  /** The nominal time as ISO text in the job's zone. */
  readonly local: string;
  /** The job's occurrence before it: the start of its data interval. */
  readonly previous: Date | null;
  /** The date that a rescheduled occurrence came from. */
  readonly origin: string | null;
  readonly cause: Cause;
  readonly attempt: number;
  /** The events that started it. */
  readonly input: CloudEvent[];
  /** The job's payload, or null. */
  readonly payload: Payload;
  /** When it was handed out; for an announced run, when it will be. */
  readonly start: Date;
  readonly deadline: Date | null;
}

/** The attempt of a job that ended last. */
export interface LastRun {
  readonly id: string;
  readonly time: Date;
  readonly attempt: number;
  readonly outcome: Outcome;
  readonly end: Date;
  readonly error: string | null;
}

export interface Status {
  readonly id: string;
  readonly handler: string;
  /** The canonical document. Adding it changes nothing. */
  readonly document: JobDocument;
  /** The oldest owed or next coming scheduled run; null if there is none, and while the job is paused. */
  readonly next: Date | null;
  readonly paused: boolean;
  readonly running: Run[];
  /** How many requests, retries and redeliveries wait. */
  readonly waiting: number;
  readonly last: LastRun | null;
  /** Why the job, or its schedule, cannot be read at present. */
  readonly error: string | null;
}

/** Something that was dropped or ended. */
export interface Notice {
  readonly kind: NoticeKind;
  /** Null once the notices of several jobs have been merged. */
  readonly job: string | null;
  /** One line for a log. */
  readonly message: string;
  /** When it was found. */
  readonly time: Date;
  /** How many occurrences, runs or events it covers; null if counting them passed the search limit. */
  readonly count: number | null;
  /** The earliest nominal time that it covers. */
  readonly first: Date | null;
  readonly last: Date | null;
  /** The run's id, if it is about exactly one attempt. */
  readonly run: string | null;
  readonly attempt: number | null;
  readonly error: string | null;
}

/** An attempt that the engine ended while the host may still be running it. */
export interface Abort {
  readonly id: string;
  readonly job: string;
  readonly attempt: number;
  readonly reason: "timeout" | "replaced";
}

/** One piece of one job's state. A store keeps the last value for each `job` and `key`. */
export interface JobRecord {
  readonly job: string;
  /** `"job"` for the record that every job has, and that changes whenever any of the others does. */
  readonly key: string;
  /** Versioned JSON text; null deletes the record. */
  readonly value: string | null;
  /** On the `"job"` record, when the job next needs a tick. */
  readonly wake: Date | null;
}

/** What a store that several workers share indexes a job by. */
export interface Routing {
  /** Null once the job is removed. */
  readonly handler: string | null;
  readonly running: boolean;
  /** The event types that can matter to the job; null if any type can. */
  readonly types: string[] | null;
  /** When the records of a removed or exhausted job may be deleted. */
  readonly expires: Date | null;
}

type RunRow = [
  names: [id: string, key: string, job: string, handler: string, cause: Cause, attempt: number],
  times: [time: number, local: string, previous: number | null, origin: string | null],
  start: number,
  deadline: number | null,
  input: CloudEvent[],
  payload: string | null,
];

type StatusRow = [
  id: string,
  handler: string,
  next: number | null,
  paused: boolean,
  running: RunRow[],
  waiting: number,
  last:
    | [id: string, time: number, attempt: number, outcome: Outcome, end: number, error: string | null]
    | null,
  error: string | null,
];

/** @internal */
export function dateOrNull(epoch: number | null | undefined): Date | null {
  return typeof epoch === "number" ? new Date(epoch) : null;
}

function toRun([names, times, start, deadline, input, payload]: RunRow): Run {
  const [id, key, job, handler, cause, attempt] = names;
  const [time, local, previous, origin] = times;
  return {
    id,
    key,
    job,
    handler,
    time: new Date(time),
    local,
    previous: dateOrNull(previous),
    origin,
    cause,
    attempt,
    input,
    payload: payload === null ? null : parseJson(payload),
    start: new Date(start),
    deadline: dateOrNull(deadline),
  };
}

/** @internal */
export function parseRun(json: string): Run {
  return toRun(parseJson(json) as RunRow);
}

/** @internal */
export function toRuns(json: string): Run[] {
  return (parseJson(json) as RunRow[]).map(toRun);
}

function toLastRun([id, time, attempt, outcome, end, error]: NonNullable<StatusRow[6]>): LastRun {
  return { id, time: new Date(time), attempt, outcome, end: new Date(end), error };
}

/** @internal */
export function toStatus([json, document]: unknown[]): Status {
  const [id, handler, next, paused, running, waiting, last, error] = parseJson(json as string) as StatusRow;
  return {
    id,
    handler,
    document: document as JobDocument,
    next: dateOrNull(next),
    paused,
    running: running.map(toRun),
    waiting,
    last: last && toLastRun(last),
    error,
  };
}

/** @internal */
export function toRecords(fields: unknown[]): JobRecord[] {
  return Array.from({ length: fields.length / 4 }, (_, index) => {
    const [job, key, value, wake] = fields.slice(index * 4, index * 4 + 4);
    return { job, key, value, wake: dateOrNull(wake as number | null) } as JobRecord;
  });
}
