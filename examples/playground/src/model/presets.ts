import { BLANK, type Draft, type NamedCalendar } from "./draft.ts";

/** Examples only: Kalends ships no holiday data. */
const holidays: NamedCalendar[] = [
  {
    kind: "rule",
    name: "holidays",
    rrule: [
      "RRULE:FREQ=YEARLY;BYMONTH=1,5;BYMONTHDAY=1",
      "RRULE:FREQ=YEARLY;BYMONTH=7;BYMONTHDAY=14",
      "RRULE:FREQ=YEARLY;BYMONTH=8;BYMONTHDAY=15",
      "RRULE:FREQ=YEARLY;BYMONTH=11;BYMONTHDAY=1,11",
      "RRULE:FREQ=YEARLY;BYMONTH=12;BYMONTHDAY=25",
    ].join("\n"),
  },
  { kind: "combine", name: "days off", operator: "union", left: "weekends", right: "holidays" },
];

const maintenance = `{
  "every": "30m",
  "except": [{ "cron": "0 0 * * SAT", "lasting": "2 days" }],
  "timezone": "Europe/London"
}`;

export const PRESETS: Record<string, Partial<Draft>> = {
  "Weekday mornings": { text: "0 9 * * 1-5" },
  "In English": { text: "the last Friday of every month at 5pm" },
  "Office hours": { text: "*/15 9-17 * * MON-FRI" },
  Payday: {
    text: "0 9 15,L * *",
    timezone: "Europe/Paris",
    calendars: holidays,
    skip: "days off",
    by: "preceding",
  },
  "Except holidays": {
    text: "30 8 * * 1-5",
    timezone: "Europe/Paris",
    calendars: [
      ...holidays,
      { kind: "combine", name: "working days", operator: "difference", left: "all", right: "days off" },
    ],
    calendar: "working days",
  },
  "Last Friday": { text: "FREQ=MONTHLY;BYDAY=-1FR;BYHOUR=17" },
  "Every 90 minutes": { text: "PT1H30M" },
  "The missing hour": { text: "30 2 * * *", timezone: "America/New_York", view: "clocks" },
  Quartz: { text: "0 15 10 ? * 6#3", dialect: "quartz" },
  "JSON document": { text: maintenance },
};

const { entry, dialect, start, end, calendar, skip, by, gap, fold, overrides } = BLANK;

/** The draft without the keys that the controls add to what is typed. */
export function withoutModifiers({ hours }: Draft): Partial<Draft> {
  const unlimited = hours.limitsRuns ? { ...hours, limitsRuns: false } : hours;
  return { entry, dialect, start, end, calendar, skip, by, gap, fold, overrides, hours: unlimited };
}

/** The changes that choosing a preset makes. The user's own calendars stay, and win where names clash. */
export function applyPreset(preset: Partial<Draft>, draft: Draft): Partial<Draft> {
  const isNew = ({ name }: NamedCalendar): boolean => !draft.calendars.some((other) => other.name === name);
  const calendars = [...draft.calendars, ...(preset.calendars?.filter(isNew) ?? [])];
  return { ...withoutModifiers(draft), ...preset, calendars };
}
