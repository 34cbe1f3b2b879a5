/** The loop of every JavaScript host: tell the driver what has happened, perform its effects, and sleep. */

import type { AsyncLocalStorage } from "node:async_hooks";
import type { Driver } from "#glue";
import { toOptions, toText } from "../arguments.js";
import { Capture } from "../capture.js";
import type { Limits } from "../documents.js";
import { guard } from "../engine/guard.js";
import type { Notice, Run } from "../engine/index.js";
import { parseRun } from "../engine/results.js";
import { type ErrorCode, KalendsError } from "../error.js";
import { wasm } from "../wasm.js";
import { type Backend, type Command, storeError } from "./backend.js";
import { type Clock, realTime, steadily, Timer } from "./clock.js";
import { parseRunRecord, type RunListener, stackOf } from "./history.js";
import { type Level, logNotice, type SchedulerNotice } from "./notices.js";
import { type Observation, type ObservedAttempt, type Observer, shielded } from "./observer.js";
import type { Handler, HandlerContext, HostOptions } from "./options.js";
import { newSeed } from "./seed.js";
import { toConcurrency, toHandlers, toListener } from "./values.js";

/** What sets one host apart. */
export interface Platform<Context> {
  readonly backend: Backend;
  readonly clock: Clock;
  /** What handlers get beside their signal. */
  readonly context: Omit<Context, "signal">;
  /** Takes the place of timers. It must call `ring` after this many milliseconds. */
  sleep?(delay: number): void;
  /** Hears every notice, beside the user's listener or the log, and says whether those should. */
  screen?(notice: SchedulerNotice): boolean;
  /** Keeps the host alive until a listener has ended. */
  keep?(listening: Promise<unknown>): void;
}

type Effect =
  | [name: "transact" | "disconnect"]
  | [name: "start", attempt: number, run: string, round: number | null]
  | [name: "cancel", attempt: number, code: ErrorCode, fate: string]
  | [name: "abandon", attempt: number]
  | [name: "report", notice: Notice, level: Level, thrown: unknown]
  | [name: "record", row: string, isAttempt: boolean]
  | [name: "answer" | "refuse", call: number, value: unknown]
  | [name: "forget", handler: string];

interface Caller {
  resolve(answer: unknown): void;
  reject(error: unknown): void;
  /** Those of a `runDue`. */
  runs?: Run[];
}

interface LiveAttempt {
  readonly id: string;
  readonly controller: AbortController;
  readonly observed: ObservedAttempt[];
}

/** Turns that follow one another by promises alone would starve the program's I/O. */
const STREAK = { turns: 16, millis: 10 };

/** Follows a handler across its awaits. Browsers cannot. */
let callers: AsyncLocalStorage<AbortController> | undefined;

export class Loop<Context extends HandlerContext> {
  readonly limits: Limits | undefined;
  readonly handlers: Map<string, Handler<Context>>;
  readonly #driver: Driver;
  readonly #platform: Platform<Context>;
  readonly #listener: (notice: SchedulerNotice, level: Level) => unknown;
  readonly #onRun: RunListener | undefined;
  readonly #observers = new Set<Observer>();
  readonly #steady: (wall: number) => number;
  readonly #clockTimer: Timer;
  readonly #realTimer = new Timer(realTime, () => this.ring());
  readonly #calls = new Map<number, Caller>();
  readonly #attempts = new Map<number, LiveAttempt>();
  #turning: Promise<void> | undefined;
  #streak = { turns: 0, since: 0 };

  constructor(
    platform: Platform<Context>,
    { handlers, concurrency, onNotice, onRun, history, timezone, calendars, limits }: HostOptions<Context>,
  ) {
    const { backend, clock } = platform;
    this.limits = limits && { ...limits };
    this.handlers = toHandlers(handlers);
    this.#platform = platform;
    const listener = toListener(onNotice, "onNotice");
    this.#onRun = toListener(onRun, "onRun");
    this.#listener = listener ? (notice) => listener(notice) : logNotice;
    this.#steady = steadily(clock);
    this.#clockTimer = new Timer(clock, () => this.ring());

    const seed = newSeed(backend.kind);
    const slots = Math.min(toConcurrency(concurrency), 2 ** 31);
    const settings = JSON.stringify([
      backend.kind,
      seed,
      slots,
      !listener,
      Boolean(clock.follow),
      backend.postgres,
    ]);
    const capture = new Capture(limits);
    const named = capture.of(toOptions(calendars, "{ calendars: { holidays } }"));
    const [retention, zone] = [capture.of(history), capture.of(timezone)];
    this.#driver = guard(() => new (wasm().Driver)(settings, named, capture.limits, retention, zone));
    if (this.#onRun) this.#driver.listen();
    for (const name of this.handlers.keys()) this.#driver.handle(toText(name, "a handler's name"));
    clock.follow?.((retries) => {
      this.#clockTimer.clear();
      this.tell((driver) => driver.nudge(retries));
    });
  }

  get isCalledByHandler(): boolean {
    const caller = callers?.getStore();
    return (
      caller !== undefined && [...this.#attempts.values()].some(({ controller }) => controller === caller)
    );
  }

  get migrations(): number {
    return this.#driver.migrations();
  }

  /** Tells the driver something, and has it polled once the present burst of such calls is over. */
  tell<Result>(action: (driver: Driver) => Result): Result {
    const result = action(this.#driverNow());
    if (!this.#turning) {
      this.#turning = this.#turnSoon();
      this.#platform.clock.watch?.(this.#turning, "scheduler");
    }
    return result;
  }

  /** Makes a call, which gives its number, and waits for the answer. */
  ask<Answer>(call: (driver: Driver) => number, runs?: Run[]): Promise<Answer> {
    return new Promise((resolve, reject) =>
      this.#calls.set(this.tell(call), { resolve, reject, runs } as Caller),
    );
  }

  /** Resolves once what was due has started. */
  async ring(): Promise<void> {
    this.#streak.turns = 0;
    this.tell((driver) => driver.ring());
    await this.#turning;
  }

  observe(observer: Observer, isStarted: () => boolean): Observation {
    this.#driver.listen();
    this.#observers.add(observer);
    return {
      // A call would open the store of a scheduler that has stopped.
      backlog: async () =>
        isStarted()
          ? this.ask<number>((driver) => driver.call("backlog", "", undefined, undefined, undefined))
          : undefined,
      end: () => void this.#observers.delete(observer),
    };
  }

  /** The garbage collector does not see the wasm's memory, and so is in no hurry to free it. */
  async free(): Promise<void> {
    await this.#turning;
    this.#driver.free();
  }

  /** The driver, told the present time. */
  #driverNow(): Driver {
    const wall = this.#platform.clock.now();
    this.#driver.at(wall, this.#steady(wall), realTime.now());
    return this.#driver;
  }

  async #turnSoon(): Promise<void> {
    const [streak, now] = [this.#streak, this.#platform.clock.now()];
    if (streak.turns++ === 0) streak.since = now;
    // A clock that has not moved is a fake one, and its test does not expect a pause.
    const mustPause =
      streak.turns > STREAK.turns && now - streak.since >= STREAK.millis && !this.#platform.sleep;
    if (mustPause) streak.turns = 0;
    await (mustPause && new Promise<void>((resolve) => realTime.setTimer(resolve, 0)));
    try {
      for (let effects = this.#driverNow().poll(); effects.length > 0; effects = this.#driverNow().poll()) {
        for (const effect of effects) this.#perform(effect as Effect);
      }
      this.#turning = undefined;
      this.#sleep();
    } catch (error) {
      // Only the wasm itself can fail here, and then nothing more can be done in it.
      this.#turning = undefined;
      if (this.#calls.size === 0) console.error("kalends: the scheduler has stopped", error);
      for (const caller of this.#calls.values()) caller.reject(error);
      this.#calls.clear();
    }
  }

  #sleep(): void {
    const [onClock, really] = this.#driver.sleep() as [number, number];
    const { clock, sleep } = this.#platform;
    if (sleep) {
      sleep(onClock);
      return;
    }
    this.#clockTimer.set(this.#steady(clock.now()), Math.max(onClock, 1));
    this.#realTimer.set(realTime.now(), Math.max(really, 1));
  }

  #perform(effect: Effect): void {
    const { backend, clock } = this.#platform;
    switch (effect[0]) {
      case "transact":
        this.#transact();
        break;
      case "disconnect":
        backend.disconnect?.();
        break;
      case "start": {
        const run = parseRun(effect[2]);
        this.#calls.get(effect[3] ?? -1)?.runs?.push({ ...run });
        const work = this.#attempt(effect[1], run);
        clock.watch?.(work, "handler");
        break;
      }
      case "cancel": {
        const attempt = this.#attempts.get(effect[1]);
        attempt?.controller.abort(new KalendsError(effect[2], `${attempt.id} ${effect[3]}`));
        break;
      }
      case "abandon":
        this.#conclude(effect[1], this.#attempts.get(effect[1])?.controller.signal.reason);
        break;
      case "report":
        this.#report(effect[1], effect[2], effect[3]);
        break;
      case "record":
        this.#record(effect[1], effect[2]);
        break;
      case "answer":
      case "refuse":
        this.#calls.get(effect[1])?.[effect[0] === "answer" ? "resolve" : "reject"](effect[2]);
        this.#calls.delete(effect[1]);
        break;
      case "forget":
        this.handlers.delete(effect[1]);
    }
  }

  #transact(): void {
    const settle = (error?: KalendsError) => this.tell((driver) => driver.settle(error));
    try {
      const work = this.#platform.backend.transact?.(
        (response) => this.#driverNow().step(response) as Command | undefined,
      );
      const settled = work?.then(
        () => settle(),
        (error) => settle(storeError(error)),
      );
      if (settled) this.#platform.clock.watch?.(settled, "scheduler");
      else settle();
    } catch (error) {
      settle(storeError(error));
    }
  }

  async #attempt(attempt: number, run: Run): Promise<void> {
    const [controller, handler] = [new AbortController(), this.handlers.get(run.handler)];
    const observed = [...this.#observers].flatMap((observer) => shielded(() => observer.start(run)) ?? []);
    const call = observed.reduce<() => unknown>(
      (inner, each) => () => each.around(inner),
      () => handler?.(run, { ...this.#platform.context, signal: controller.signal } as Context),
    );
    this.#attempts.set(attempt, { id: run.id, controller, observed });
    let thrown: unknown;
    try {
      // No user code runs in the middle of a turn.
      await undefined;
      const hooks = globalThis.process?.getBuiltinModule?.("node:async_hooks");
      callers ??= hooks && new hooks.AsyncLocalStorage();
      await (callers ? callers.run(controller, call) : call());
    } catch (error) {
      thrown = error ?? new Error(`${error} was thrown`);
    }
    if (!this.#conclude(attempt, thrown)) return;
    const stack = stackOf(thrown);
    this.tell((driver) => driver.ended(attempt, thrown, stack));
  }

  /** False if the attempt was over already. */
  #conclude(attempt: number, error: unknown): boolean {
    for (const each of this.#attempts.get(attempt)?.observed ?? []) shielded(() => each.end(error));
    return this.#attempts.delete(attempt);
  }

  #report(given: Notice, level: Level, thrown: unknown): void {
    const cause = given.kind === "store" ? ((thrown as Error).cause ?? thrown) : thrown;
    const notice = { ...given, error: cause ?? given.error };
    const hear = () => (this.#platform.screen?.(notice) ?? true) && this.#listener(notice, level);
    void this.#callBack("onNotice", hear);
  }

  #record(row: string, isAttempt: boolean): void {
    const [record, onRun] = [parseRunRecord(row), this.#onRun];
    for (const observer of this.#observers) shielded(() => observer.record(record));
    if (onRun && isAttempt) void this.#callBack("onRun", () => onRun(record));
  }

  async #callBack(name: string, listener: () => unknown): Promise<void> {
    await undefined;
    const began = realTime.now();
    try {
      const heard = listener();
      // While it ran, no handler could. A simulated clock has stood still.
      if (this.#attempts.size > 0 && !this.#platform.clock.follow)
        this.#driver.excuse(realTime.now() - began);
      if (heard instanceof Promise) this.#platform.keep?.(heard.catch(() => {}));
      await heard;
    } catch (error) {
      console.error(`kalends: ${name} threw`, error);
    }
  }
}
