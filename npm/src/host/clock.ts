/** A scheduler's source of time. */
export interface Clock {
  /** The wall time, in epoch milliseconds. */
  now(): number;
  /** Calls back once, after about `delay` milliseconds. Returns a function that cancels the call. */
  setTimer(callback: () => void, delay: number): () => void;
  /** The longest delay to ask for before looking at the time again. Default: 30 seconds. */
  readonly longestSleep?: number;
  /** Is told of work as it begins, so that a simulated clock can stand still until it ends. */
  watch?(work: Promise<unknown>, kind: "scheduler" | "handler"): void;
}

type Timers = Pick<Clock, "setTimer">;

/** Timers miss suspend and clock steps, and overflow after 2^31 ms. Short sleeps cure all three. @internal */
export const LONGEST_SLEEP = 30_000;

/** @internal */
export const LONGEST_TIMER = 2 ** 31 - 1;

/** It looks the globals up on every call, so that fake timers work. @internal */
export const systemClock: Clock = {
  now: () => Date.now(),
  setTimer(callback, delay) {
    const timer = setTimeout(callback, delay);
    return () => clearTimeout(timer);
  },
};

const { setTimeout: setRealTimeout, clearTimeout: clearRealTimeout } = globalThis;

/** The timers as they were before a test could fake them. @internal */
export const realTimers: Timers = {
  setTimer(callback, delay) {
    const timer = setRealTimeout(callback, delay);
    return () => clearRealTimeout(timer);
  },
};

/** How long to wait after this many failures in a row. @internal */
export function backoff(failures: number): number {
  return Math.min(1000 * 2 ** (failures - 1), LONGEST_SLEEP);
}

/** Waits for `work`, but no longer than `delay` on any of the clocks. @internal */
export async function within(work: Promise<unknown>, delay: number, clocks: Timers[]): Promise<void> {
  let cancels: (() => void)[] = [];
  const timeUp = new Promise<void>((resolve) => {
    cancels = clocks.map((clock) => clock.setTimer(resolve, Math.min(delay, LONGEST_TIMER)));
  });
  await Promise.race([work, timeUp]);
  for (const cancel of cancels) cancel();
}
