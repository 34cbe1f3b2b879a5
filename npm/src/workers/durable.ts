import { DurableObject } from "cloudflare:workers";
import { refuseUnknown, toCount, toOptions } from "../arguments.js";
import type { TimeLike } from "../documents.js";
import { type CloudEvent, Engine, type JobDocument, type Run, type Status } from "../engine/index.js";
import { KalendsError } from "../error.js";
import { Attempts, type Failure } from "../host/attempts.js";
import { backoff, LONGEST_SLEEP, systemClock, within } from "../host/clock.js";
import { Reporter } from "../host/notices.js";
import type { Handler, HandlerContext, HostOptions } from "../host/scheduler.js";
import { storeError } from "../host/store.js";
import { toConcurrency, toHandlers } from "../host/values.js";
import { messageOf } from "../host.js";
import type { Optional } from "../shapes.js";
import { WORKER_LIMITS } from "./limits.js";
import { type DurableStorage, JobTables } from "./storage.js";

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

interface DurableState {
  readonly storage: DurableStorage;
  waitUntil(promise: Promise<unknown>): void;
}

/** The most jobs that one alarm reads and the most runs that it starts, which bounds its CPU time. */
const PASS = 10;
/** Jobs kept compiled between calls. */
const CACHED = 100;
/** An object has one alarm in progress at a time, so a slow handler must not hold that one up for long. */
const ALARM_WAIT = 1000;
/** A deployment wakes no object, so one that holds a job it cannot run looks again this often. */
const HOLD = 3_600_000;

/**
 * A scheduler in a Durable Object with SQLite storage. Extend it, give `super` your handlers, and call its
 * methods over RPC. It owns the object's alarm.
 */
export class DurableScheduler<Env = unknown> extends DurableObject<Env> {
  readonly #state: DurableState;
  readonly #tables: JobTables;
  readonly #engine: Engine;
  readonly #handlers: Map<string, Handler<DurableContext<Env>>>;
  readonly #concurrency: number;
  readonly #reporter: Reporter;
  readonly #attempts = new Attempts();
  /** The jobs that the engine holds, least recently used first. */
  readonly #loaded = new Set<string>();
  #opened = false;
  #alarmTime: number | undefined;
  #failures = 0;

  constructor(ctx: DurableState, env: Env, options?: DurableSchedulerOptions<Env>) {
    super(ctx, env);
    const { handlers, concurrency, onNotice, calendars, limits, ...unknown } = toOptions(
      options,
      "{ handlers }",
    );
    refuseUnknown(unknown, "handlers, concurrency, onNotice, calendars and limits");
    this.#state = ctx;
    this.#tables = new JobTables(ctx.storage);
    this.#handlers = toHandlers(handlers);
    this.#concurrency = toConcurrency(concurrency);
    this.#reporter = new Reporter(onNotice, systemClock.now);
    this.#engine = new Engine({
      calendars,
      limits: { ...WORKER_LIMITS, ...limits },
      handlers: this.#handlers.keys(),
      durable: true,
    });
  }

  /** Adds a job, or changes the one with its id. An equal one changes nothing. */
  async add(job: JobDocument): Promise<DurableStatus> {
    return this.#transact((now) => {
      this.#load(job?.id);
      const status = this.#engine.add(job, now);
      this.#tables.listen(status.id, this.#engine.routing(status.id)?.types ?? null);
      return status;
    });
  }

  /** Drops what the job has waiting and lets its runs in progress end. False if there was no such job. */
  async remove(id: string): Promise<boolean> {
    return this.#transact((now) => {
      if (!this.#tryLoad(id, now)) {
        this.#tables.erase(id);
        return true;
      }
      const removed = this.#engine.remove(id, now);
      this.#tables.listen(id, []);
      return removed;
    });
  }

  async get(id: string): Promise<DurableStatus | null> {
    return this.#withJob(id, () => this.#engine.get(id));
  }

  /** The statuses of up to `limit` jobs (default: 100) whose ids come after `after`, by id. */
  async jobs(page?: Optional<{ after: string; limit: number }>): Promise<DurableStatus[]> {
    const { after, limit, ...unknown } = toOptions(page, "{ limit: 20 }");
    refuseUnknown(unknown, "after and limit");
    return this.#transact((now) => {
      const ids = this.#tables.page(String(after ?? ""), toCount(limit ?? 100));
      return ids.flatMap((id) => (this.#tryLoad(id, now) && this.#engine.get(id)) || []);
    });
  }

  /** Takes a CloudEvent, or its JSON text, and gives the ids of the runs that it queued. */
  async emit(event: CloudEvent | string): Promise<string[]> {
    return this.#transact((now) => {
      for (const id of this.#tables.listeners(typeOf(event))) this.#tryLoad(id, now);
      return this.#engine.emit(event, now);
    });
  }

  /** Starts none of the job's runs until `resume`. */
  async pause(id: string): Promise<DurableStatus> {
    return this.#withJob(id, (now) => this.#engine.pause(id, now));
  }

  /** Ends a pause. Paused time is not caught up. */
  async resume(id: string): Promise<DurableStatus> {
    return this.#withJob(id, (now) => this.#engine.resume(id, now));
  }

  /** Queues one run, and gives its id. */
  async trigger(id: string): Promise<string> {
    return this.#withJob(id, (now) => this.#engine.trigger(id, now));
  }

  /** Queues a run for each past occurrence from `start` up to, not including, `end`, and gives their ids. */
  async backfill(id: string, start: TimeLike, end: TimeLike): Promise<string[]> {
    return this.#withJob(id, (now) => this.#engine.backfill(id, start, end, now));
  }

  /** Frees the jobs that a wrong clock left in the future, and gives their ids. It reads every job. */
  async rebase(): Promise<string[]> {
    return this.#transact((now) => {
      for (const id of this.#tables.page("", -1)) this.#tryLoad(id, now);
      return this.#engine.rebase(now);
    });
  }

  /** One pass. It does not throw for a failure, because the platform gives up on an alarm after six retries. */
  async alarm(): Promise<void> {
    // If the pass is killed, for its CPU time say, this alarm outlives it.
    this.#alarmTime = undefined;
    this.#setAlarm(Date.now() + LONGEST_SLEEP);
    await this.#state.storage.sync();
    const runs = this.#unattended((now) => this.#tick(now)) ?? [];
    const handlers = runs.map((run) =>
      this.#attempts.launch(
        run,
        (signal) => this.#handlers.get(run.handler)?.({ ...run }, { signal, env: this.env }),
        (failure) => this.#finish(run, failure),
      ),
    );
    if (this.#failures === 0) this.#arm();
    const ended = Promise.all(handlers);
    this.#state.waitUntil(ended);
    await within(ended, ALARM_WAIT, [systemClock]);
  }

  #tick(now: number): Run[] {
    const free = Math.min(this.#concurrency - this.#attempts.size, PASS);
    const due = this.#tables.due(now, free).filter((id) => this.#tryLoad(id, now));
    const runs = this.#engine.tick(now, free);
    this.#save();
    for (const id of due) {
      const handler = this.#engine.routing(id)?.handler;
      if (handler && !this.#handlers.has(handler)) this.#tables.hold(id, now + HOLD, handler);
    }
    return runs;
  }

  #finish(run: Run, failure: Failure): void {
    if (failure) this.#reporter.threw(run, failure.error);
    this.#unattended((now) => this.#engine.finish(run, now, failure?.error), run);
    if (this.#failures === 0) this.#arm();
  }

  /** A transaction that has no caller to throw to. If it fails, the alarm is set for another try. */
  #unattended<Result>(action: (now: number) => Result, ending?: Run): Result | undefined {
    try {
      const result = this.#commit(action, ending);
      this.#failures = 0;
      return result;
    } catch (error) {
      if (this.#failures++ === 0) this.#reporter.fault("store", storeError(error).message, error);
      this.#setAlarm(Date.now() + backoff(this.#failures));
      return undefined;
    }
  }

  #withJob<Result>(id: string, action: (now: number) => Result): Result {
    return this.#transact((now) => {
      this.#load(id);
      return action(now);
    });
  }

  /** With no await between them, the platform commits the records and the alarm together. */
  #transact<Result>(action: (now: number) => Result): Result {
    const result = this.#commit(action);
    this.#arm();
    return result;
  }

  #commit<Result>(action: (now: number) => Result, ending?: Run): Result {
    const now = Date.now();
    let result: Result;
    try {
      result = this.#state.storage.transactionSync(() => {
        if (!this.#opened) this.#tables.open([...this.#handlers.keys()]);
        this.#trimCache();
        this.#recover(now, ending);
        const result = action(now);
        this.#save();
        return result;
      });
    } catch (error) {
      // The storage has rolled back, and the engine must forget the same changes.
      this.#engine.unload();
      this.#engine.notices();
      this.#engine.aborts();
      this.#loaded.clear();
      throw storeError(error);
    }
    this.#opened = true;
    for (const abort of this.#engine.aborts()) this.#attempts.abandon(abort, abort.reason);
    this.#reporter.send(this.#engine.notices());
    return result;
  }

  /** Loads the jobs with a run in progress. One that no handler here is running was lost in a restart. */
  #recover(now: number, ending: Run | undefined): void {
    const live = new Set([ending, ...this.#attempts.runs()].map((run) => run?.job));
    const lost = this.#tables.running().filter((id) => this.#tryLoad(id, now) && !live.has(id));
    this.#engine.recover(now, lost);
  }

  #save(): void {
    this.#tables.save(this.#engine.changes(), (id) => this.#engine.routing(id));
  }

  #load(id: string): void {
    // The engine has the message for an id that is not text.
    if (typeof id !== "string") return;
    if (!this.#loaded.delete(id)) this.#engine.load(this.#tables.records(id));
    this.#loaded.add(id);
  }

  /** A job that cannot be read, as when a deployment drops a calendar it names, must not stop the others. */
  #tryLoad(id: string, now: number): boolean {
    try {
      this.#load(id);
      return true;
    } catch (error) {
      if (!(error instanceof KalendsError)) throw error;
      this.#tables.hold(id, now + HOLD);
      this.#reporter.fault("error", `${id}: cannot be loaded: ${messageOf(error)}`, error, { job: id });
      return false;
    }
  }

  #trimCache(): void {
    const surplus = [...this.#loaded].slice(0, -CACHED);
    this.#engine.unload(surplus);
    for (const id of surplus) this.#loaded.delete(id);
  }

  #arm(): void {
    const busy = this.#attempts.size;
    const wake = busy < this.#concurrency ? this.#tables.nextWake() : this.#engine.nextDeadline()?.getTime();
    // Should the object be evicted in mid-run, this look is what brings it back to deliver the run again.
    const look = busy > 0 ? Date.now() + LONGEST_SLEEP : Number.POSITIVE_INFINITY;
    this.#setAlarm(Math.min(wake ?? look, look));
  }

  #setAlarm(time: number): void {
    if (time === this.#alarmTime) return;
    this.#alarmTime = time;
    // A failed write resets the object, so there is nothing to catch. Times before 1970 are refused.
    void (Number.isFinite(time)
      ? this.#state.storage.setAlarm(Math.max(time, 1))
      : this.#state.storage.deleteAlarm());
  }
}

/** Only picks the jobs to load. The engine judges the event, and has the message if it is malformed. */
function typeOf(event: CloudEvent | string): string {
  try {
    return String((typeof event === "string" ? JSON.parse(event.trim()) : event).type);
  } catch {
    return "";
  }
}
