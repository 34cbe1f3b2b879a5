/** Jobs, payloads and events on their way into the wasm and out of it. */

import { Capture, type Captured } from "../capture.js";
import type { Limits } from "../documents.js";
import { KalendsError, tagOf } from "../error.js";

export function captureJob(job: unknown, limits: Limits | undefined): Captured {
  return new Capture(limits, "job").of(job);
}

/** Captures a payload or an argument, in which a bigint may have 64 bits. */
export function captureData(value: unknown, limits: Limits | undefined): Captured {
  return new Capture(limits, "data").of(value);
}

/** Captures a CloudEvent: an object, or JSON as text or bytes. */
export function captureEvent(event: unknown, limits: Limits | undefined): Captured {
  const tag = typeof event === "object" && event !== null && tagOf(event);
  return captureData(
    tag === "Uint8Array" || tag === "ArrayBuffer" ? decode(event as Uint8Array) : event,
    limits,
  );
}

function decode(bytes: Uint8Array): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new KalendsError("syntax", "the event is not UTF-8", { hint: "decode it first", cause });
  }
}

const MAY_HOLD_LONG_INTEGER = /(?:^|[[:,])-?\d{16}/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const INTEGER = /^-?\d+$/;
/** A lone surrogate, which starts no string from the wasm. */
const MARK = "\udc00";

/** Parses JSON that the wasm wrote. An integer beyond the safe ones becomes a bigint. */
export function parseJson(json: string): unknown {
  if (!MAY_HOLD_LONG_INTEGER.test(json)) return JSON.parse(json);
  // Node 20 does not show a reviver the source of a number, so the digits travel as marked text.
  const marked = json.replace(STRING_OR_NUMBER, (token) =>
    INTEGER.test(token) && !Number.isSafeInteger(Number(token)) ? `"${MARK}${token}"` : token,
  );
  return JSON.parse(marked, (_, value: unknown) =>
    typeof value === "string" && value.startsWith(MARK) ? BigInt(value.slice(MARK.length)) : value,
  );
}
