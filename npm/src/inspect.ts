import { toText } from "./arguments.js";
import { PORTABLE, type Portable } from "./compiled.js";
import type { ScheduleDocument, ScheduleLike } from "./documents.js";
import { KalendsError } from "./error.js";
import type { Inspection } from "./explanations.js";
import { type Locale, toLocale } from "./locale.js";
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
  "cron-parser",
  "apscheduler",
] as const;

export interface InspectOptions extends ScheduleOptions {
  /** The pack of the language for the labels, the help and the error. */
  readonly locale?: Locale | undefined;
}

const TEXT_KEYS = ["cron", "rrule", "every", "at"] as const;

/**
 * The form, fields and error of schedule text, a document or a schedule, for editors. The fields of a document
 * are those of the text under its source's key. A fault is returned, not thrown.
 */
export function inspect(source: ScheduleLike, options?: InspectOptions): Inspection {
  const locale = options?.locale;
  const language = toLocale(locale);
  let inspection: Inspection = { form: null, fields: [], error: null };
  try {
    const portable = (source as { [PORTABLE]?: () => Portable } | null)?.[PORTABLE]?.();
    const document = (portable?.document ?? source) as ScheduleDocument | null;
    const read = (key: keyof ScheduleDocument) => options?.[key] ?? document?.[key];
    const text = [source, ...TEXT_KEYS.map(read)].find((value) => typeof value === "string");
    const dialect = read("dialect");
    if (text !== undefined) {
      inspection = wasm().inspect(
        toText(text, "the schedule"),
        typeof dialect === "string" ? dialect : "",
        language,
      );
    }
    new Schedule(source, withoutLocale(options));
    return inspection;
  } catch (error) {
    if (error instanceof KalendsError) return { ...inspection, error: error.localize(locale) };
    throw error;
  }
}

/** Anything else stays as it is, for `Schedule` to judge. */
function withoutLocale(options: InspectOptions | undefined): ScheduleOptions | undefined {
  if (typeof options !== "object" || options === null || !("locale" in options)) return options;
  const { locale: _, ...others } = options;
  return others;
}
