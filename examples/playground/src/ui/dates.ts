/** Laying out `YYYY-MM-DD` dates on a page. They have no zone, so UTC stands in for one. */

export const WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

export const DAY = 86_400_000;

export function addDays(date: string, days: number): string {
  return new Date(Date.parse(date) + days * DAY).toISOString().slice(0, 10);
}

/** 0 for Monday. */
export function weekdayOf(date: string): number {
  return (new Date(date).getUTCDay() + 6) % 7;
}

export function yearOf(date: string): number {
  return Number(date.slice(0, 4));
}

export function newYear(year: number): string {
  return `${String(year).padStart(4, "0")}-01-01`;
}

export function datesOfYear(year: number): string[] {
  const dates = Array.from({ length: 366 }, (_, index) => addDays(newYear(year), index));
  return dates.filter((date) => yearOf(date) === year);
}
