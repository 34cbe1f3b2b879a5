/** Whole columns in place of single dates, times and numbers: see `bindings-wasm/src/column.rs`. */

import { KalendsError, tagOf } from "./error.js";
import type { Handle } from "./handle.js";
import { wasm } from "./wasm.js";

/**
 * Epoch milliseconds, or numbers, with NaN for null. A date is its day in UTC, and in an answer true is 1 and
 * false is 0.
 */
export type Column = Float64Array;

/** @internal */
type Method =
  | "add"
  | "contains"
  | "count"
  | "distance"
  | "elapsed"
  | "matches"
  | "next"
  | "nextClose"
  | "nextOpen"
  | "prev"
  | "roll"
  | "window";

/** An argument's name and value, and what reads it if it is not a column. @internal */
type Argument = readonly [name: string, value: unknown, scalar: (value: unknown) => unknown];

/** Also true of a typed array of the wrong kind, which `columns` then refuses by name. @internal */
export function isColumn(value: unknown): boolean {
  return ArrayBuffer.isView(value);
}

/** The columns of a method's answer. @internal */
export function columns(handle: Handle, method: Method, ...given: Argument[]): Column[] {
  return wasm().answerColumns(handle, method, given.map(lend)) as Column[];
}

/** The one column of a method's answer. @internal */
export function column(handle: Handle, method: Method, ...given: Argument[]): Column {
  return columns(handle, method, ...given)[0] as Column;
}

function lend([name, value, scalar]: Argument): unknown {
  if (!ArrayBuffer.isView(value)) return scalar(value);
  const tag = tagOf(value);
  if (tag !== "Float64Array") {
    throw new KalendsError("invalid", `"${name}" must be a Float64Array, but from row 0 on it is a ${tag}`, {
      hint: "convert it with Float64Array.from(column, Number)",
      path: name,
    });
  }
  // A view of our own runs no subclass's code, and is of this realm.
  return new Float64Array(value.buffer, value.byteOffset, value.byteLength / Float64Array.BYTES_PER_ELEMENT);
}
