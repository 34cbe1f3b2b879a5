import type { Notice, NoticeKind, Run } from "../engine/index.js";
import { messageOf } from "../host.js";
import { toFunction } from "./values.js";

/** One of the engine's notices, or word that a handler `threw` or that the `store` failed. */
export interface SchedulerNotice extends Omit<Notice, "kind" | "error"> {
  readonly kind: NoticeKind | "threw" | "store";
  /** What was thrown, for `threw` and `store`. For other kinds, its message or null. */
  readonly error: unknown;
}

export type NoticeListener = (notice: SchedulerNotice) => unknown;

/** The other kinds come of policies that the job asked for. */
const FAULTS = new Set(["threw", "store", "unhandled", "failed", "timeout", "error", "clock", "never"]);

/** @internal */
export function logFault({ kind, message, error }: SchedulerNotice): void {
  if (FAULTS.has(kind)) console.error(`kalends: ${message}`, ...(error instanceof Error ? [error] : []));
}

/** Hands notices to the user's listener, whose own failures stop nothing. @internal */
export class Reporter {
  readonly #listener: NoticeListener;
  readonly #now: () => number;

  constructor(listener: NoticeListener | undefined, now: () => number) {
    this.#listener = toFunction(listener ?? logFault, "onNotice");
    this.#now = now;
  }

  send(notices: readonly SchedulerNotice[]): void {
    for (const notice of notices) {
      const deliver = async () => this.#listener(notice);
      deliver().catch((error) => console.error("kalends: onNotice threw", error));
    }
  }

  threw({ job, id, attempt, time }: Run, error: unknown): void {
    const about = { job, run: id, attempt, first: time, last: time };
    this.fault("threw", `${id}: attempt ${attempt} threw: ${messageOf(error)}`, error, about);
  }

  fault(kind: SchedulerNotice["kind"], message: string, error: unknown, about?: Partial<Notice>): void {
    const blank = { job: null, count: 1, first: null, last: null, run: null, attempt: null };
    this.send([{ ...blank, ...about, kind, message, time: new Date(this.#now()), error }]);
  }
}
