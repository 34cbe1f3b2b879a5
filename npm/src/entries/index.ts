export { Calendar, type CalendarOptions, type FreezeOptions } from "../calendar.js";
export type { Column } from "../columns.js";
export type * from "../documents.js";
export { type ErrorCode, KalendsError, type Span } from "../error.js";
export type * from "../explanations.js";
export { Hours, type HoursOptions, type OpenTime } from "../hours.js";
export { DIALECTS, inspect } from "../inspect.js";
export { type Preview, Schedule, type ScheduleOptions } from "../schedule.js";
export { localTime, nextTransition, TZDB_VERSION, zones } from "../zones.js";
