/** How `kalends/otel` looks into a scheduler, which another copy of the package may have made. */

import type { Run } from "../engine/index.js";
import type { RunRecord } from "./history.js";

export const OBSERVE = /* @__PURE__ */ Symbol.for("kalends.observe");

export interface ObservedAttempt {
  /** Calls the handler. */
  around(call: () => unknown): unknown;
  /** Is called once, with what was thrown or with the reason for giving up on the handler. */
  end(error: unknown): void;
}

export interface Observer {
  start(run: Run): ObservedAttempt;
  record(record: RunRecord): void;
}

export interface Observation {
  /** How many runs are due and have not started; undefined unless the scheduler is started. */
  backlog(): Promise<number | undefined>;
  end(): void;
}

export interface Observable {
  [OBSERVE](observer: Observer): Observation;
}

/** An observer's fault must not become the scheduler's or a run's. */
export function shielded<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch (error) {
    console.error("kalends: the instrumentation threw", error);
    return undefined;
  }
}
