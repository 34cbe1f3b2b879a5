import { Calendar } from "kalends";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { CalendarOf } from "../model/draft.ts";
import { attempt } from "../model/result.ts";
import { addDays, newYear, WEEKDAYS, yearOf } from "../ui/dates.ts";
import { editCalendar } from "./actions.ts";

const SELECTORS = {
  "Every day": new Calendar("all"),
  Weekdays: new Calendar("weekdays"),
  Weekends: new Calendar("weekends"),
  ...Object.fromEntries(WEEKDAYS.map((day) => [day.slice(0, 3), new Calendar({ weekdays: [day] })])),
};

/** A list of dates is the wrong tool past this: a rule or a built-in calendar has no end. */
const LONGEST_RANGE_YEARS = 30;

/** The selector's dates from one date to another, both included, in either order; none if that is too long. */
export function datesBetween(one: string, other: string, selector = SELECTORS["Every day"]): string[] {
  const [first, last] = one < other ? [one, other] : [other, one];
  if (yearOf(last) - yearOf(first) > LONGEST_RANGE_YEARS) return [];
  return selector.between(first, addDays(last, 1));
}

export function setDates(calendar: CalendarOf<"dates">, dates: string[], included: boolean): void {
  const all = new Set(calendar.dates);
  for (const date of dates) all[included ? "add" : "delete"](date);
  editCalendar(calendar, { dates: [...all].sort() });
}

/** Selectors that add or remove many dates at once. The range starts as the year on show. */
export function DatesForm({ calendar, year }: { calendar: CalendarOf<"dates">; year: number }): JSX.Element {
  const [from, setFrom] = useState(newYear(year));
  const [to, setTo] = useState(addDays(newYear(year + 1), -1));
  const chosen = new Set(calendar.dates);
  return (
    <div class="row">
      <label class="control">
        From
        <input type="date" value={from} onInput={(event) => setFrom(event.currentTarget.value)} />
      </label>
      <label class="control">
        To
        <input type="date" value={to} onInput={(event) => setTo(event.currentTarget.value)} />
      </label>
      <div class="chips">
        {Object.entries(SELECTORS).map(([name, selector]) => {
          const dates = attempt(() => datesBetween(from, to, selector)).value ?? [];
          const hasAll = dates.length > 0 && dates.every((date) => chosen.has(date));
          return (
            <button
              key={name}
              type="button"
              class="chip"
              aria-pressed={hasAll}
              disabled={dates.length === 0}
              onClick={() => setDates(calendar, dates, !hasAll)}
            >
              {name}
            </button>
          );
        })}
        <button type="button" class="chip" onClick={() => editCalendar(calendar, { dates: [] })}>
          Clear
        </button>
      </div>
    </div>
  );
}
