import type { Engine as Native } from "#glue";
import { refuseUnknown, toOptions, toText, toTime, wellFormed } from "../arguments.js";
import { Capture } from "../capture.js";
import type { CalendarLike, DurationLike, Limits, TimeLike } from "../documents.js";
import { KalendsError, kindOf, messageOf } from "../error.js";
import { wasm } from "../wasm.js";
import type { EventLike, JobDocument } from "./documents.js";
import { guard } from "./guard.js";
import type { Abort, JobRecord, Notice, Routing, Run, Status } from "./results.js";
import { dateOrNull, toRecords, toRuns, toStatus } from "./results.js";
import { captureData, captureEvent, captureJob } from "./values.js";

export interface EngineOptions {
  /** Calendars that any job's schedule may name. Jobs store only the name, so give them again after a restart. */
  readonly calendars?: Readonly<Record<string, CalendarLike>> | undefined;
  readonly limits?: Limits | undefined;
  /** Start only the jobs whose handler is named here or added later, and keep `aborts()`. */
  readonly handlers?: Iterable<string> | undefined;
  /** Refuse at once a job that could not be stored, because it uses a code calendar with no name. */
  readonly durable?: boolean | undefined;
}

/** A run, or just what names one attempt at it. */
export type Attempt = Pick<Run, "id" | "attempt">;

/** The snapshot that the constructor about to run should start from. */
let restoring: string | undefined;

/**
 * A deterministic state machine over jobs. Tell it the time, commit its `changes()`, start the runs that `tick`
 * gave, and `finish` each. An omitted `now` is the host's clock. A call that throws changes nothing.
 */
export class Engine {
  readonly #native: Native;
  readonly #limits: Limits | undefined;

  constructor(options?: EngineOptions) {
    const snapshot = restoring;
    restoring = undefined;
    const { calendars, limits, handlers, durable, ...unknown } = toOptions(options, "{ calendars }");
    refuseUnknown(unknown, "calendars, limits, handlers and durable");
    const capture = new Capture(limits);
    const named = capture.of(toOptions(calendars, "{ calendars: { holidays } }"));
    const names = toNames(handlers);
    this.#native = guard(() => new (wasm().Engine)(named, capture.limits, names, Boolean(durable), snapshot));
    this.#limits = limits && { ...limits };
  }

  /** The inverse of `snapshot()`. Call `recover` next if the process that took the snapshot is gone. */
  static restore(text: string, options?: EngineOptions): Engine {
    restoring = toText(text, "a snapshot");
    return new Engine(options);
  }

  /** Adds a job, or changes the one with its id from `now` on. An equal definition changes nothing. */
  add(job: JobDocument, now: TimeLike = Date.now()): Status {
    return toStatus(this.#native.add(captureJob(job, this.#limits), toTime(now)));
  }

  /** Drops what the job has waiting and lets its runs in progress end. False if there was no such job. */
  remove(id: string, now: TimeLike = Date.now()): boolean {
    return this.#native.remove(toId(id), toTime(now));
  }

  get(id: string): Status | null {
    const status = this.#native.get(toId(id));
    return status ? toStatus(status) : null;
  }

  /** Every job's status, by id. */
  jobs(): Status[] {
    return this.#native.jobs().map(toStatus);
  }

  /** The runs to start now, ordered by time, then job. Those past `limit` stay owed. */
  tick(now: TimeLike = Date.now(), limit?: number | null): Run[] {
    limit ??= Number.POSITIVE_INFINITY;
    if (typeof limit !== "number" || !(limit >= 0)) {
      throw new KalendsError(
        "invalid",
        `the limit must be a number that is 0 or more, not ${messageOf(limit)}`,
      );
    }
    return toRuns(this.#native.tick(toTime(now), limit));
  }

  /** Ends an attempt: as a failure, unless `error` is null or undefined. False if the attempt is stale. */
  finish(run: Attempt, now: TimeLike = Date.now(), error?: unknown): boolean {
    const failure = error === undefined || error === null ? undefined : messageOf(error);
    return this.#native.finish(...toAttempt(run), toTime(now), failure);
  }

  /** Gives an attempt back unfinished. It is delivered again, and counts as neither a failure nor a crash. */
  release(run: Attempt, now: TimeLike = Date.now()): boolean {
    return this.#native.release(...toAttempt(run), toTime(now));
  }

  /** Takes a CloudEvent, or its JSON. Returns the ids of the runs that it queued for the next tick. */
  emit(event: EventLike, now: TimeLike = Date.now()): string[] {
    return this.#native.emit(captureEvent(event, this.#limits), toTime(now));
  }

  /** Queues one run, and returns its id. */
  trigger(id: string, now: TimeLike = Date.now()): string {
    return this.#native.trigger(toId(id), toTime(now));
  }

  /** Queues a run for each past occurrence from `start` up to, not including, `end`, and returns their ids. */
  backfill(id: string, start: TimeLike, end: TimeLike, now: TimeLike = Date.now()): string[] {
    return this.#native.backfill(toId(id), toTime(start), toTime(end), toTime(now));
  }

  /** Starts none of the job's runs until `resume`. What it owed stays owed. */
  pause(id: string, now: TimeLike = Date.now()): Status {
    return toStatus(this.#native.pause(toId(id), toTime(now)));
  }

  /** Ends a pause. Paused time is not caught up. */
  resume(id: string, now: TimeLike = Date.now()): Status {
    return toStatus(this.#native.resume(toId(id), toTime(now)));
  }

  /** Frees the jobs that a wrong clock left in the future, and returns their ids. */
  rebase(now: TimeLike = Date.now()): string[] {
    return this.#native.rebase(toTime(now));
  }

  /** Says that the process which held the unfinished runs (of these jobs) is gone, so they are delivered again. */
  recover(now: TimeLike = Date.now(), jobs?: Iterable<string>): void {
    this.#native.recover(toTime(now), toNames(jobs));
  }

  /** When to tick next: at or before now if work is waiting, and null if there is nothing to wait for. */
  nextWake(): Date | null {
    return dateOrNull(this.#native.nextWake());
  }

  /** When a host with no free slot should tick next: `nextWake()` without the runs that only need starting. */
  nextDeadline(): Date | null {
    return dateOrNull(this.#native.nextDeadline());
  }

  /** Announces each run up to `now + lookahead` (default: five minutes) once. Only `tick` starts them. */
  materialize(now: TimeLike = Date.now(), lookahead?: DurationLike): Run[] {
    return toRuns(this.#native.materialize(toTime(now), captureData(lookahead, this.#limits)));
  }

  /** Drains the reports of everything dropped or ended. */
  notices(): Notice[] {
    return this.#native.notices();
  }

  /** Drains the attempts that timed out or were replaced. They are kept only with the `handlers` option. */
  aborts(): Abort[] {
    return this.#native.aborts();
  }

  /** Lets the jobs with this handler start. */
  addHandler(name: string): void {
    this.#native.addHandler(toText(name, "a handler's name"));
  }

  /** Makes the jobs with this handler wait. */
  removeHandler(name: string): void {
    this.#native.removeHandler(toText(name, "a handler's name"));
  }

  /** The whole state, as versioned JSON text. */
  snapshot(): string {
    return this.#native.snapshot();
  }

  /** The records changed since the last call. Commit them together. */
  changes(): JobRecord[] {
    return toRecords(this.#native.changes());
  }

  /** Replaces the state of the jobs named. Give all of a job's records, or the changes since the ones it has. */
  load(records: Iterable<Omit<JobRecord, "wake">>): void {
    this.#native.load(toRecordFields(records));
  }

  /** Forgets these jobs (default: all) and their uncommitted changes, with no record and no notice. */
  unload(jobs?: Iterable<string>): void {
    this.#native.unload(toNames(jobs));
  }

  /** What a shared store indexes a job by. It also answers for a removed job whose record is kept. */
  routing(id: string): Routing | null {
    return this.#native.routing(toId(id));
  }
}

export interface LoadJobsOptions {
  /** The id for a document that has no name of its own. */
  readonly id?: string | undefined;
  readonly limits?: Limits | undefined;
}

/** Reads Serverless Workflow, scheduled-trigger, Ordinaut and Kalends documents: JSON or YAML text, or parsed. */
export function loadJobs(source: string | object, options?: LoadJobsOptions): JobDocument[] {
  const { id, limits, ...unknown } = toOptions(options, '{ id: "nightly" }');
  refuseUnknown(unknown, "id and limits");
  const capture = new Capture(limits, "job");
  return guard(wasm).loadJobs(capture.of(source), id === undefined ? id : toId(id), capture.limits);
}

function toId(id: unknown): string {
  return toText(id, "a job's id");
}

/** Each record's job, key and value in turn. @internal */
export function toRecordFields(records: Iterable<Omit<JobRecord, "wake">>): (string | null)[] {
  return toList(records, "records").flatMap((record) => [
    toText(record?.job, "a record's job"),
    toText(record.key, "a record's key"),
    record.value === null ? null : toText(record.value, "a record's value"),
  ]);
}

function toList<Item>(items: Iterable<Item>, what: string): Item[] {
  if (typeof items === "object" && items !== null && Symbol.iterator in items) return [...items];
  throw new KalendsError("invalid", `expected a list of ${what}, not ${kindOf(items)}`);
}

function toNames(names: Iterable<string> | null | undefined): string[] | undefined {
  if (names === undefined || names === null) return undefined;
  return toList(names, "names").map((name) => toText(name, "a name"));
}

function toAttempt(run: Attempt): [id: string, attempt: number] {
  if (typeof run?.id === "string" && Number.isInteger(run.attempt)) return [wellFormed(run.id), run.attempt];
  throw new KalendsError("invalid", `expected a run, with its id and attempt, not ${kindOf(run)}`, {
    hint: "pass the run that tick gave",
  });
}
