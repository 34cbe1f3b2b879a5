/** The editor's calendars as Kalends documents. */

import { type CalendarDocument, KalendsError, Schedule } from "kalends";
import type { NamedCalendar } from "../model/draft.ts";
import { newYear } from "../ui/dates.ts";

export const BUILT_IN = ["all", "weekdays", "weekends"];

/** The dates that each piece of code gave when it was run. */
export type CodeResults = ReadonlyMap<string, string[]>;

export function referencesOf(calendar: NamedCalendar): string[] {
  if (calendar.kind === "combine") return [calendar.left, calendar.right];
  return calendar.kind === "reschedule" ? [calendar.source, calendar.skip] : [];
}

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

function documentOf(calendar: NamedCalendar, results: CodeResults): CalendarDocument {
  switch (calendar.kind) {
    case "dates":
      return { dates: calendar.dates };
    case "rule":
      return { rrule: calendar.rrule };
    case "ics":
      return { ics: calendar.ics };
    case "combine":
      return { [calendar.operator]: [calendar.left, calendar.right] };
    case "reschedule":
      return { source: calendar.source, reschedule: { skip: calendar.skip, by: calendar.by } };
    case "code": {
      const dates = results.get(calendar.code);
      if (dates) return { dates };
      throw new KalendsError("calendar_failed", `the code of "${calendar.name}" has not been run`, {
        hint: "read it under Calendars, and press Run if you trust it",
      });
    }
  }
}

/** A calendar's dates in one year. Names belong to a schedule, so this asks one that runs once a day. */
export function datesIn(year: number, name: string, calendars: Record<string, CalendarDocument>): string[] {
  const daily = new Schedule("@daily", { calendars, calendar: name });
  return daily.between(newYear(year), newYear(year + 1)).map((time) => time.toISOString().slice(0, 10));
}
