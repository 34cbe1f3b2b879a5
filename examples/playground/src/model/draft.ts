/** Everything that the user can set. It is all plain data, and a share link carries it. */

import { DIALECTS } from "kalends";
import * as v from "valibot";

export const VIEWS = ["runs", "clocks", "calendars", "simulator", "export"] as const;
export const OPERATORS = ["union", "intersection", "difference", "xor"] as const;
export const GAPS = ["skip", "next", "shift"] as const;
export const FOLDS = ["first", "last", "both"] as const;
export const OVERLAPS = ["skip", "allow", "queue", "replace"] as const;
export const CATCHUPS = ["all", "latest"] as const;

/** The longest of each simulator setting, in gaps between runs, so that the sliders suit any schedule. */
export const SIMULATION_RANGES = { runLength: 3, downFrom: 10, downFor: 8, grace: 4 };

const name = v.string();
const move = v.union([v.string(), v.number()]);
const gaps = (most: number) => v.pipe(v.number(), v.minValue(0), v.maxValue(most));

const calendarSchema = v.variant("kind", [
  v.object({ kind: v.literal("dates"), name, dates: v.array(v.string()) }),
  v.object({ kind: v.literal("rule"), name, rrule: v.string() }),
  v.object({ kind: v.literal("combine"), name, operator: v.picklist(OPERATORS), left: name, right: name }),
  v.object({ kind: v.literal("reschedule"), name, source: name, skip: name, by: move }),
  v.object({ kind: v.literal("code"), name, code: v.string() }),
  v.object({ kind: v.literal("ics"), name, ics: v.string() }),
]);

const simulationSchema = v.object({
  runLength: v.optional(gaps(SIMULATION_RANGES.runLength), 0.5),
  downFrom: v.optional(gaps(SIMULATION_RANGES.downFrom), 2.25),
  downFor: v.optional(gaps(SIMULATION_RANGES.downFor), 3),
  grace: v.optional(gaps(SIMULATION_RANGES.grace), 0),
  overlap: v.optional(v.picklist(OVERLAPS), "skip"),
  catchup: v.optional(v.picklist(CATCHUPS), "all"),
});

/** Links leave out what is at its default, so changing a default changes what old links mean. */
export const draftSchema = v.object({
  text: v.optional(v.string(), ""),
  dialect: v.optional(v.picklist(DIALECTS), "unix"),
  timezone: v.optional(v.string(), "UTC"),
  /** Wall time in the schedule's zone; empty to follow the clock. */
  now: v.optional(v.string(), ""),
  clock: v.optional(v.picklist(["24", "12"]), "24"),
  view: v.optional(v.picklist(VIEWS), "runs"),
  calendars: v.optional(v.array(calendarSchema), []),
  /** The name of the calendar to run on; empty for none. */
  calendar: v.optional(name, ""),
  /** The name of the calendar to move runs off; empty for none. */
  skip: v.optional(name, ""),
  by: v.optional(move, "following"),
  gap: v.optional(v.picklist(["", ...GAPS]), ""),
  fold: v.optional(v.picklist(["", ...FOLDS]), ""),
  simulation: v.optional(simulationSchema, {}),
});

export type Draft = v.InferOutput<typeof draftSchema>;
export type View = Draft["view"];
export type Move = Draft["by"];
export type Simulation = Draft["simulation"];
export type NamedCalendar = Draft["calendars"][number];
export type CalendarOf<Kind> = Extract<NamedCalendar, { kind: Kind }>;

export const BLANK: Draft = v.parse(draftSchema, {});
