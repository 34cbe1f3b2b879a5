/** The shapes of schedule, calendar and hours documents. A key that is null or undefined counts as absent. */

import type { Calendar } from "./calendar.js";
import type { Hours } from "./hours.js";
import type { Schedule } from "./schedule.js";
import type { Optional, Word } from "./shapes.js";

/** A Temporal value, native or polyfilled. */
type Temporal<Name extends string> = { readonly [Symbol.toStringTag]: `Temporal.${Name}` };

/** A time in a document. Text with no offset is wall time in the schedule's zone. */
export type DocumentTime =
  Date | string | Temporal<"Instant" | "ZonedDateTime" | "PlainDateTime" | "PlainDate">;

/** A time in a query, which may also be epoch milliseconds. */
export type TimeLike = DocumentTime | number;

/** A date as `YYYY-MM-DD`. */
export type DateLike = string | Temporal<"PlainDate">;

type Unit = "years" | "months" | "weeks" | "days" | "hours" | "minutes" | "seconds" | "milliseconds";

/** ISO 8601 (`PT2H30M`), short text (`2h30m`, `2 days`) or amounts by unit. */
export type DurationLike = string | Temporal<"Duration"> | Optional<Record<Unit, number>>;

export type Dialect = Word<
  | "unix"
  | "quartz"
  | "aws"
  | "cloudflare"
  | "spring"
  | "kubernetes"
  | "node-cron"
  | "croniter"
  | "cron-parser"
  | "apscheduler"
>;

/** What becomes of a wall time that a clock change leaves out (`gap`) or repeats (`fold`). */
export type DstPolicy = Optional<{
  gap: Word<"skip" | "next" | "shift">;
  fold: Word<"first" | "last" | "both">;
}>;

/** Moves what falls on a `skip` date, by a convention or by a number of days until the date is clear. */
export interface Reschedule {
  readonly skip: CalendarLike;
  readonly by:
    | number
    | Word<"following" | "preceding" | "modified-following" | "modified-preceding" | "nearest">;
}

type Frequency = "secondly" | "minutely" | "hourly" | "daily" | "weekly" | "monthly" | "yearly";
type NumberedPart =
  `by${"second" | "minute" | "hour" | "monthday" | "yearday" | "weekno" | "month" | "setpos"}`;

/** The parts of a recurrence rule, as `parts()` gives them. Weekdays are `"mo"` to `"su"`, or numbered: `"-1fr"`. */
export type Parts = {
  freq: Frequency;
  interval?: number;
  count?: number;
  until?: string;
  byday?: string[];
  wkst?: string;
  rscale?: "gregorian";
  skip?: "omit" | "backward" | "forward";
} & { [Part in NumberedPart]?: number[] };

/** A recurrence rule: its text, iCalendar lines as text or a list, or its parts. */
export type RuleLike =
  | string
  | readonly string[]
  | ({ readonly freq: Word<Frequency> } & Optional<
      {
        interval: number;
        count: number;
        until: DocumentTime;
        byday: string | readonly string[];
        wkst: string;
        rscale: string;
        skip: string;
      } & Record<NumberedPart, number | readonly number[]>
    >);

/** Exactly one source (`cron`, `rrule`, `every`, `at`, `times`, `union`, `opens` or `closes`), and any other keys. */
export type ScheduleDocument = Optional<{
  cron: string;
  dialect: Dialect;
  /** What `H` in a cron expression is hashed from. */
  seed: string;
  rrule: RuleLike;
  every: DurationLike;
  at: DocumentTime | readonly DocumentTime[];
  /** Times of day, such as `"09:00"` or `"6:30 PM"`. */
  times: string | readonly (string | Temporal<"PlainTime">)[];
  union: readonly ScheduleLike[];
  /** Each opening of these hours. */
  opens: HoursLike;
  /** Each closing of these hours. */
  closes: HoursLike;
  /** Where `every` or a bare `rrule` counts from, in place of `start`. */
  anchor: DocumentTime;
  /** An IANA or Windows name, a fixed offset, or `"local"`. The default is UTC. */
  timezone: string;
  /** Named calendars, for this document and those nested in it. */
  calendars: Readonly<Record<string, CalendarLike>>;
  /** Keeps only the occurrences whose local date is in this calendar. */
  calendar: CalendarLike;
  reschedule: Reschedule;
  dst: DstPolicy;
  /** Added to each occurrence. It may be negative, as in `"-10m"`. */
  offset: DurationLike;
  /** Keeps only the occurrences at which these hours are open. */
  during: HoursLike;
  /** Schedules whose instants, or with `lasting` whose windows, are removed. A date or a range removes whole days. */
  except: readonly (ScheduleLike | DocumentTime)[];
  /** Inclusive. */
  start: DocumentTime;
  /** Inclusive; a date alone means its last moment. */
  end: DocumentTime;
  /** At most this many occurrences from `start`. */
  limit: number;
  /** Occurrences that are skipped (null) or moved, by their original wall time, or by date for all of that date's. */
  overrides: Readonly<Record<string, DocumentTime | null>>;
  /** The length of each occurrence. */
  lasting: DurationLike;
}>;

/** Text in any recognised form, a document, or a schedule. */
export type ScheduleLike = string | ScheduleDocument | Schedule;

/** A function from a year to its dates. Its answers are cached, and dates of other years are ignored. */
export type CodeCalendar = (year: number) => Iterable<DateLike>;

type Weekday = Word<"mon" | "tue" | "wed" | "thu" | "fri" | "sat" | "sun">;

/** A year of 52 or 53 weeks. */
export interface FiscalYear {
  /** The weeks in each month of a quarter, such as `[4, 5, 4]`. Only `per: "month"` needs it. */
  readonly weeks?: readonly number[] | null | undefined;
  /** The year ends on this weekday: the `last` one of `month`, or the one `nearest` to that month's end. */
  readonly ends: Weekday;
  readonly month: number | string;
  readonly rule: Word<"last" | "nearest">;
}

/** The title of each exported event. */
export type Summary = string | { readonly summary?: string | null | undefined };

/** Texts to look for, in any letter case, by an event's property: `{ summary: ["closed", "holiday"] }`. */
export type TextsByProperty = Readonly<Record<string, string | readonly string[]>>;

export type CalendarDocument = Optional<{
  /** Dates, and inclusive ranges such as `"2026-12-28/2026-12-31"`. */
  dates: readonly DateLike[];
  weekdays: readonly Weekday[];
  rrule: RuleLike;
  /** Days from Western Easter Sunday. */
  easter: number;
  /** The text of an iCalendar file. */
  ics: string;
  /** For `ics`: the zone that decides the dates of every timed event. */
  timezone: string;
  /** For `ics`: keeps the events in which each of these properties has one of its texts. */
  only: TextsByProperty;
  /** For `ics`: leaves out the events in which any of these properties has one of its texts. */
  without: TextsByProperty;
  /** For `ics`: `"skip"` leaves out events that cannot be read, and `lint` lists them. */
  invalid: Word<"error" | "skip">;
  /** The first date of each fiscal period that `per` names. */
  fiscal: FiscalYear;
  union: readonly CalendarLike[];
  intersection: readonly CalendarLike[];
  difference: readonly CalendarLike[];
  xor: readonly CalendarLike[];
  /** The calendar that `reschedule`, `offset` or `nth` works on. */
  source: CalendarLike;
  reschedule: Reschedule;
  offset: number;
  along: CalendarLike;
  nth: number | readonly number[];
  /** With `starts`, each date of that calendar begins a period. */
  per: Word<"week" | "month" | "quarter" | "year"> | { readonly starts: CalendarLike };
  /** Inclusive. */
  start: DateLike;
  /** Inclusive. */
  end: DateLike;
  /** The inclusive range of dates for which it is known, such as `"2026-01-01/2027-12-31"`. */
  covers: string;
}>;

/** A built-in or named calendar, a document, a function, or a calendar. */
export type CalendarLike = Word<"all" | "weekdays" | "weekends"> | CalendarDocument | CodeCalendar | Calendar;

/** A span such as `"09:00-17:00"`, or several. One that ends at or before its start runs past midnight. */
export type DayHours = string | readonly string[];

export type HoursDocument = {
  /** The spans of every date, or spans by weekday: `"sat"`, `"mon-fri"` or `"mon,wed"`. */
  readonly open: DayHours | Readonly<Record<string, DayHours>>;
} & Optional<{
  /** As for a schedule. Inside one, the default is the schedule's zone. */
  timezone: string;
  calendars: Readonly<Record<string, CalendarLike>>;
  /** Keeps only the spans of this calendar's dates. */
  calendar: CalendarLike;
  /** The spans of a date or an inclusive range, whatever `calendar` says. `[]` closes it. */
  overrides: Readonly<Record<string, DayHours>>;
}>;

export type HoursLike = HoursDocument | Hours;

/** Bounds on input and work, for services that take schedules from their customers. */
export type Limits = Optional<{
  /** Bytes in a cron expression or one rule. */
  expression: number;
  /** Bytes in a document or `.ics` text. */
  document: number;
  /** Levels of nested schedules and calendars. */
  depth: number;
  /** Occurrences in one listed result. */
  results: number;
  /** Bytes in an event. */
  event: number;
  /** Event and manual runs waiting for one job, and likewise its backfills. */
  requests: number;
  /** Partial sets of events that one job holds, and events in one of them. */
  sets: number;
  /** Undrained notices, before they are merged into counts. */
  notices: number;
  /** Work for one search. */
  steps: number;
  /** The shortest time allowed between two occurrences. */
  interval: DurationLike;
}>;
