/** Written by core/tests/engine/names.rs. */

// biome-ignore format: generated
export type Cause =
  | "schedule"
  | "after"
  | "event"
  | "manual"
  | "backfill";

// biome-ignore format: generated
export type Outcome =
  | "succeeded"
  | "failed"
  | "timeout"
  | "replaced";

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
  | "waiting"
  | "threw"
  | "stuck"
  | "store";
