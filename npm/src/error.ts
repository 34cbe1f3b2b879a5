import { brand } from "./brand.js";
import { type Locale, toLocale } from "./locale.js";
import { wasm } from "./wasm.js";

export type ErrorCode =
  | "syntax"
  | "out_of_range"
  | "invalid"
  | "unsupported"
  | "unknown_key"
  | "unknown_zone"
  | "unknown_calendar"
  | "unknown_job"
  | "unknown_run"
  | "calendar_failed"
  | "not_covered"
  | "too_large"
  | "queue_full"
  | "search_limit"
  | "wasm_blocked"
  | "out_of_memory"
  | "store_failed"
  | "store_locked"
  | "store_version"
  | "timeout"
  | "replaced"
  | "cancelled"
  | "stopped";

/** A half-open range of string indices: `text.slice(...span)` is the part it points at. */
export type Span = readonly [start: number, end: number];

export interface ErrorDetails {
  hint?: string | undefined;
  path?: string | undefined;
  text?: string | undefined;
  span?: Span | undefined;
  params?: KalendsError["params"] | undefined;
  /** What the message and the hint mean, as the core wrote it. @internal */
  wording?: string | undefined;
  cause?: unknown;
}

/** The one error that Kalends throws. `instanceof` holds across entry points, ESM and CommonJS. */
export class KalendsError extends Error {
  /** A stable name for the kind of fault. */
  readonly code: ErrorCode;
  /** What to try instead. */
  readonly hint: string | undefined;
  /** Where in the document the fault is, such as `union[0].cron`. */
  readonly path: string | undefined;
  /** The text that `span` points into. */
  readonly text: string | undefined;
  readonly span: Span | undefined;
  /** The values in the message and the hint, by name. Empty if the error has no translations. */
  readonly params: Readonly<Record<string, string | number>>;
  /** Not a private field, which a proxy such as Vue's could not reach. @internal */
  declare readonly wording: string | undefined;

  constructor(code: ErrorCode, message: string, details: ErrorDetails = {}) {
    super(message, details.cause === undefined ? undefined : { cause: details.cause });
    this.code = code;
    this.hint = details.hint;
    this.path = details.path;
    this.text = details.text;
    this.span = details.span;
    this.params = details.params ?? {};
    Object.defineProperty(this, "wording", { value: details.wording });
  }

  /**
   * The same error in a pack's language. Only those that typing a schedule, a phrase or a zone can give are
   * translated; any other comes back as it is.
   */
  localize(locale: Locale | undefined): KalendsError {
    const [language, wording] = [toLocale(locale), this.wording];
    const said = language && wording && wasm().translateError(wording, language);
    if (!said) return this;
    return new KalendsError(this.code, said[0], {
      ...this,
      hint: said[1] || this.hint,
      wording,
      cause: this.cause,
    });
  }

  /** `JSON.stringify` leaves out an Error's message and name, as they are not enumerable. */
  toJSON(): Pick<KalendsError, "name" | "message" | "code" | "hint" | "path" | "text" | "span" | "params"> {
    return { ...this, name: this.name, message: this.message };
  }

  static {
    brand(KalendsError, "KalendsError");
    KalendsError.prototype.name = "KalendsError";
  }
}

/** Names a value's type for a message: "a Promise", "an Array", "null". @internal */
export function kindOf(value: unknown): string {
  if (value === null || value === undefined) return String(value);
  const name = typeof value === "object" ? tagOf(value) : typeof value;
  return `${/^[aeiou]/i.test(name) ? "an" : "a"} ${name}`;
}

/** The built-in class of an object. Unlike `instanceof`, it sees through realms and polyfills. @internal */
export function tagOf(value: object): string {
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}

/** What was thrown, in words. @internal */
export function messageOf(thrown: unknown): string {
  try {
    return String(thrown instanceof Error ? thrown.message : thrown);
  } catch {
    return "a value that cannot be printed";
  }
}
