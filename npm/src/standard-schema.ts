/** Version 1 of Standard Schema, by which form and server libraries take any validator. */

import { KalendsError } from "./error.js";

interface Issue {
  readonly message: string;
  readonly path?: readonly (string | number)[];
}

export interface StandardSchema<Input, Output> {
  readonly version: 1;
  readonly vendor: "kalends";
  readonly validate: (
    value: unknown,
  ) => { readonly value: Output; readonly issues?: undefined } | { readonly issues: readonly Issue[] };
  readonly types?: { readonly input: Input; readonly output: Output };
}

/** It also takes a document as JSON, which is what a form sends. @internal */
export function standardSchema<Input, Output>(
  Class: new (source: Input) => Output,
): StandardSchema<Input, Output> {
  return {
    version: 1,
    vendor: "kalends",
    validate(value) {
      try {
        return { value: new Class(fromForm(value) as Input) };
      } catch (error) {
        if (!(error instanceof KalendsError) || error.code === "wasm_blocked") throw error;
        // Text is one field of a form, whatever it holds.
        const path = typeof value === "string" ? undefined : error.path;
        return { issues: [{ message: error.message, ...(path && { path: segments(path) }) }] };
      }
    },
  };
}

/** A document that is given as JSON; any other value as it is. @internal */
export function fromForm(value: unknown): unknown {
  if (typeof value !== "string" || !value.trimStart().startsWith("{")) return value;
  try {
    return JSON.parse(value);
  } catch (cause) {
    throw new KalendsError("syntax", `this is not JSON: ${(cause as Error).message}`, { cause });
  }
}

function segments(path: string): (string | number)[] {
  return Array.from(path.matchAll(/\[(\d+)\]|[^.[]+/g), ([key, index]) => (index ? Number(index) : key));
}
