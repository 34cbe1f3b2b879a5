import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { CalendarOf } from "../model/draft.ts";
import { Button, Field, Select } from "../ui/controls.tsx";
import { addDays, DAY, newYear, WEEKDAYS, weekdayOf, yearOf } from "../ui/dates.ts";
import { counted } from "../ui/format.ts";
import { editCalendar } from "./actions.ts";

/** Days of the week, from 0 for Monday. */
const SELECTIONS: Record<string, number[]> = {
  "Every day": [0, 1, 2, 3, 4, 5, 6],
  Weekdays: [0, 1, 2, 3, 4],
  Weekends: [5, 6],
  ...Object.fromEntries(WEEKDAYS.map((day, index) => [`${day}s`, [index]])),
};

/** A list of dates is the wrong tool past this: a rule or a built-in calendar has no end. */
const LONGEST_RANGE_YEARS = 30;

/** The dates from one to another, both included, in either order; none if that is too long. */
export function datesBetween(one: string, other: string): string[] {
  const [first, last] = one < other ? [one, other] : [other, one];
  if (!first || yearOf(last) - yearOf(first) > LONGEST_RANGE_YEARS) return [];
  const length = (Date.parse(last) - Date.parse(first)) / DAY + 1;
  return Array.from({ length }, (_, index) => addDays(first, index));
}

export function setDates(calendar: CalendarOf<"dates">, dates: string[], included: boolean): void {
  const all = new Set(calendar.dates);
  for (const date of dates) all[included ? "add" : "delete"](date);
  editCalendar(calendar, { dates: [...all].sort() });
}

/** Adds or clears many dates at once. The range starts as the year on show. */
export function DatesForm({ calendar, year }: { calendar: CalendarOf<"dates">; year: number }): JSX.Element {
  const [from, setFrom] = useState(newYear(year));
  const [to, setTo] = useState(addDays(newYear(year + 1), -1));
  const [selection, setSelection] = useState("Every day");
  const listed = new Set(calendar.dates);
  const chosen = datesBetween(from, to).filter((date) => SELECTIONS[selection]?.includes(weekdayOf(date)));
  const present = chosen.filter((date) => listed.has(date)).length;
  return (
    <>
      <div class="row">
        <Field label="From" type="date" value={from} onInput={setFrom} />
        <Field label="To" type="date" value={to} onInput={setTo} />
        <Select label="Days" value={selection} options={Object.keys(SELECTIONS)} onChange={setSelection} />
      </div>
      <div class="row">
        <Button disabled={present === chosen.length} onPress={() => setDates(calendar, chosen, true)}>
          Add {counted(chosen.length - present, "date")}
        </Button>
        <Button disabled={present === 0} onPress={() => setDates(calendar, chosen, false)}>
          Clear {counted(present, "date")}
        </Button>
        {Math.abs(yearOf(to) - yearOf(from)) > LONGEST_RANGE_YEARS && (
          <small>For more than {LONGEST_RANGE_YEARS} years, use a rule.</small>
        )}
      </div>
    </>
  );
}
