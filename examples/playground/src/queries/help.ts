import type { Inspection, ScheduleDocument } from "kalends";

export const FORM_NAMES: Record<NonNullable<Inspection["form"]>, string> = {
  cron: "Cron",
  macro: "Cron macro",
  rrule: "RRULE",
  time: "One time",
  duration: "Interval",
  interval: "Repeating interval",
  rate: "AWS rate",
};

/** `inspect` supplies the help inside an expression; this is for the keys of a document. */
export const KEY_HELP: ReadonlyMap<string, string> = new Map(
  Object.entries({
    cron: "a cron expression",
    dialect: "whose reading of the cron expression to follow",
    seed: "what H in the cron expression is hashed from",
    rrule: "a recurrence rule as text or parts, or iCalendar lines",
    every: 'a duration such as "90m" or "P2W", counted from start',
    at: "one ISO time, or a list of them",
    times: 'times of day, such as ["09:00", "6:30 PM"]',
    union: "a list whose members are merged",
    opens: 'each opening of hours such as {open: {"mon-fri": "09:00-17:00"}}',
    closes: 'each closing of hours such as {open: {"mon-fri": "09:00-17:00"}}',
    anchor: "where every or rrule counts from, in place of start",
    timezone: "an IANA or Windows name, or a fixed offset",
    calendars: "named calendars for this document",
    calendar: "keeps only the runs on this calendar's dates",
    reschedule: "{skip, by}: moves what falls on a skip date",
    dst: "{gap: skip | next | shift, fold: first | last | both}",
    offset: 'a duration added to each run, such as "-10m"',
    during: "keeps only the runs at which these hours are open",
    except: "schedules whose runs are removed; dates remove whole days, and lasting whole windows",
    start: "the first time that counts",
    end: "the last time that counts",
    limit: "at most this many runs from start",
    overrides: 'runs that are skipped or moved, as in {"2027-03-04": null}',
    lasting: 'the length of each run, such as "1h"',
  } satisfies Record<keyof ScheduleDocument, string>),
);
