import { DurableObject } from "cloudflare:workers";
import { refuseUnknown, toCount, toOptions } from "../arguments.js";
import type { TimeLike } from "../documents.js";
import type { EventLike, JobDocument, Run, Status } from "../engine/index.js";
import { type Step, toResponse, toStatements } from "../host/backend.js";
import type { RunFilter, RunRecord } from "../host/history.js";
import { Loop } from "../host/loop.js";
import { OBSERVE, type Observation, type Observer } from "../host/observer.js";
import {
  type BackfillOptions,
  listJobs,
  Operations,
  type Synced,
  type SyncOptions,
  type TriggerOptions,
} from "../host/operations.js";
import { type HandlerContext, type HostOptions, refuseOthers } from "../host/options.js";
import type { Optional } from "../shapes.js";
import { WORKER_LIMITS } from "./limits.js";

export interface DurableContext<Env> extends HandlerContext {
  readonly env: Env;
}

export type DurableSchedulerOptions<Env> = HostOptions<DurableContext<Env>>;

// biome-ignore lint/suspicious/noExplicitAny: Cloudflare types an RPC result that holds `unknown` as `never`
type Json = any;

/** A `Status`, typed so that it can cross RPC. */
export interface DurableStatus extends Omit<Status, "document" | "running"> {
  readonly document: { readonly [Key in keyof JobDocument]: Json };
  readonly running: (Omit<Run<Json>, "input"> & { readonly input: Json[] })[];
}

/** A `RunRecord`, typed so that it can cross RPC. */
export interface DurableRunRecord extends Omit<RunRecord, "input"> {
  readonly input: Json[];
}

/** The parts of a `DurableObjectState` that the scheduler uses. */
interface DurableState {
  readonly storage: {
    readonly sql: { exec(sql: string, ...values: unknown[]): { toArray(): object[] } };
    transactionSync<Result>(action: () => Result): Result;
    setAlarm(time: number): Promise<void>;
    deleteAlarm(): Promise<void>;
    sync(): Promise<void>;
  };
  waitUntil(promise: Promise<unknown>): void;
}

/** If a pass is killed, for its CPU time say, an alarm this far ahead outlives it. */
const GUARD = 30_000;
/** An object has one alarm in progress at a time, so a slow handler must not hold that one up for long. */
const ALARM_WAIT = 1000;
/** Each setting of the alarm is billed, so one that is this little early is left as it is. */
const SLACK = 1000;

/**
 * A scheduler in a Durable Object with SQLite storage. Extend it, give `super` your handlers, and call its
 * methods over RPC. It owns the object's alarm.
 */
export class DurableScheduler<Env = unknown> extends DurableObject<Env> {
  readonly #state: DurableState;
  readonly #loop: Loop<DurableContext<Env>>;
  readonly #operations: Operations<DurableContext<Env>>;
  /** The handlers that the alarm in progress has started. */
  #started: Promise<unknown>[] = [];
  /** The alarm as it was last set, and how often the tables had been made by then. */
  #alarm: { time: number; migrations: number } | undefined;

  constructor(ctx: DurableState, env: Env, options?: DurableSchedulerOptions<Env>) {
    super(ctx, env);
    const given = toOptions(options, "{ handlers }");
    refuseOthers(given);
    this.#state = ctx;
    const watch = (work: Promise<unknown>, kind: string) => kind === "handler" && this.#started.push(work);
    this.#loop = new Loop<DurableContext<Env>>(
      {
        backend: { kind: "durable", transact: (step) => this.#transact(step) },
        clock: { now: () => Date.now(), setTimer: () => () => {}, watch },
        context: { env },
        sleep: (delay) => {
          this.#setAlarm(Date.now() + delay).catch((error) =>
            console.error("kalends: cannot set the alarm", error),
          );
        },
      },
      { ...given, limits: { ...WORKER_LIMITS, ...given.limits } },
    );
    this.#operations = new Operations(this.#loop);
  }

  /** Adds a job, or changes the one with its id. An equal one changes nothing. */
  add(job: JobDocument): Promise<DurableStatus> {
    return this.#operations.add(job);
  }

  /** In one transaction, adds or changes these jobs, which join the group, and removes the group's others. */
  sync(jobs: Iterable<JobDocument>, options?: SyncOptions): Promise<Synced> {
    return this.#operations.sync(jobs, options);
  }

  /** Drops what the job has waiting and lets its runs in progress end. False if there was no such job. */
  remove(id: string): Promise<boolean> {
    return this.#operations.remove(id);
  }

  get(id: string): Promise<DurableStatus | null> {
    return this.#operations.get(id);
  }

  /** The statuses of up to `limit` jobs (default: 100) whose ids start with `prefix` and come after `after`, by id. */
  async jobs(page?: Optional<{ prefix: string; after: string; limit: number }>): Promise<DurableStatus[]> {
    const { prefix, after, limit, ...unknown } = toOptions(page, "{ limit: 20 }");
    refuseUnknown(unknown, "prefix, after and limit");
    return listJobs(this.#loop, prefix, String(after ?? ""), toCount(limit ?? 100));
  }

  /** Takes a CloudEvent, or its JSON, and gives the ids of the runs that it queued. */
  emit(event: EventLike): Promise<string[]> {
    return this.#operations.emit(event);
  }

  /** Starts none of the job's runs until `resume`. */
  pause(id: string): Promise<DurableStatus> {
    return this.#operations.pause(id);
  }

  /** Ends a pause. Paused time is not caught up. */
  resume(id: string): Promise<DurableStatus> {
    return this.#operations.resume(id);
  }

  /** Queues one run, and gives its id. */
  trigger(id: string, options?: TriggerOptions): Promise<string> {
    return this.#operations.trigger(id, options);
  }

  /** Queues a run for each past occurrence from `start` up to, not including, `end`, and gives their ids. */
  backfill(id: string, start: TimeLike, end: TimeLike, options?: BackfillOptions): Promise<string[]> {
    return this.#operations.backfill(id, start, end, options);
  }

  /** The history, newest first. */
  runs(filter?: RunFilter): Promise<DurableRunRecord[]> {
    return this.#operations.runs(filter);
  }

  /** Queues a run with the times and input of one in the history, and gives the new run's id. */
  rerun(runId: string): Promise<string> {
    return this.#operations.rerun(runId);
  }

  /** Ends a run that is in progress or waiting, with no retry. False if there was none. */
  cancel(runId: string): Promise<boolean> {
    return this.#operations.cancel(runId);
  }

  /** Frees the jobs that a wrong clock left in the future, and gives their ids. */
  rebase(): Promise<string[]> {
    return this.#operations.rebase();
  }

  /** One pass. The platform gives up on an alarm after six retries, so it throws only if it cannot set the next. */
  async alarm(): Promise<void> {
    this.#alarm = undefined;
    await this.#setAlarm(Date.now() + GUARD);
    await this.#state.storage.sync();
    await this.#loop.ring();
    const ended = Promise.all(this.#started.splice(0));
    this.#state.waitUntil(ended);
    let timer: ReturnType<typeof setTimeout> | undefined;
    await Promise.race([ended, new Promise((resolve) => (timer = setTimeout(resolve, ALARM_WAIT)))]);
    clearTimeout(timer);
  }

  /** @internal */
  [OBSERVE](observer: Observer): Observation {
    return this.#loop.observe(observer, () => this.#isCurrent());
  }

  /** Objects share their isolate's meters, and only the one that collects them may use its storage. */
  #isCurrent(): boolean {
    try {
      this.#state.storage.sql.exec("SELECT 1").toArray();
      return true;
    } catch {
      return false;
    }
  }

  #transact(step: Step): void {
    const { storage } = this.#state;
    storage.transactionSync(() => {
      for (let command = step(); command; ) {
        const statements = toStatements(command[1] as string);
        const rows = statements.flatMap(([sql, parameters]) =>
          storage.sql.exec(sql, ...parameters).toArray(),
        );
        command = step(toResponse(rows));
      }
    });
  }

  /** With no await between them, the platform commits the records and the alarm together. */
  async #setAlarm(time: number): Promise<void> {
    // Tables that had to be made again were wiped, and the alarm may have gone with them.
    const [old, { migrations }, { storage }] = [this.#alarm, this.#loop, this.#state];
    if (old?.migrations === migrations && old.time <= time && old.time >= time - SLACK) return;
    this.#alarm = { time, migrations };
    try {
      // Times before 1970 are refused.
      await (Number.isFinite(time) ? storage.setAlarm(Math.max(time, 1)) : storage.deleteAlarm());
    } catch (error) {
      this.#alarm = undefined;
      throw error;
    }
  }
}
