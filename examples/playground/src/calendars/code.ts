/** Runs a code calendar in a worker, which cannot touch the page and can be stopped. */

import { codeResults, today } from "../model/state.ts";
import { yearOf } from "../ui/dates.ts";

const TIME_LIMIT_SECONDS = 3;
export const YEARS_EACH_WAY = 10;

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

/** Call this only when the user asks: code may have come from a link. */
export async function runCode(code: string): Promise<void> {
  const first = yearOf(today.value) - YEARS_EACH_WAY;
  const years = Array.from({ length: 2 * YEARS_EACH_WAY + 1 }, (_, index) => first + index);
  const script = `const datesOf = (year) => {\n${code}\n};
    postMessage([${years}].flatMap((year) => {
      const dates = datesOf(year);
      if (!dates?.[Symbol.iterator]) throw new TypeError("the code must return a list of dates");
      return [...dates];
    }));`;
  const url = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
  const worker = new Worker(url);
  try {
    const dates = await new Promise<string[]>((resolve, reject) => {
      worker.onmessage = ({ data }) => resolve(data);
      worker.onerror = (event) => {
        event.preventDefault();
        reject(new Error(event.message));
      };
      const tooSlow = new Error(`the code was stopped after ${TIME_LIMIT_SECONDS} seconds`);
      setTimeout(reject, TIME_LIMIT_SECONDS * 1000, tooSlow);
    });
    codeResults.value = new Map(codeResults.value).set(code, dates);
  } finally {
    worker.terminate();
    URL.revokeObjectURL(url);
  }
}
