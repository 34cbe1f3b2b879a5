/** The hours editor's settings as `Hours`, and what they answer. */

import { Hours, type HoursDocument, localTime } from "kalends";
import type { Draft } from "../model/draft.ts";
import { addDays, WEEKDAYS, weekdayOf } from "../ui/dates.ts";
import { instantOf } from "./build.ts";
import { type CodeResults, calendarDocuments, listOf } from "./calendars.ts";
import { describeOptions, type Wording } from "./reading.ts";
import { json } from "./snippets.ts";

const MOST_LISTED = 10;

export interface HoursRecipe extends Pick<Draft, "hours" | "calendars"> {
  codeResults: CodeResults;
  timezone: string;
}

export interface OpenSpan {
  start: string;
  end: string;
  length: number;
}

const spansOf = (text: string): string[] => (/^\s*closed\s*$/i.test(text) ? [] : listOf(text));

export function hoursDocument({ week, closedOn, special }: Draft["hours"]): HoursDocument {
  const open = WEEKDAYS.map(
    (day, index) => [day.slice(0, 3).toLowerCase(), spansOf(week[index] ?? "")] as const,
  );
  const overrides = special.filter(({ date }) => date).map(({ date, spans }) => [date, spansOf(spans)]);
  return {
    open: Object.fromEntries(open),
    calendar: closedOn ? { difference: ["all", closedOn] } : undefined,
    overrides: overrides.length > 0 ? Object.fromEntries(overrides) : undefined,
  };
}

function buildHours({ hours, calendars, codeResults, timezone }: HoursRecipe): Hours {
  const named = calendarDocuments(calendars, [hours.closedOn], codeResults);
  return new Hours(hoursDocument(hours), { timezone, calendars: named });
}

function spansBetween(hours: Hours, from: string | number, to: string | number): OpenSpan[] {
  const local = (time: Date): string => localTime(time, hours.timezone);
  return hours
    .between(from, to)
    .map(([start, end]) => ({ start: local(start), end: local(end), length: +end - +start }));
}

export interface OpenWeek {
  description: string;
  document: string;
  /** The open spans of each day of an ordinary week, from Monday. */
  days: OpenSpan[][];
}

export async function openWeek(recipe: HoursRecipe, wording: Wording, today: string): Promise<OpenWeek> {
  const hours = buildHours(recipe);
  const ordinary = new Hours({ open: hoursDocument(recipe.hours).open });
  const dates = WEEKDAYS.map((_, index) => addDays(today, index - weekdayOf(today)));
  return {
    description: hours.describe(await describeOptions(wording)),
    document: json(hours.toJSON()),
    days: dates.map((date) => spansBetween(ordinary, date, addDays(date, 1))),
  };
}

export interface Deadline {
  /** Undefined if the hours never open for that long. */
  due: string | undefined;
  /** The first few open spans that count towards it. */
  spans: OpenSpan[];
  unlisted: number;
}

export function deadline(recipe: HoursRecipe, from: string, after: string): Deadline {
  const hours = buildHours(recipe);
  const start = instantOf(from, hours.timezone);
  const due = hours.add(start, after)?.getTime();
  if (due === undefined) return { due, spans: [], unlisted: 0 };
  const spans = spansBetween(hours, Math.min(start, due), Math.max(start, due));
  return {
    due: localTime(due, hours.timezone),
    spans: spans.slice(0, MOST_LISTED),
    unlisted: Math.max(0, spans.length - MOST_LISTED),
  };
}
