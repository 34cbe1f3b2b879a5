/** The editor's calendars as Kalends documents. */

import { Calendar, type CalendarDocument, KalendsError, Schedule } from "kalends";
import { type CalendarOf, type NamedCalendar, referencesOf } from "../model/draft.ts";
import { type Problem, plain } from "../model/result.ts";
import { newYear } from "../ui/dates.ts";

/** What a piece of code gave for each year from `firstYear`, or why it gave nothing. */
export type CodeResult = { firstYear: number; years: string[][] } | { failure: string };
export type CodeResults = ReadonlyMap<string, CodeResult>;

/** The `calendars` key for these names and all that they refer to. A fault in any other does not matter. */
export function calendarDocuments(
  calendars: NamedCalendar[],
  names: string[],
  results: CodeResults,
): Record<string, CalendarDocument> {
  const byName = new Map(calendars.map((calendar) => [calendar.name, calendar]));
  const needed = new Set(names);
  const entries: [string, CalendarDocument][] = [];
  for (const name of needed) {
    const calendar = byName.get(name);
    if (!calendar) continue;
    entries.push([name, documentOf(calendar, results)]);
    for (const reference of referencesOf(calendar)) needed.add(reference);
  }
  return Object.fromEntries(entries);
}

export const listOf = (text: string): string[] => text.split(",").flatMap((item) => item.trim() || []);

function documentOf(calendar: NamedCalendar, results: CodeResults): CalendarDocument {
  switch (calendar.kind) {
    case "dates":
      return { dates: calendar.dates };
    case "rule":
      return { rrule: calendar.rrule };
    case "ics":
      return filtered(calendar);
    case "combine":
      return { [calendar.operator]: [calendar.left, calendar.right] };
    case "reschedule":
      return { source: calendar.source, reschedule: { skip: calendar.skip, by: calendar.by } };
    case "code":
      return frozen(calendar.name, results.get(calendar.code));
  }
}

function filtered({ ics, property, only, without, skipsInvalid }: CalendarOf<"ics">): CalendarDocument {
  const filter = (text: string) => (listOf(text).length > 0 ? { [property]: listOf(text) } : undefined);
  return { ics, only: filter(only), without: filter(without), invalid: skipsInvalid ? "skip" : undefined };
}

/** Strictly, so that a query beyond the years that the code was asked for is an error and not a wrong answer. */
function frozen(name: string, result: CodeResult | undefined): CalendarDocument {
  if (!result) {
    throw new KalendsError("calendar_failed", `the code of "${name}" has not been run`, {
      hint: "read it under Calendars, and press Run if you trust it",
    });
  }
  if ("failure" in result)
    throw new KalendsError("calendar_failed", `the code of "${name}" failed: ${result.failure}`);
  const { firstYear, years } = result;
  const live = new Calendar((year) => years[year - firstYear] ?? []);
  return live
    .freeze(newYear(firstYear), newYear(firstYear + years.length), { strict: true })
    .toJSON() as CalendarDocument;
}

/** Names belong to a schedule, so this asks one that runs once a day. */
function datesIn(year: number, name: string, calendars: Record<string, CalendarDocument>): string[] {
  const daily = new Schedule("@daily", { calendars, calendar: name });
  return daily.between(newYear(year), newYear(year + 1)).map((time) => time.toISOString().slice(0, 10));
}

export function calendarYear(
  calendars: NamedCalendar[],
  results: CodeResults,
  name: string,
  year: number,
): { dates: string[]; warnings: Problem[] } {
  const documents = calendarDocuments(calendars, [name], results);
  const own = documents[name];
  const dates = datesIn(year, name, documents);
  return { dates, warnings: own?.invalid ? new Calendar(own).lint().map(plain) : [] };
}

export function calendarFile(
  calendars: NamedCalendar[],
  results: CodeResults,
  name: string,
  year: number,
): string {
  const { dates } = calendarYear(calendars, results, name, year);
  return new Calendar({ dates }).toICS(newYear(year), newYear(year + 1), name);
}
