/** Text for people. Times arrive as Kalends's local ISO text, so the browser's zone data plays no part. */

import { computed } from "@preact/signals";
import { draft } from "../model/history.ts";

function dateFormat(options: Intl.DateTimeFormatOptions): (iso: string) => string {
  const format = computed(() => {
    const language = draft.language.value;
    return new Intl.DateTimeFormat(language === "en" ? "en-GB" : language, { ...options, timeZone: "UTC" });
  });
  return (iso) => format.value.format(new Date(iso.slice(0, 10))).replace(",", "");
}

export const longDate = dateFormat({ dateStyle: "full" });
export const shortDate = dateFormat({ weekday: "short", day: "numeric", month: "short", year: "numeric" });
export const dateWithoutYear = dateFormat({ weekday: "short", day: "numeric", month: "short" });
export const dayAndMonth = dateFormat({ day: "numeric", month: "short" });
export const monthName = dateFormat({ month: "long" });
export const weekdayLetter = dateFormat({ weekday: "narrow" });

const OFFSET = /(Z|[+-][\d:]+)$/;

/** On the user's choice of clock, with seconds only if there are any. */
export function timeOfDay(local: string): string {
  const time = local
    .slice(11)
    .replace(OFFSET, "")
    .replace(/(?<=:\d\d):00$/, "");
  if (draft.clock.value === "24") return time;
  const hour = Number(time.slice(0, 2));
  return `${hour % 12 || 12}${time.slice(2)}\u00a0${hour < 12 ? "AM" : "PM"}`;
}

export const dateAndTime = (local: string): string => `${shortDate(local)}, ${timeOfDay(local)}`;

export function offsetOf(local: string): string {
  return `UTC${OFFSET.exec(local)?.[0].replace("Z", "+00:00").replace("-", "−")}`;
}

const UNITS = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["min", 60_000],
  ["s", 1000],
  ["ms", 1],
] as const;

/** In its two largest units, as in "3 d 4 h". */
export function duration(milliseconds: number): string {
  const amounts = UNITS.map(([unit, size], index) => {
    const larger = UNITS[index - 1]?.[1] ?? Number.POSITIVE_INFINITY;
    return { unit, amount: Math.floor((milliseconds % larger) / size) };
  });
  const largest = amounts.findIndex(({ amount }) => amount > 0);
  const shown = amounts.slice(largest, largest + 2).filter(({ amount }) => amount > 0);
  return shown.map(({ unit, amount }) => `${amount} ${unit}`).join(" ") || "0 s";
}

export function relative(milliseconds: number): string {
  const length = duration(Math.ceil(Math.abs(milliseconds) / 1000) * 1000);
  return milliseconds > 0 ? `in ${length}` : milliseconds < 0 ? `${length} ago` : "now";
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
