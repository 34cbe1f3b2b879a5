import type { Notice } from "../engine/index.js";

/** A notice as a scheduler gives it. */
export interface SchedulerNotice extends Omit<Notice, "error"> {
  /** What was thrown, for `threw` and `store`. For other kinds, its message or null. */
  readonly error: unknown;
}

export type NoticeListener = (notice: SchedulerNotice) => unknown;

/** @internal */
export type Level = "info" | "warning" | "error";

/** The default listener. The message is never the first argument, where `%c` would be a format. @internal */
export function logNotice({ message, error }: SchedulerNotice, level: Level): void {
  if (level !== "info") console.error("kalends:", message, ...(error instanceof Error ? [error] : []));
}
