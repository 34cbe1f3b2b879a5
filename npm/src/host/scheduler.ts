import { refuseUnknown, toOptions } from "../arguments.js";
import type { DurationLike, TimeLike } from "../documents.js";
import type { CloudEvent, EngineOptions, JobDocument, Run, Status } from "../engine/index.js";
import { Engine } from "../engine/index.js";
import { KalendsError } from "../error.js";
import type { Optional } from "../shapes.js";
import { type Clock, systemClock } from "./clock.js";
import { Dispatcher } from "./dispatcher.js";
import type { NoticeListener } from "./notices.js";
import { isPath, type Path, SqliteStore } from "./sqlite.js";
import type { Store } from "./store.js";
import { toConcurrency, toEpoch, toHandler, toHandlers, toMilliseconds, withMethods } from "./values.js";

declare global {
  /** So that these types also check in a project that has neither the DOM's nor Node's. */
  interface AbortSignal {}
}

export interface HandlerContext {
  /** Aborts with a `KalendsError` whose code is `timeout`, `replaced` or `stopped`. */
  readonly signal: AbortSignal;
}

/** Does a job's work. It has succeeded if it returns or resolves, and failed if it throws or rejects. */
// biome-ignore lint/suspicious/noExplicitAny: each handler declares the payload that it expects
export type Handler<Context = HandlerContext> = (run: Run<any>, context: Context) => unknown;

/** The options that every host takes. */
export interface HostOptions<Context> extends Pick<EngineOptions, "calendars" | "limits"> {
  /** By the name in a job's `handler`, which defaults to its `id`. */
  readonly handlers?: Readonly<Record<string, Handler<Context>>> | undefined;
  /** The most handlers in progress at once. Default: 10. */
  readonly concurrency?: number | undefined;
  /** Is told of everything that was dropped or went wrong. Default: faults go to `console.error`. */
  readonly onNotice?: NoticeListener | undefined;
}

export interface SchedulerOptions extends HostOptions<HandlerContext> {
  /** A store, or the path of a SQLite file. Default: jobs are kept in memory. */
  readonly store?: Store | Path | undefined;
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
  readonly #engine: Engine;
  readonly #dispatcher: Dispatcher;
  readonly #handlers: Map<string, Handler>;
  /** The `runDue` or `stop` in progress, which the next `start` or `runDue` waits for. It never rejects. */
  #busy: Promise<unknown> | undefined;
  #stopping: Promise<void> | undefined;
  /** A `start` that is still waiting gives way to a later `stop`. */
  #stops = 0;

  constructor(options?: SchedulerOptions) {
    const given = toOptions(options, '{ store: "jobs.db" }');
    const { store, clock, handlers, concurrency, onNotice, calendars, limits, ...unknown } = given;
    refuseUnknown(unknown, "store, clock, handlers, concurrency, onNotice, calendars and limits");
    this.#handlers = toHandlers(handlers);
    this.#engine = new Engine({
      calendars,
      limits,
      handlers: this.#handlers.keys(),
      durable: Boolean(store),
    });
    this.#dispatcher = new Dispatcher({
      engine: this.#engine,
      clock: withMethods(clock ?? systemClock, "clock", "now", "setTimer"),
      store: toStore(store),
      concurrency: toConcurrency(concurrency),
      onNotice,
      call: (run, signal) => this.#handlers.get(run.handler)?.(run, { signal }),
    });
  }

  /** Adds a job, or changes the one with its id. An equal one changes nothing, so add yours at every start. */
  async add(job: JobDocument, handler?: Handler): Promise<Status> {
    if (handler !== undefined) toHandler(handler, "a handler");
    return this.#write((now) => {
      const status = this.#engine.add(job, now);
      if (handler) this.handle(status.handler, handler);
      return status;
    });
  }

  /** Sets the handler with this name. Jobs that were waiting for it go ahead. */
  handle(name: string, handler: Handler): void {
    toHandler(handler, "a handler");
    this.#engine.addHandler(name);
    this.#handlers.set(name, handler);
    this.#dispatcher.wake();
  }

  /** Drops what the job has waiting and lets its runs in progress end. False if there was no such job. */
  remove(id: string): Promise<boolean> {
    return this.#write((now) => this.#engine.remove(id, now));
  }

  get(id: string): Promise<Status | null> {
    return this.#dispatcher.journal.read(() => this.#engine.get(id));
  }

  /** Every job's status, by id. */
  jobs(): Promise<Status[]> {
    return this.#dispatcher.journal.read(() => this.#engine.jobs());
  }

  /** Takes a CloudEvent, or its JSON text, and gives the ids of the runs that it queued. */
  emit(event: CloudEvent | string): Promise<string[]> {
    return this.#write((now) => this.#engine.emit(event, now));
  }

  /** Starts none of the job's runs until `resume`. */
  pause(id: string): Promise<Status> {
    return this.#write((now) => this.#engine.pause(id, now));
  }

  /** Ends a pause. Paused time is not caught up. */
  resume(id: string): Promise<Status> {
    return this.#write((now) => this.#engine.resume(id, now));
  }

  /** Queues one run, and gives its id. */
  trigger(id: string): Promise<string> {
    return this.#write((now) => this.#engine.trigger(id, now));
  }

  /** Queues a run for each past occurrence from `start` up to, not including, `end`, and gives their ids. */
  backfill(id: string, start: TimeLike, end: TimeLike): Promise<string[]> {
    return this.#write((now) => this.#engine.backfill(id, start, end, now));
  }

  /** After a `clock` notice, frees the jobs that a wrong clock left in the future, and gives their ids. */
  rebase(): Promise<string[]> {
    return this.#write((now) => this.#engine.rebase(now));
  }

  /** Opens the store, and runs jobs as they fall due until `stop`. */
  async start(): Promise<void> {
    const stops = this.#stops;
    while (this.#busy) await this.#busy;
    if (this.#stops === stops) await this.#dispatcher.start();
  }

  /**
   * For a host that is woken from outside, in place of `start`: runs everything that is due, waits for the
   * handlers, and gives the runs. If `now` is given, the scheduler's time stands still at it meanwhile.
   */
  async runDue(now?: TimeLike): Promise<Run[]> {
    const time = now === undefined ? now : toEpoch(now);
    if (this.#dispatcher.isCalledByHandler) {
      throw new KalendsError("invalid", "runDue cannot be used in a handler, which it would wait for");
    }
    while (this.#busy) await this.#busy;
    if (this.#dispatcher.started) {
      throw new KalendsError("invalid", "runDue cannot be used while the scheduler is started", {
        hint: "call either start or runDue",
      });
    }
    return this.#occupy(this.#dispatcher.runDue(time));
  }

  /**
   * Starts nothing more, aborts the handlers' signals, waits for them, and closes the store. A run that throws
   * after its signal aborts, or outlasts the wait, is delivered again after the next start. Called from a
   * handler, it only begins the stop.
   */
  async stop(options?: StopOptions): Promise<void> {
    const { grace, timeout, ...unknown } = toOptions(options, '{ timeout: "10s" }');
    refuseUnknown(unknown, "grace and timeout");
    const now = this.#dispatcher.now();
    const waits = [toMilliseconds(grace ?? 0, now), toMilliseconds(timeout ?? 30_000, now)] as const;
    this.#stops++;
    this.#stopping ??= this.#occupy(
      this.#dispatcher.stop(...waits).finally(() => {
        this.#stopping = undefined;
      }),
    );
    // A store that fails has its notice.
    if (this.#dispatcher.isCalledByHandler) this.#stopping.catch(() => {});
    else await this.#stopping;
  }

  #occupy<Result>(work: Promise<Result>): Promise<Result> {
    const busy = Promise.allSettled([this.#busy, work]).then(() => {
      if (this.#busy === busy) this.#busy = undefined;
    });
    this.#busy = busy;
    return work;
  }

  #write<Result>(change: (now: number) => Result): Promise<Result> {
    return this.#dispatcher.journal.write(() => {
      const result = change(this.#dispatcher.now());
      this.#dispatcher.wake();
      return result;
    });
  }
}

function toStore(store: Store | Path | undefined): Store | undefined {
  if (store === undefined || store === null) return undefined;
  return isPath(store) ? new SqliteStore(store) : withMethods(store, "store", "load", "commit");
}
