/** Every question that the page asks of Kalends. Only this folder calls the library, and only in a worker. */

import { calendarFile, calendarYear } from "./calendars.ts";
import { clockChange } from "./clocks.ts";
import { conversion, scheduleFile, snippet } from "./exports.ts";
import { deadline, openWeek } from "./hours.ts";
import { renamedInText } from "./names.ts";
import { asDocument, read } from "./reading.ts";
import { period, runs } from "./runs.ts";
import type { simulate } from "./simulate.ts";
import { day, editRun, year } from "./year.ts";
import type { searchZones } from "./zones.ts";

export const QUERIES = {
  asDocument,
  calendarFile,
  calendarYear,
  clockChange,
  conversion,
  day,
  deadline,
  editRun,
  openWeek,
  period,
  read,
  renamedInText,
  runs,
  scheduleFile,
  snippet,
  year,
  // The engine is a second, larger wasm, and the list of places is long, so each is fetched when it is needed.
  simulate: async (...args: Parameters<typeof simulate>) => (await import("./simulate.ts")).simulate(...args),
  zones: async (...args: Parameters<typeof searchZones>) => (await import("./zones.ts")).searchZones(...args),
};

export type Queries = typeof QUERIES;
