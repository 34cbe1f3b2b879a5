/** The operations on jobs, which every host that keeps them has. */

import { refuseUnknown, toOptions, toText, toTime } from "../arguments.js";
import type { Captured } from "../capture.js";
import type { TimeLike } from "../documents.js";
import type { EventLike, JobDocument, Status } from "../engine/index.js";
import { toStatus } from "../engine/results.js";
import { captureData, captureEvent, captureJob } from "../engine/values.js";
import { KalendsError, kindOf } from "../error.js";
import type { Optional } from "../shapes.js";
import { parseRunRecords, type RunFilter, type RunRecord } from "./history.js";
import type { Loop } from "./loop.js";
import type { Handler, HandlerContext } from "./options.js";
import { toHandler } from "./values.js";

export type SyncOptions = Optional<{
  /** The set of jobs that the list is to replace. Default: `default`. */
  group: string;
}>;

/** The ids of the jobs that a `sync` did something to, each list in order. */
export interface Synced {
  readonly added: string[];
  readonly changed: string[];
  readonly removed: string[];
}

export type TriggerOptions = Optional<{
  /** The run's nominal time. One with no offset is in the job's zone. Default: now. */
  time: TimeLike;
  /** Any JSON, in place of the job's payload. */
  payload: unknown;
}>;

export type BackfillOptions = Optional<{
  /** Leaves out the occurrences that are waiting, or that the history shows to have succeeded. */
  missing: boolean;
}>;

/** `Scheduler` inherits these. A Durable Object has a base class already, and forwards to them. */
export class Operations<Context extends HandlerContext> {
  readonly #loop: Loop<Context>;

  /** @internal */
  constructor(loop: Loop<Context>) {
    this.#loop = loop;
  }

  /** Adds a job, or changes the one with its id. An equal one changes nothing, so add yours at every start. */
  async add(job: JobDocument, handler?: Handler<Context>): Promise<Status> {
    if (handler !== undefined) toHandler(handler, "a handler");
    const document = captureJob(job, this.#loop.limits);
    const status = await this.#loop.ask<unknown[]>((driver) => {
      const [call, name] = driver.add(document, handler !== undefined) as [number, string];
      if (handler) this.#loop.handlers.set(name, handler);
      return call;
    });
    return toStatus(status);
  }

  /** In one transaction, adds or changes these jobs, which join the group, and removes the group's others. */
  async sync(jobs: Iterable<JobDocument>, options?: SyncOptions): Promise<Synced> {
    const { group, ...unknown } = toOptions(options, '{ group: "reports" }');
    refuseUnknown(unknown, "group");
    // Taken for an empty list, anything else would remove the whole group.
    if (typeof jobs !== "object" || typeof jobs?.[Symbol.iterator] !== "function") {
      throw new KalendsError("invalid", `jobs must be a list of job documents, not ${kindOf(jobs)}`);
    }
    const documents = Array.from(jobs, (job, index) => this.#captureListed(job, index));
    const json = await this.#call<string>("sync", toText(group ?? "default", "a group's name"), documents);
    const [added, changed, removed] = JSON.parse(json) as [string[], string[], string[]];
    return { added, changed, removed };
  }

  /** Drops what the job has waiting and lets its runs in progress end. False if there was no such job. */
  remove(id: string): Promise<boolean> {
    return this.#call("remove", id);
  }

  async get(id: string): Promise<Status | null> {
    const status = await this.#call<unknown[] | null>("get", id);
    return status && toStatus(status);
  }

  /** The status of every job, or of those whose ids start with `prefix`, by id. */
  async jobs(filter?: Optional<{ prefix: string }>): Promise<Status[]> {
    const { prefix, ...unknown } = toOptions(filter, '{ prefix: "user-" }');
    refuseUnknown(unknown, "prefix");
    return listJobs(this.#loop, prefix);
  }

  /** Takes a CloudEvent, or its JSON, and gives the ids of the runs that it queued. */
  async emit(event: EventLike): Promise<string[]> {
    return this.#call("emit", "", captureEvent(event, this.#loop.limits));
  }

  /** Starts none of the job's runs until `resume`. */
  async pause(id: string): Promise<Status> {
    return toStatus(await this.#call("pause", id));
  }

  /** Ends a pause. Paused time is not caught up. */
  async resume(id: string): Promise<Status> {
    return toStatus(await this.#call("resume", id));
  }

  /** Queues one run, and gives its id. */
  async trigger(id: string, options?: TriggerOptions): Promise<string> {
    const { time = null, payload = null, ...unknown } = toOptions(options, "{ time: run.time }");
    refuseUnknown(unknown, "time and payload");
    const data = payload === null ? undefined : captureData(payload, this.#loop.limits);
    return this.#call("trigger", id, time === null ? undefined : toTime(time), data);
  }

  /** Queues a run for each past occurrence from `start` up to, not including, `end`, and gives their ids. */
  async backfill(id: string, start: TimeLike, end: TimeLike, options?: BackfillOptions): Promise<string[]> {
    const { missing = null, ...unknown } = toOptions(options, "{ missing: true }");
    refuseUnknown(unknown, "missing");
    if (missing !== null && typeof missing !== "boolean") {
      throw new KalendsError("invalid", `missing must be true or false, not ${kindOf(missing)}`);
    }
    return this.#call("backfill", id, toTime(start), toTime(end), missing === true);
  }

  /** Queues a run with the times and input of one in the history, and gives the new run's id. */
  async rerun(runId: string): Promise<string> {
    return this.#call("rerun", toText(runId, "a run's id"));
  }

  /** Ends a run that is in progress or waiting, with no retry. False if there was none. */
  async cancel(runId: string): Promise<boolean> {
    return this.#call("cancel", toText(runId, "a run's id"));
  }

  /** The history, newest first. */
  async runs(filter?: RunFilter): Promise<RunRecord[]> {
    const { job, outcome, since, limit, before, ...unknown } = toOptions(filter, '{ job: "report" }');
    refuseUnknown(unknown, "job, outcome, since, limit and before");
    const time = since === undefined || since === null ? undefined : toTime(since);
    const plain = {
      job,
      outcome,
      since: typeof time === "number" ? new Date(time) : time,
      limit,
      before: (typeof before === "object" && before?.number) || before,
    };
    return parseRunRecords(await this.#call("runs", "", captureData(plain, undefined)));
  }

  /** After a `clock` notice, frees the jobs that a wrong clock left in the future, and gives their ids. */
  rebase(): Promise<string[]> {
    return this.#call("rebase", "");
  }

  /** The limits hold for each job, and not for the list. */
  #captureListed(job: JobDocument, index: number): Captured {
    try {
      return captureJob(job, this.#loop.limits);
    } catch (error) {
      if (!(error instanceof KalendsError)) throw error;
      const path = [`[${index}]`, error.path].filter(Boolean).join(".");
      throw new KalendsError(error.code, error.message, { ...error, path });
    }
  }

  #call<Answer>(
    name: string,
    id: string,
    first?: unknown,
    second?: unknown,
    third?: unknown,
  ): Promise<Answer> {
    return this.#loop.ask((driver) => driver.call(name, toText(id, "a job's id"), first, second, third));
  }
}

/** The statuses of up to `limit` jobs whose ids start with `prefix` and come after `after`. @internal */
export async function listJobs(
  loop: Pick<Loop<never>, "ask">,
  prefix: unknown,
  after = "",
  limit?: number,
): Promise<Status[]> {
  const start = toText(prefix ?? "", "a prefix");
  const rows = await loop.ask<unknown[][]>((driver) =>
    driver.call("jobs", toText(after, "a job's id"), limit, start, undefined),
  );
  return rows.map(toStatus);
}
