/** Everything that the user can set. It is plain data, which links, files and the undo history all hold. */

import type * as kalends from "kalends";
import * as v from "valibot";

/** A copy, since importing the package's own list would bring its wasm to the main thread. */
export const DIALECTS: typeof kalends.DIALECTS = [
  "unix",
  "quartz",
  "aws",
  "cloudflare",
  "spring",
  "kubernetes",
  "node-cron",
  "croniter",
  "cron-parser",
  "apscheduler",
];
const VIEWS = ["runs", "year", "calendars", "hours", "clocks", "simulator", "export"] as const;
export const LANGUAGES = ["en", "de", "es", "fr", "it", "ja", "nl", "pl", "pt", "ru", "zh"] as const;
export const OPERATORS = ["union", "intersection", "difference", "xor"] as const;
export const PROPERTIES = ["summary", "description", "categories", "location"] as const;
export const GAPS = ["skip", "next", "shift"] as const;
export const FOLDS = ["first", "last", "both"] as const;
export const OVERLAPS = ["skip", "allow", "queue", "replace"] as const;
export const CATCHUPS = ["all", "latest"] as const;

const name = v.string();
const move = v.union([v.string(), v.number()]);
const text = (fallback = "") => v.optional(v.string(), fallback);
const flag = v.optional(v.boolean(), false);

const calendarSchema = v.variant("kind", [
  v.object({ kind: v.literal("dates"), name, dates: v.array(v.string()) }),
  v.object({ kind: v.literal("rule"), name, rrule: v.string() }),
  v.object({ kind: v.literal("combine"), name, operator: v.picklist(OPERATORS), left: name, right: name }),
  v.object({ kind: v.literal("reschedule"), name, source: name, skip: name, by: move }),
  v.object({ kind: v.literal("code"), name, code: v.string() }),
  v.object({
    kind: v.literal("ics"),
    name,
    ics: v.string(),
    /** The property in which `only` and `without` are looked for. Commas part their texts. */
    property: v.optional(v.picklist(PROPERTIES), "summary"),
    only: text(),
    without: text(),
    skipsInvalid: flag,
  }),
]);

/** Durations are as typed, and empty for none. */
const jobSchema = v.object({
  takes: text("10m"),
  overlap: v.optional(v.picklist(OVERLAPS), "skip"),
  catchup: v.optional(v.picklist(CATCHUPS), "all"),
  grace: text(),
  timeout: text(),
  retryAfter: text(),
  fails: flag,
  crashes: flag,
  crashAfter: text("5m"),
  downFor: text("3 days"),
});

const OFFICE_WEEK = [...Array<string>(5).fill("09:00-17:00"), "", ""];

/** Commas part the spans of a day. */
const hoursSchema = v.object({
  week: v.optional(v.pipe(v.array(v.string()), v.length(7)), OFFICE_WEEK),
  closedOn: text(),
  special: v.optional(v.array(v.object({ date: v.string(), spans: v.string() })), []),
  limitsRuns: flag,
});

/** Links leave out what is at its default, so changing a default changes what old links mean. */
const draftSchema = v.object({
  text: text(),
  entry: v.optional(v.picklist(["text", "picker"]), "text"),
  dialect: v.optional(v.picklist(DIALECTS), "unix"),
  timezone: text("UTC"),
  /** These three are wall times in the schedule's zone. With no `now`, the page follows the clock. */
  now: text(),
  start: text(),
  end: text(),
  clock: v.optional(v.picklist(["24", "12"]), "24"),
  language: v.optional(v.picklist(LANGUAGES), "en"),
  view: v.optional(v.picklist(VIEWS), "runs"),
  calendars: v.optional(v.array(calendarSchema), []),
  /** The name of the calendar to run on. */
  calendar: text(),
  /** The name of the calendar to move runs off. */
  skip: text(),
  by: v.optional(move, "following"),
  gap: v.optional(v.picklist(["", ...GAPS]), ""),
  fold: v.optional(v.picklist(["", ...FOLDS]), ""),
  overrides: v.optional(v.record(v.string(), v.nullable(v.string())), {}),
  hours: v.optional(hoursSchema, {}),
  deadline: v.optional(v.object({ from: text(), after: text("8h") }), {}),
  job: v.optional(jobSchema, {}),
});

export type Draft = v.InferOutput<typeof draftSchema>;
export type View = Draft["view"];
export type Move = Draft["by"];
export type Job = Draft["job"];
export type Language = Draft["language"];
export type NamedCalendar = Draft["calendars"][number];
export type CalendarOf<Kind> = Extract<NamedCalendar, { kind: Kind }>;

export const BLANK: Draft = v.parse(draftSchema, {});

export const BUILT_IN_CALENDARS = ["all", "weekdays", "weekends"];

/** The names of the calendars that this one is built from. */
export function referencesOf(calendar: NamedCalendar): string[] {
  if (calendar.kind === "combine") return [calendar.left, calendar.right];
  return calendar.kind === "reschedule" ? [calendar.source, calendar.skip] : [];
}

/** Empty calendars with these names, for what depends on the names alone. */
export function namesOnly(calendars: NamedCalendar[]): Record<string, kalends.CalendarDocument> {
  return Object.fromEntries(calendars.map(({ name }) => [name, { dates: [] }]));
}

/** @throws Error, naming the key at fault, if the value is no draft. */
export function toDraft(value: unknown): Draft {
  const { success, output, issues } = v.safeParse(draftSchema, value);
  if (success) return output;
  throw new Error(`"${v.getDotPath(issues[0])}" cannot be ${issues[0].received.slice(0, 80)}`);
}

/** The keys of `draft` that are not as in `base`. */
export function differences(draft: Draft, base: Draft): Partial<Draft> {
  const differs = (one: unknown, other: unknown): boolean =>
    one !== other && JSON.stringify(one) !== JSON.stringify(other);
  return Object.fromEntries(
    Object.entries(draft).filter(([key, value]) => differs(value, base[key as keyof Draft])),
  );
}
