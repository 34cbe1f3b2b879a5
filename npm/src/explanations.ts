/** What `describe`, `lint`, `explain`, `convert` and `inspect` take and give. */

import type { Dialect } from "./documents.js";
import type { KalendsError, Span } from "./error.js";
import type { Locale } from "./locale.js";
import type { Schedule } from "./schedule.js";

export interface DescribeOptions {
  /** `6:30 PM` or, by default, `18:30`. */
  readonly clock?: 12 | 24 | undefined;
  /** The language's pack. The default is English. */
  readonly locale?: Locale | undefined;
  /** Leaves out the zone and the bounds, for a label. */
  readonly brief?: boolean | undefined;
}

export interface LintOptions {
  /** The pack of the language for messages and hints. The default is English. */
  readonly locale?: Locale | undefined;
}

export type WarningCode =
  | "never"
  | "day_or"
  | "uneven_step"
  | "short_month"
  | "every_minute"
  | "dst_gap"
  | "dst_fold"
  | "dialect"
  | "platform"
  | "calendar_ends"
  | "calendar_ending"
  | "moved_out"
  | "stale_exception"
  | "zone_missing"
  | "skipped_event"
  | "search_limit"
  | "dst_policy";

/** Something valid that may not be as it was meant. */
export interface Warning {
  readonly code: WarningCode;
  readonly message: string;
  /** What to try. */
  readonly hint: string;
  /** The whole of `text` corrected, where an edit is the likely fix. */
  readonly fix: string | null;
  /** The expression that `span` points into. */
  readonly text: string | null;
  readonly span: Span | null;
  /** Where in the document, such as `union[0].cron`. */
  readonly path: string | null;
}

/** Whether a schedule runs at a time, and why. */
export interface Explanation {
  readonly matches: boolean;
  /** The stage that decided. */
  readonly code:
    | "source"
    | "calendar"
    | "reschedule"
    | "dst"
    | "offset"
    | "during"
    | "except"
    | "start"
    | "end"
    | "limit"
    | "overrides";
  readonly reason: string;
}

export type ConvertTarget = Dialect | "rrule";

/** A schedule in another notation. */
export interface Conversion {
  /** The expression or rule, to be run in the schedule's zone. */
  readonly text: string;
  /** Built from `text`, with the zone and any `dst` key that keeps the occurrences the same. */
  readonly schedule: Schedule;
  /** `dst_policy` if the target's own treatment of clock changes alters a run. */
  readonly warnings: Warning[];
}

/** The parts of a schedule's text. */
export interface Inspection {
  readonly form: "cron" | "macro" | "rate" | "rrule" | "time" | "duration" | "interval" | null;
  /** In the order of the text, and found even if it has an error. */
  readonly fields: InspectedField[];
  readonly error: KalendsError | null;
}

export interface InspectedField {
  /** Such as `day of week` or `BYDAY`, in every language. */
  readonly name: string;
  /** The name for people to read. */
  readonly label: string;
  readonly span: Span;
  /** What may be written there. */
  readonly help: string;
  /**
   * What a cron field selects, ascending and numbered as in its dialect. Null for other fields, and for one with
   * an error, `L`, `W`, `#` or `H`.
   */
  readonly values: number[] | null;
}
