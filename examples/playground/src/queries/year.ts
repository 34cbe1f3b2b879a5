/** What a schedule does on each date, and edits of single runs. */

import { applyEdits, modify } from "jsonc-parser";
import { type Explanation, localTime, type Schedule } from "kalends";
import type { Draft } from "../model/draft.ts";
import { addDays, datesOfYear } from "../ui/dates.ts";
import { build, instantOf, type Recipe } from "./build.ts";
import { readInput, withPlainSpaces } from "./input.ts";

const MOST_LISTED = 6;

export type Change = "excluded" | "skipped" | "moved-away" | "moved-here";

export interface Day {
  runs: number;
  change: Change | undefined;
}

/** A run that was skipped, or moved `to` another time. Times are wall times, or dates for all of a date's runs. */
export interface Edit {
  key: string;
  from: string;
  to: string | null;
}

function editsOf(schedule: Schedule): Edit[] {
  const wall = (time: string): string => (time.endsWith("Z") ? localTime(time, schedule.timezone) : time);
  return Object.entries(schedule.toJSON().overrides ?? {}).map(([key, to]) => ({
    key,
    from: wall(key),
    to: to === null ? null : wall(String(to)),
  }));
}

export async function year(recipe: Recipe, number: number): Promise<Map<string, Day>> {
  const { schedule } = await build(recipe);
  const edits = editsOf(schedule);
  const edited = new Map<string, Change>([
    ...edits.map(({ from, to }): [string, Change] => [from.slice(0, 10), to ? "moved-away" : "skipped"]),
    ...edits.flatMap(({ to }): [string, Change][] => (to ? [[to.slice(0, 10), "moved-here"]] : [])),
  ]);
  const dayOf = (date: string): Day => {
    const runs = schedule.count(date, addDays(date, 1));
    const { code } = schedule.explain(date);
    if (edited.has(date) && (runs > 0 || code === "overrides")) return { runs, change: edited.get(date) };
    if (code === "reschedule") return { runs, change: runs > 0 ? "moved-here" : "moved-away" };
    const isExcluded = runs === 0 && ["calendar", "except", "during"].includes(code);
    return { runs, change: isExcluded ? "excluded" : undefined };
  };
  return new Map(datesOfYear(number).map((date) => [date, dayOf(date)]));
}

export interface DayDetail extends Explanation {
  date: string;
  /** The date's first few runs, from the time of day that was asked about. */
  runs: { time: number; local: string }[];
  unlisted: number;
  edits: Edit[];
}

export async function day(recipe: Recipe, date: string, timeOfDay: string): Promise<DayDetail> {
  const { schedule } = await build(recipe);
  const asked = timeOfDay ? `${date}T${timeOfDay}` : date;
  const count = schedule.count(asked, addDays(date, 1));
  const listed = schedule.preview(Math.min(count, MOST_LISTED), instantOf(asked, schedule.timezone) - 1);
  return {
    ...schedule.explain(asked),
    date,
    runs: listed.map(({ time, local }) => ({ time: time.getTime(), local })),
    unlisted: count - listed.length,
    edits: editsOf(schedule).filter(({ from, to }) => from.startsWith(date) || to?.startsWith(date)),
  };
}

export type RunEdit = ["skip", time: number] | ["move", time: number, to: string] | ["restore", key: string];

/** The changes to the draft. A typed document takes the edit into its own `overrides`. */
export async function editRun(recipe: Recipe, edit: RunEdit): Promise<Partial<Draft>> {
  const { schedule } = await build(recipe);
  const overrides = overridesAfter(schedule, edit);
  if (!readInput(recipe.text, recipe.dialect).document) return { overrides };
  const value = Object.keys(overrides).length > 0 ? overrides : undefined;
  const formattingOptions = { insertSpaces: true, tabSize: 2 };
  const text = withPlainSpaces(recipe.text);
  return { text: applyEdits(text, modify(text, ["overrides"], value, { formattingOptions })), overrides: {} };
}

function overridesAfter(schedule: Schedule, edit: RunEdit): Draft["overrides"] {
  const of = (edited: Schedule) => (edited.toJSON().overrides ?? {}) as Draft["overrides"];
  if (edit[0] === "skip") return of(schedule.skip(edit[1]));
  if (edit[0] === "move") return of(schedule.move(edit[1], edit[2]));
  // By its key, and not by `restore`, which would take a run that was moved to that time for the one that left it.
  const { [edit[1]]: _, ...others } = of(schedule);
  return others;
}
