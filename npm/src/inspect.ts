import { toText } from "./arguments.js";
import { KalendsError } from "./error.js";
import type { Inspection } from "./explanations.js";
import { Schedule, type ScheduleOptions } from "./schedule.js";
import { wasm } from "./wasm.js";

/** The names of the cron dialects. */
export const DIALECTS = [
  "unix",
  "quartz",
  "aws",
  "cloudflare",
  "spring",
  "kubernetes",
  "node-cron",
  "croniter",
] as const;

/** The form, fields and error of schedule text, for editors. A fault is returned, not thrown. */
export function inspect(text: string, options?: ScheduleOptions): Inspection {
  let inspection: Inspection = { form: null, fields: [], error: null };
  try {
    const dialect = options?.dialect;
    inspection = wasm().inspect(toText(text, "the schedule"), typeof dialect === "string" ? dialect : "");
    new Schedule(text, options);
    return inspection;
  } catch (error) {
    if (error instanceof KalendsError) return { ...inspection, error };
    throw error;
  }
}
