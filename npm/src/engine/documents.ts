/** The shapes of job documents and events. A key that is null or undefined counts as absent. */

import type { DocumentTime, DurationLike, ScheduleLike } from "../documents.js";
import type { Optional, Word } from "../shapes.js";

/** A CloudEvent, version 1.0, in its JSON form. */
export interface CloudEvent<Data = unknown> {
  readonly specversion: string;
  readonly id: string;
  readonly source: string;
  readonly type: string;
  readonly subject?: string | undefined;
  readonly time?: DocumentTime | undefined;
  readonly data?: Data;
  readonly [extension: string]: unknown;
}

/** An event as an object, such as the CloudEvents SDK's, or its JSON as text or UTF-8. */
export type EventLike = CloudEvent | string | Uint8Array | ArrayBuffer;

export type EventFilter = Optional<{
  /** Attributes to match: values, regular expressions, or jq inside `${ }`. */
  with: Readonly<Record<string, unknown>>;
  correlate: Readonly<Record<string, { readonly from: string; readonly expect?: unknown }>>;
}>;

export type EventTrigger = Optional<{
  one: EventFilter;
  any: readonly EventFilter[];
  all: readonly EventFilter[];
  events: readonly EventFilter[] | EventTrigger;
  until: string | boolean | EventTrigger;
  /** How long an incomplete set of events waits. */
  within: DurationLike;
}>;

export type JobDocument = { readonly id: string } & Optional<{
  /** The name of the host's handler. Default: the id. */
  handler: string;
  schedule: ScheduleLike;
  /** With `added`, an `every` schedule that has no `start` counts from when the job was first added. */
  phase: Word<"added">;
  /** Run when added, then this long after each such run ends. Not beside `schedule`. */
  after: DurationLike;
  on: EventTrigger;
  /** What becomes of an occurrence that falls due while a run is in progress. Default: `skip`. */
  overlap: Word<"skip" | "allow" | "queue" | "replace">;
  /** Which of several waiting occurrences run. Default: `all`. */
  catchup: Word<"all" | "latest">;
  /** Drop an occurrence that is found more than this late. */
  grace: DurationLike;
  /** The most runs that one tick hands out for this job. Default: 500. */
  batch: number;
  /** A run still in progress after this long has failed. */
  timeout: DurationLike;
  /** Total tries, and the first wait (default: a second), which doubles up to `cap` (default: an hour). */
  retry: { readonly attempts: number } & Optional<{ delay: DurationLike; cap: DurationLike }>;
  /** Delay each scheduled start by less than this. */
  jitter: DurationLike;
  /** Any JSON, handed to each run. */
  payload: unknown;
}>;
