import { refuseUnknown, toOptions } from "../arguments.js";
import type { DurationLike, TimeLike } from "../documents.js";
import { KalendsError } from "../error.js";
import { type Clock, LONGEST_TIMER, realTime } from "./clock.js";
import { toEpoch, toMilliseconds } from "./values.js";

export interface ManualClockOptions {
  /** How much real time `advance` gives a handler before it counts as still running. Default: 500 ms. */
  readonly patience?: DurationLike | number | undefined;
}

interface Timer {
  readonly time: number;
  readonly callback: () => void;
}

/** A clock for tests, which moves only when it is told to. Durations may be milliseconds. */
export class ManualClock implements Clock {
  readonly #patience: number;
  readonly #timers = new Set<Timer>();
  readonly #watched = { scheduler: new Set<unknown>(), handler: new Set<unknown>() };
  readonly #waiting = new Set<() => void>();
  readonly #followers: ((retries: boolean) => void)[] = [];
  #sleepers = 0;
  #now: number;

  constructor(start: TimeLike = Date.now(), options?: ManualClockOptions) {
    const { patience, ...unknown } = toOptions(options, '{ patience: "2s" }');
    refuseUnknown(unknown, "patience");
    this.#now = toEpoch(start);
    this.#patience = Math.min(toMilliseconds(patience ?? 500, this.#now), LONGEST_TIMER);
  }

  /** Epoch milliseconds. */
  now(): number {
    return this.#now;
  }

  /** Lets time pass. Each run starts at its own time, and its handler is awaited before the clock goes on. */
  async advance(duration: DurationLike | number): Promise<void> {
    const end = this.#after(duration);
    await this.#pause(0);
    await this.#look(end === this.#now);
    for (let timer = this.#firstTimerBy(end); timer; timer = this.#firstTimerBy(end)) {
      this.#timers.delete(timer);
      this.#now = Math.max(this.#now, timer.time);
      timer.callback();
      await this.#settle();
    }
    this.#now = Math.max(this.#now, end);
    await this.#look(false);
  }

  /** Moves the time and runs nothing, as downtime does. `"-2h"` or a negative number sets the clock back. */
  jump(duration: DurationLike | number): void {
    if (typeof duration === "number" && duration < 0) this.#setBack(-duration);
    else if (typeof duration === "string" && duration.trim().startsWith("-"))
      this.#setBack(duration.replace("-", ""));
    else this.#now = this.#after(duration);
  }

  /** For a handler that should take simulated time. It rejects if the signal aborts. */
  sleep(duration: DurationLike | number, signal?: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const end = () => {
        cancel();
        signal?.removeEventListener("abort", end);
        this.#sleepers--;
        if (signal?.aborted) reject(signal.reason);
        else resolve();
      };
      const cancel = this.setTimer(end, this.#after(duration) - this.#now);
      signal?.addEventListener("abort", end);
      this.#sleepers++;
      this.#changed();
    });
  }

  setTimer(callback: () => void, delay: number): () => void {
    const timer = { time: this.#now + delay, callback };
    this.#timers.add(timer);
    return () => this.#timers.delete(timer);
  }

  watch(work: Promise<unknown>, kind: "scheduler" | "handler"): void {
    const forget = () => {
      this.#watched[kind].delete(work);
      this.#changed();
    };
    this.#watched[kind].add(work);
    work.then(forget, forget);
  }

  follow(look: (retries: boolean) => void): void {
    this.#followers.push(look);
  }

  async #look(retries: boolean): Promise<void> {
    await this.#settle();
    for (const look of this.#followers) look(retries);
    await this.#settle();
  }

  #after(duration: DurationLike | number): number {
    const time = this.#now + toMilliseconds(duration, this.#now);
    if (Number.isFinite(time)) return time;
    throw new KalendsError("out_of_range", "the clock cannot move that far");
  }

  #setBack(duration: DurationLike | number): void {
    this.#now -= this.#after(duration) - this.#now;
  }

  #firstTimerBy(end: number): Timer | undefined {
    let first: Timer | undefined;
    for (const timer of this.#timers) {
      if (timer.time <= end && (!first || timer.time < first.time)) first = timer;
    }
    return first;
  }

  /** Waits until the only work left is asleep on this clock, or has outlasted its patience. */
  async #settle(): Promise<void> {
    const { scheduler, handler } = this.#watched;
    while (scheduler.size + handler.size + this.#sleepers > 0) {
      const asleep = scheduler.size === 0 && handler.size <= this.#sleepers;
      if (await this.#pause(asleep ? 0 : this.#patience)) continue;
      if (asleep) return;
      scheduler.clear();
      handler.clear();
    }
  }

  /** Waits for work to end or fall asleep, and says whether any did within this much real time. */
  #pause(delay: number): Promise<boolean> {
    return new Promise((resolve) => {
      const end = (changed = true) => {
        cancel();
        this.#waiting.delete(end);
        resolve(changed);
      };
      const cancel = realTime.setTimer(() => end(false), delay);
      this.#waiting.add(end);
    });
  }

  #changed(): void {
    for (const end of this.#waiting) end();
  }
}
