import { refuseUnknown, toOptions, toText, toTime } from "../arguments.js";
import type { DurationLike, TimeLike } from "../documents.js";
import type { Run } from "../engine/index.js";
import { KalendsError } from "../error.js";
import type { Optional } from "../shapes.js";
import type { Backend } from "./backend.js";
import { type Clock, systemClock } from "./clock.js";
import { Loop } from "./loop.js";
import { OBSERVE, type Observation, type Observer } from "./observer.js";
import { Operations } from "./operations.js";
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
export class Scheduler extends Operations<HandlerContext> {
  readonly #clock: Clock;
  readonly #loop: Loop<HandlerContext>;
  #isStarted = false;

  constructor(options?: SchedulerOptions) {
    const given = toOptions(options, '{ store: "jobs.db" }');
    refuseOthers(given, "store", "clock");
    const clock = withMethods(given.clock ?? systemClock(), "clock", "now", "setTimer");
    const loop = new Loop<HandlerContext>({ backend: toBackend(given.store), clock, context: {} }, given);
    super(loop);
    this.#clock = clock;
    this.#loop = loop;
  }

  /** Sets the handler with this name. Jobs that were waiting for it go ahead. */
  handle(name: string, handler: Handler): void {
    toHandler(handler, "a handler");
    this.#loop.tell((driver) => driver.handle(toText(name, "a handler's name")));
    this.#loop.handlers.set(name, handler);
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
