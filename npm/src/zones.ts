import { toText, toTime } from "./arguments.js";
import type { TimeLike } from "./documents.js";
import { wasm } from "./wasm.js";

/** Read from the wasm when the package is built, so that importing it does not start the wasm. */
declare const BUILT_TZDB_VERSION: string;

/** The release of the bundled zone data, such as `"2026f"`. */
export const TZDB_VERSION: string = BUILT_TZDB_VERSION;

/** The IANA names of the bundled zones. */
export function zones(): string[] {
  return wasm().zones();
}

/** A time as ISO text with the zone's offset, such as `2027-01-04T09:00:00-05:00`, from the bundled data. */
export function localTime(time: TimeLike, zone: string): string {
  return wasm().localTime(toText(zone, "the zone"), toTime(time));
}

/** The zone's first change of offset strictly after `after` (default: now), or null if there is none. */
export function nextTransition(zone: string, after: TimeLike = Date.now()): Date | null {
  const epoch = wasm().nextTransition(toText(zone, "the zone"), toTime(after));
  return Number.isNaN(epoch) ? null : new Date(epoch);
}
