/** Runs code calendars: only those that the user has agreed to, in a worker that can be stopped. */

import { computed, effect, signal } from "@preact/signals";
import { draft } from "../model/history.ts";
import { attempt } from "../model/result.ts";
import { codeResults, today } from "../model/state.ts";
import type { CodeResult } from "../queries/calendars.ts";
import { yearOf } from "../ui/dates.ts";

const TIME_LIMIT_SECONDS = 3;
export const YEARS_EACH_WAY = 10;
const TRUST_KEY = "kalends-playground trusted";
const MOST_TRUSTED = 50;

/** Bodies of a function from a year to its dates. */
export const TEMPLATES = {
  "Third Friday of each month": `const dates = [];
for (let month = 0; month < 12; month++) {
  const day = new Date(Date.UTC(year, month, 15));
  while (day.getUTCDay() !== 5) day.setUTCDate(day.getUTCDate() + 1);
  dates.push(day.toISOString().slice(0, 10));
}
return dates;`,
  "First working day after a holiday": `const holidays = ["01-01", "05-01", "12-25"].map((day) => year + "-" + day);
const text = (day) => day.toISOString().slice(0, 10);
return holidays.map((holiday) => {
  const day = new Date(holiday);
  while (holidays.includes(text(day)) || day.getUTCDay() % 6 === 0) {
    day.setUTCDate(day.getUTCDate() + 1);
  }
  return text(day);
});`,
  "The same dates every year": `return ["01-01", "07-04", "12-25"].map((day) => year + "-" + day);`,
};

const remembered = (): string[] =>
  attempt(() => JSON.parse(localStorage.getItem(TRUST_KEY) ?? "[]")).value ?? [];

/** The code on which Run was pressed in this browser. It is no part of the draft, so no link or file can add to it. */
const trusted = signal(remembered());

export function trust(code: string): void {
  trusted.value = [...new Set([code, ...trusted.value, ...remembered()])].slice(0, MOST_TRUSTED);
  attempt(() => localStorage.setItem(TRUST_KEY, JSON.stringify(trusted.value)));
}

/** Keeps the dates of each trusted code calendar, for the years around "now". */
export function followCode(): void {
  const firstYear = computed(() =>
    Math.min(Math.max(yearOf(today.value) - YEARS_EACH_WAY, 1), 9998 - 2 * YEARS_EACH_WAY),
  );
  const askedFrom = new Map<string, number>();
  effect(() => {
    const allowed = [...Object.values(TEMPLATES), ...trusted.value];
    const first = firstYear.value;
    for (const calendar of draft.calendars.value) {
      if (
        calendar.kind !== "code" ||
        !allowed.includes(calendar.code) ||
        askedFrom.get(calendar.code) === first
      )
        continue;
      askedFrom.set(calendar.code, first);
      run(calendar.code, first).then((result) => {
        if (askedFrom.get(calendar.code) === first)
          codeResults.value = new Map(codeResults.value).set(calendar.code, result);
      });
    }
  });
}

/** A `data:` worker has an origin of its own, so the code reaches neither the page nor the work that it keeps. */
function run(code: string, firstYear: number): Promise<CodeResult> {
  const years = Array.from({ length: 2 * YEARS_EACH_WAY + 1 }, (_, index) => firstYear + index);
  const script = `"use strict"; postMessage(null); const datesOf = (year) => {\n${code}\n};
    postMessage([${years}].map((year) => {
      const dates = datesOf(year);
      if (!dates?.[Symbol.iterator]) throw new TypeError("the code must return a list of dates");
      return [...dates];
    }));`;
  const worker = new Worker(
    `data:text/javascript;charset=utf-8,${encodeURIComponent(script.toWellFormed())}`,
  );
  return new Promise<CodeResult>((resolve) => {
    const tooSlow = { failure: `it was stopped after ${TIME_LIMIT_SECONDS} seconds` };
    worker.onmessage = ({ data }) => {
      // Its time counts from when it starts, which on a busy machine may be much later.
      if (data === null) setTimeout(resolve, TIME_LIMIT_SECONDS * 1000, tooSlow);
      else resolve({ firstYear, years: data });
    };
    worker.onerror = (event) => {
      event.preventDefault();
      resolve({ failure: event.message ?? "it could not be started" });
    };
  }).finally(() => worker.terminate());
}
