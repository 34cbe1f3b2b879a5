/** Written by core/tests/engine/names.rs. */

// biome-ignore format: generated
export type Cause =
  | "schedule"
  | "after"
  | "event"
  | "manual"
  | "backfill"
  | "rerun";

// biome-ignore format: generated
export type Outcome =
  | "succeeded"
  | "failed"
  | "timeout"
  | "replaced"
  | "cancelled";

// biome-ignore format: generated
export type RunOutcome =
  | "running"
  | "succeeded"
  | "failed"
  | "timeout"
  | "replaced"
  | "cancelled"
  | "interrupted"
  | "skipped";

// biome-ignore format: generated
export type SkipReason =
  | "overlap"
  | "catchup"
  | "grace"
  | "paused"
  | "removed";

// biome-ignore format: generated
export type NoticeKind =
  | "overlap"
  | "catchup"
  | "grace"
  | "timeout"
  | "replaced"
  | "failed"
  | "paused"
  | "removed"
  | "never"
  | "clock"
  | "expired"
  | "error"
  | "unhandled"
  | "edited"
  | "ended"
  | "calendar_ending"
  | "waiting"
  | "threw"
  | "stuck"
  | "store";
