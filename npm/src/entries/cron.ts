// The library's own `Schedule`, on a wasm that has cron alone. What that lacks throws `unsupported`.

export type * from "../documents.js";
export { type ErrorCode, KalendsError, type Span } from "../error.js";
export type * from "../explanations.js";
export { DIALECTS, type InspectOptions, inspect } from "../inspect.js";
export type { Locale } from "../locale.js";
export { type IterOptions, type Preview, Schedule, type ScheduleOptions } from "../schedule.js";
export { localTime, nextTransition, TZDB_VERSION, zones } from "../zones.js";
