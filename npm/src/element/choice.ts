/** What the picker can show, and how that is written in a document. */

import { type CalendarLike, KalendsError, Schedule, type ScheduleDocument } from "../entries/index.js";

export const REPEATS = ["minutes", "daily", "weekly", "monthly", "yearly", "working"] as const;
export const WEEKDAYS = ["MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN"] as const;
export const LAST = -1;

/** Every control has a value, also those that `repeat` does not use. */
export interface Choice {
  readonly repeat: (typeof REPEATS)[number];
  readonly minutes: number;
  /** `HH:MM` */
  readonly time: string;
  readonly weekdays: readonly string[];
  /** Which `weekday` of the month it is, or 0 if it goes by `day`. */
  readonly week: number;
  readonly weekday: string;
  readonly day: number;
  readonly month: number;
  /** Which working day of each month it is, or 0 for all. */
  readonly nth: number;
}

export const FIRST_CHOICE: Choice = {
  repeat: "daily",
  minutes: 15,
  time: "09:00",
  weekdays: ["MON"],
  week: 0,
  weekday: "MON",
  day: 1,
  month: 1,
  nth: 0,
};

/** The keys for a choice. Working days leave out the calendar named `holidays`, if there is one. */
export function written(choice: Choice, hasHolidays: boolean): ScheduleDocument {
  const { repeat, minutes, week, weekday, day } = choice;
  if (repeat === "minutes") {
    if (minutes < 60 && 60 % minutes === 0) return { cron: `*/${minutes} * * * *` };
    const isOnTheClock = minutes % 60 === 0 && minutes < 1440 && 1440 % minutes === 0;
    return isOnTheClock ? { cron: `0 */${minutes / 60} * * *` } : { every: `${minutes}m` };
  }
  const [hour, minute] = choice.time.split(":").map(Number);
  const month = repeat === "yearly" ? choice.month : "*";
  const byDay = `${day === LAST ? "L" : day} ${month} *`;
  const inMonth = week === 0 ? byDay : `* ${month} ${weekday}${week === LAST ? "L" : `#${week}`}`;
  const weekly = `* * ${choice.weekdays.join(",")}`;
  const days = { daily: "* * *", working: "* * *", weekly, monthly: inMonth, yearly: inMonth }[repeat];
  const cron = `${minute} ${hour} ${days}`;
  return repeat === "working" ? { cron, calendar: workingDays(choice.nth, hasHolidays) } : { cron };
}

function workingDays(nth: number, hasHolidays: boolean): CalendarLike {
  const source = hasHolidays ? { difference: ["weekdays", "holidays"] } : "weekdays";
  return nth === 0 ? source : { source, nth, per: "month" };
}

const spelled = (value: unknown): string =>
  JSON.stringify(value, (_, part) =>
    part?.constructor === Object ? Object.fromEntries(Object.entries(part).sort()) : part,
  );

/** `choice` as working days, if the calendar is or ends in what makes it those, and the rest of the calendar. */
export function asWorking(
  choice: Choice | undefined,
  calendar: unknown,
  hasHolidays: boolean,
): [choice: Choice | undefined, rest: unknown] {
  const both = (calendar as { intersection?: unknown } | null | undefined)?.intersection;
  const isPair = Array.isArray(both) && both.length === 2 && Object.keys(calendar as object).length === 1;
  const [rest, own] = isPair ? both : [undefined, calendar];
  const is = (known: CalendarLike) => spelled(known) === spelled(own);
  // As English gives them.
  const isOffHolidays =
    choice?.repeat === "weekly" &&
    choice.weekdays.join() === WEEKDAYS.slice(0, 5).join() &&
    is({ difference: ["all", "holidays"] });
  const nths = choice?.repeat === "daily" ? [0, 1, LAST] : [];
  const nth = isOffHolidays ? 0 : nths.find((nth) => is(workingDays(nth, hasHolidays)));
  return choice && nth !== undefined ? [{ ...choice, repeat: "working", nth }, rest] : [choice, calendar];
}

/** The choice that has the same runs as `source`, in whatever notation that is. */
export function recognised(source: ScheduleDocument, hasStart: boolean): Choice | undefined {
  if (source.every) {
    const { freq, interval = 1 } =
      attempt(() => new Schedule(source).convert("rrule").schedule.parts()) ?? {};
    const minutes = interval * (freq === "hourly" ? 60 : 1);
    if (freq === "minutely" || freq === "hourly") return { ...FIRST_CHOICE, repeat: "minutes", minutes };
  }
  // Rules and intervals take their day and time from their start.
  const parts = hasStart && !source.cron ? undefined : plainParts(source);
  if (!parts) return undefined;
  const { byminute = [], byhour = [], byday = [], bymonthday = [], bymonth = [] } = parts;
  const weekdays = WEEKDAYS.filter((name) =>
    byday.some((day) => day.endsWith(name.slice(0, 2).toLowerCase())),
  );
  const week = Number.parseInt(byday[0] ?? "", 10) || 0;
  const day = bymonthday[0] ?? 1;
  if (week > 4 || Math.min(week, day) < LAST) return undefined;
  const minutes = parts.freq === "minutely" ? 1 : (byminute[1] ?? 60 * (byhour[1] ?? 1));
  const guess: Choice = {
    ...FIRST_CHOICE,
    time: [byhour[0] ?? 9, byminute[0] ?? 0].map((number) => String(number).padStart(2, "0")).join(":"),
    weekdays: weekdays.length > 0 ? weekdays : FIRST_CHOICE.weekdays,
    weekday: weekdays[0] ?? FIRST_CHOICE.weekday,
    month: bymonth[0] ?? 1,
    week,
    day,
  };
  return REPEATS.map((repeat) =>
    repeat === "minutes" ? { ...FIRST_CHOICE, repeat, minutes } : { ...guess, repeat },
  ).find((choice) => JSON.stringify(plainParts(written(choice, false))) === JSON.stringify(parts));
}

/** By way of cron, so that schedules with the same runs have the same parts. */
function plainParts(source: ScheduleDocument): ReturnType<Schedule["parts"]> | undefined {
  return attempt(() =>
    new Schedule(new Schedule(source).convert("unix").text).convert("rrule").schedule.parts(),
  );
}

/** The answer, or undefined if Kalends refuses. */
export function attempt<Answer>(work: () => Answer): Answer | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof KalendsError) return undefined;
    throw error;
  }
}
