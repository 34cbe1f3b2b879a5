import { refuseUnknown, toOptions, toText, toTime } from "../arguments.js";
import type { DurationLike, TimeLike } from "../documents.js";
import type { EventLike, JobDocument, Run, Status } from "../engine/index.js";
import { KalendsError } from "../error.js";
import type { Optional } from "../shapes.js";
import type { Backend } from "./backend.js";
import { type Clock, systemClock } from "./clock.js";
import type { RunFilter, RunRecord } from "./history.js";
import { Loop } from "./loop.js";
import { OBSERVE, type Observation, type Observer } from "./observer.js";
import {
  type BackfillOptions,
  Operations,
  type Synced,
  type SyncOptions,
  type TriggerOptions,
} from "./operations.js";
import { type Handler, type HandlerContext, type HostOptions, refuseOthers } from "./options.js";
import { isPostgresUrl, PostgresStore } from "./postgres.js";
import { isPool } from "./postgres-clients.js";
import { isPath, type Path, SqliteStore } from "./sqlite.js";
import { customBackend, type Store } from "./store.js";
import { toHandler, toMilliseconds, withMethods } from "./values.js";

export interface SchedulerOptions extends HostOptions<HandlerContext> {
  /** A store, the path of a SQLite file, or a `postgresql://` URL. Default: jobs are kept in memory. */
  readonly store?: Store | PostgresStore | Path | undefined;
  readonly clock?: Clock | undefined;
}

/** Numbers are milliseconds. */
export type StopOptions = Optional<{
  /** How long handlers may go on before their signals abort. Default: 0. */
  grace: DurationLike | number;
  /** How long to wait for them after that. Default: 30 seconds. */
  timeout: DurationLike | number;
}>;

/**
 * Runs jobs: an `Engine` joined to a clock, a store and handlers. Jobs can be changed whether or not it is
 * started, and each method resolves once its change is in the store.
 */
export class Scheduler {
  readonly #clock: Clock;
  readonly #loop: Loop<HandlerContext>;
  readonly #operations: Operations<HandlerContext>;
  #isStarted = false;

  constructor(options?: SchedulerOptions) {
    const given = toOptions(options, '{ store: "jobs.db" }');
    const { store, clock } = given;
    refuseOthers(given, "store", "clock");
    this.#clock = withMethods(clock ?? systemClock(), "clock", "now", "setTimer");
    this.#loop = new Loop({ backend: toBackend(store), clock: this.#clock, context: {} }, given);
    this.#operations = new Operations(this.#loop);
  }

  /** Adds a job, or changes the one with its id. An equal one changes nothing, so add yours at every start. */
  add(job: JobDocument, handler?: Handler): Promise<Status> {
    return this.#operations.add(job, handler);
  }

  /** Sets the handler with this name. Jobs that were waiting for it go ahead. */
  handle(name: string, handler: Handler): void {
    toHandler(handler, "a handler");
    this.#loop.tell((driver) => driver.handle(toText(name, "a handler's name")));
    this.#loop.handlers.set(name, handler);
  }

  /** In one transaction, adds or changes these jobs, which join the group, and removes the group's others. */
  sync(jobs: Iterable<JobDocument>, options?: SyncOptions): Promise<Synced> {
    return this.#operations.sync(jobs, options);
  }

  /** Drops what the job has waiting and lets its runs in progress end. False if there was no such job. */
  remove(id: string): Promise<boolean> {
    return this.#operations.remove(id);
  }

  get(id: string): Promise<Status | null> {
    return this.#operations.get(id);
  }

  /** The status of every job, or of those whose ids start with `prefix`, by id. */
  async jobs(filter?: Optional<{ prefix: string }>): Promise<Status[]> {
    const { prefix, ...unknown } = toOptions(filter, '{ prefix: "user-" }');
    refuseUnknown(unknown, "prefix");
    return this.#operations.jobs(prefix);
  }

  /** Takes a CloudEvent, or its JSON, and gives the ids of the runs that it queued. */
  emit(event: EventLike): Promise<string[]> {
    return this.#operations.emit(event);
  }

  /** Starts none of the job's runs until `resume`. */
  pause(id: string): Promise<Status> {
    return this.#operations.pause(id);
  }

  /** Ends a pause. Paused time is not caught up. */
  resume(id: string): Promise<Status> {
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
  runs(filter?: RunFilter): Promise<RunRecord[]> {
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

  /** After a `clock` notice, frees the jobs that a wrong clock left in the future, and gives their ids. */
  rebase(): Promise<string[]> {
    return this.#operations.rebase();
  }

  /** Opens the store, and runs jobs as they fall due until `stop`. */
  async start(): Promise<void> {
    this.#isStarted = true;
    const started = this.#loop.ask((driver) => driver.start());
    started.catch(() => (this.#isStarted = false));
    await this.#unlessInHandler(started);
  }

  /**
   * For a host that is woken from outside, in place of `start`: runs everything that is due, waits for the
   * handlers, and gives the runs. If `now` is given, the scheduler's time stands still at it meanwhile.
   */
  async runDue(now?: TimeLike): Promise<Run[]> {
    if (this.#loop.isCalledByHandler) {
      throw new KalendsError("invalid", "runDue cannot be used in a handler, which it would wait for");
    }
    const runs: Run[] = [];
    await this.#loop.ask((driver) => driver.runDue(now === undefined ? now : toTime(now)), runs);
    return runs;
  }

  /**
   * Starts nothing more, aborts the handlers' signals, waits for them, and closes the store. A run that throws
   * after its signal aborts, or outlasts the wait, is delivered again after the next start. Called from a
   * handler, it only begins the stop.
   */
  async stop(options?: StopOptions): Promise<void> {
    const { grace, timeout, ...unknown } = toOptions(options, '{ timeout: "10s" }');
    refuseUnknown(unknown, "grace and timeout");
    const now = this.#clock.now();
    const waits = [toMilliseconds(grace ?? 0, now), toMilliseconds(timeout ?? 30_000, now)] as const;
    this.#isStarted = false;
    await this.#unlessInHandler(this.#loop.ask((driver) => driver.stop(...waits)));
  }

  /** @internal */
  [OBSERVE](observer: Observer): Observation {
    return this.#loop.observe(observer, () => this.#isStarted);
  }

  /** A handler must not wait for what waits for it. A store that fails meanwhile has its notice. */
  #unlessInHandler(work: Promise<unknown>): unknown {
    return this.#loop.isCalledByHandler ? void work.catch(() => {}) : work;
  }
}

function toBackend(store: SchedulerOptions["store"]): Backend {
  if (store === undefined || store === null) return { kind: "memory" };
  if (isPostgresUrl(store)) return new PostgresStore(store).backend();
  if (store instanceof PostgresStore) return store.backend();
  if (isPool(store)) throw new KalendsError("invalid", "a pool is no store: give new PostgresStore(pool)");
  if (isPath(store)) return new SqliteStore(store).backend();
  // A subclass has a `load` or `commit` of its own, which must be called.
  if (store instanceof SqliteStore && store.constructor === SqliteStore) return store.backend();
  return customBackend(withMethods(store, "store", "load", "commit"));
}
