import type { JSX } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import { draft } from "../model/history.ts";
import { today } from "../model/state.ts";
import { Stepper } from "./controls.tsx";
import { addDays, datesOfYear, newYear, WEEKDAYS, weekdayOf, yearOf } from "./dates.ts";
import { longDate, monthName, weekdayLetter } from "./format.ts";

export interface DayLook {
  class: string;
  /** What the colours say, in words. */
  label?: string | undefined;
  pressed?: boolean | undefined;
}

interface Props {
  year: number;
  look(date: string): DayLook;
  /** `from` is the date picked before, if Shift was held. */
  onPick?: ((date: string, from: string | undefined) => void) | undefined;
}

const DAYS_BY_KEY: Record<string, number> = {
  ArrowLeft: -1,
  ArrowRight: 1,
  ArrowUp: -7,
  ArrowDown: 7,
  PageUp: -28,
  PageDown: 28,
};

/** Twelve months of date buttons. They are one tab stop, and the arrow keys move between them. */
export function YearGrid({ year, look, onPick }: Props): JSX.Element {
  const grid = useRef<HTMLDivElement>(null);
  const picked = useRef<string | undefined>(undefined);
  const [focused, setFocused] = useState(today.value);
  const tabStop = yearOf(focused) === year ? focused : newYear(year);
  const language = draft.language.value;
  const months = useMemo(() => {
    const days = datesOfYear(year).map((date) => ({ date, name: longDate(date) }));
    return [...Map.groupBy(days, ({ date }) => `${date.slice(0, 8)}01`)];
  }, [year, language]);

  function onKeyDown(event: KeyboardEvent, date: string): void {
    const days = DAYS_BY_KEY[event.key];
    if (days === undefined) return;
    event.preventDefault();
    grid.current?.querySelector<HTMLElement>(`[value="${addDays(date, days)}"]`)?.focus();
  }

  function day({ date, name }: { date: string; name: string }): JSX.Element {
    const { class: classes, label, pressed } = look(date);
    const title = label ? `${name}: ${label}` : name;
    return (
      <button
        key={date}
        type="button"
        value={date}
        class={`day ${classes}`}
        style={{ gridColumn: String(weekdayOf(date) + 1) }}
        title={title}
        aria-label={title}
        aria-pressed={pressed}
        aria-disabled={!onPick}
        aria-current={date === today.value ? "date" : undefined}
        tabIndex={date === tabStop ? 0 : -1}
        onFocus={() => setFocused(date)}
        onKeyDown={(event) => onKeyDown(event, date)}
        onClick={(event) => {
          onPick?.(date, event.shiftKey ? picked.current : undefined);
          picked.current = date;
        }}
      >
        {Number(date.slice(8))}
      </button>
    );
  }

  return (
    <div class="year" lang={language} ref={grid}>
      {months.map(([first, days]) => (
        <div key={first} class="month">
          <h3>{monthName(first)}</h3>
          {WEEKDAYS.map((weekday, index) => (
            <span key={weekday} aria-hidden="true">
              {weekdayLetter(addDays(first, index + 7 - weekdayOf(first)))}
            </span>
          ))}
          {days.map(day)}
        </div>
      ))}
    </div>
  );
}

/** The year on show and its stepper. It returns to the year of "now" whenever that changes. */
export function useYear(): [year: number, stepper: JSX.Element] {
  const thisYear = yearOf(today.value);
  const [chosen, setChosen] = useState({ thisYear, year: thisYear });
  const year = chosen.thisYear === thisYear ? chosen.year : thisYear;
  const step = (by: number): void => setChosen({ thisYear, year: year + by });
  const stepper = (
    <Stepper noun="year" hasPrevious={year > 1} hasNext={year < 9998} onStep={step}>
      <output>{year}</output>
    </Stepper>
  );
  return [year, stepper];
}
