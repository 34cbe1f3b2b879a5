/** A scheduler's source of time. */
export interface Clock {
  /** The wall time, in epoch milliseconds. */
  now(): number;
  /** Calls back once, after about `delay` milliseconds. Returns a function that cancels the call. */
  setTimer(callback: () => void, delay: number): () => void;
  /** Milliseconds that no step of the wall time changes, for timeouts. Default: `now`, less its steps back. */
  monotonic?(): number;
  /** Is told of work as it begins, so that a simulated clock can stand still until it ends. */
  watch?(work: Promise<unknown>, kind: "scheduler" | "handler"): void;
  /** For a simulated clock, which must call `look` whenever it has moved. It is then not read in between. */
  follow?(look: (retries: boolean) => void): void;
}

/** @internal */
export const LONGEST_TIMER = 2 ** 31 - 1;

const {
  setTimeout: setRealTimeout,
  clearTimeout: clearRealTimeout,
  performance: realPerformance,
} = globalThis;

/** The timers and the monotonic time as they were before a test could fake them. @internal */
export const realTime = {
  now: realPerformance.now.bind(realPerformance),
  setTimer(callback: () => void, delay: number, { keepsAlive = true } = {}): () => void {
    const timer = setRealTimeout(callback, Math.min(delay, LONGEST_TIMER));
    if (!keepsAlive) timer.unref?.();
    return () => clearRealTimeout(timer);
  },
};

/** No real timer fires this much before its time. */
const FAKED = 20;

/** It looks the globals up on every call, so that fake timers work. @internal */
export function systemClock(): Clock {
  let skipped = 0;
  return {
    now: () => Date.now(),
    monotonic: () => realTime.now() + skipped,
    setTimer(callback, delay) {
      const [wall, real] = [Date.now(), realTime.now()];
      const timer = setTimeout(() => {
        const passed = realTime.now() - real;
        if (passed < delay - FAKED) skipped += Math.max(Date.now() - wall, delay) - passed;
        callback();
      }, delay);
      return () => clearTimeout(timer);
    },
  };
}

/** The clock's monotonic time, or failing that its wall time less the steps back. @internal */
export function steadily(clock: Clock): (wall: number) => number {
  let [last, back] = [Number.NEGATIVE_INFINITY, 0];
  return (wall) => {
    back += Math.max(last - wall, 0);
    last = wall;
    return clock.monotonic?.() ?? wall + back;
  };
}

/** One timer, which is set again only if it would be too late. @internal */
export class Timer {
  readonly #clock: Pick<Clock, "setTimer">;
  readonly #ring: () => void;
  #due = Number.POSITIVE_INFINITY;
  #cancel: (() => void) | undefined;

  constructor(clock: Pick<Clock, "setTimer">, ring: () => void) {
    this.#clock = clock;
    this.#ring = ring;
  }

  set(now: number, delay: number): void {
    if (delay < Number.POSITIVE_INFINITY && now <= this.#due && this.#due <= now + delay) return;
    this.clear();
    if (delay === Number.POSITIVE_INFINITY) return;
    this.#due = now + delay;
    this.#cancel = this.#clock.setTimer(() => {
      this.#cancel = undefined;
      this.clear();
      this.#ring();
    }, delay);
  }

  clear(): void {
    this.#cancel?.();
    [this.#due, this.#cancel] = [Number.POSITIVE_INFINITY, undefined];
  }
}
