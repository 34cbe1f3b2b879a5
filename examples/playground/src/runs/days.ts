/** What a schedule does on each date of a year. */

import { Schedule, type ScheduleDocument } from "kalends";
import { addDays } from "../ui/dates.ts";

export interface Day {
  runs: number;
  change: "excluded" | "moved-away" | "moved-here" | undefined;
}

/** The document's own sources, before any calendar, move or exception. A key that is null counts as absent. */
function sourceOf(document: ScheduleDocument): ScheduleDocument {
  const union = document.union?.map((member) => sourceOf(member as ScheduleDocument));
  return { ...document, union, calendar: null, reschedule: null, except: null, limit: null };
}

export function dayReader(schedule: Schedule): (date: string) => Day {
  const source = new Schedule(sourceOf(schedule.toJSON()));
  const isPlain = source.equals(schedule);
  return (date) => {
    const runs = schedule.count(date, addDays(date, 1));
    if (isPlain || (runs === 0 && source.count(date, addDays(date, 1)) === 0))
      return { runs, change: undefined };
    const { code } = schedule.explain(date);
    if (code === "reschedule") return { runs, change: runs > 0 ? "moved-here" : "moved-away" };
    return {
      runs,
      change: runs === 0 && (code === "calendar" || code === "except") ? "excluded" : undefined,
    };
  };
}
