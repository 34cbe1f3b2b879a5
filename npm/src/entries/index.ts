export { Calendar, type CalendarOptions } from "../calendar.js";
export type * from "../documents.js";
export { type ErrorCode, KalendsError, type Span } from "../error.js";
export type * from "../explanations.js";
export { DIALECTS, inspect } from "../inspect.js";
export { type Preview, Schedule, type ScheduleOptions } from "../schedule.js";
export { localTime, nextTransition, TZDB_VERSION, zones } from "../zones.js";
