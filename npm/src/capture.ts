/**
 * Copies a user's value into the plain form that `bindings-wasm/src/input.rs` reads.
 *
 * Getters, proxies and `toJSON` methods all run here, so whatever they throw or do happens outside the wasm.
 */

import { epochOf, temporalText, wellFormed } from "./arguments.js";
import { adopt } from "./building.js";
import { type Compiled, PORTABLE } from "./compiled.js";
import type { Limits } from "./documents.js";
import { KalendsError, kindOf, tagOf } from "./error.js";
import { wasm } from "./wasm.js";

const Kind = { list: 0, map: 1, instant: 2, held: 3, code: 4, bigint: 5 } as const;

/** A map's value is its keys and values in turn. */
export type Captured = null | boolean | number | string | { kind: number; value: unknown };

/** No limit that anybody would set is this tight, and the core checks again; so the wasm need not be asked. */
export const SMALL = { depth: 8, size: 2048 };
/** The least that a list item or map entry adds to JSON text, beside its own characters. */
const ITEM_SIZE = 2;

/** What is captured. Only the full wasm, for jobs and their data, takes integers beyond the safe ones. */
type Subject = "document" | "job" | "data";

/** The way to a schedule's `start` or `anchor`, whose zone may become the schedule's. */
const ORIGIN_PATH = /^((jobs|schedule|union|except|\d+)\.)*(start|anchor)$/;

/** One capture serves all the arguments of one call, which share its limits. */
export class Capture {
  /** The `limits` option, captured. */
  readonly limits: Captured = null;
  /** The `ancestors` of a handle that is built from what was captured. */
  ancestors = 0;
  /** Whether it met a function, or a handle, which may hold one. */
  mayHoldCode = false;
  readonly #path: (string | number)[] = [];
  #size = 0;
  /** In a large value, what each object became: one that is used many times over is walked only once. */
  #seen: Map<object, { captured: Captured; size: number; depth: number }> | undefined;

  readonly #subject: Subject;

  constructor(limits?: Limits, subject: Subject = "document") {
    this.#subject = subject;
    if (limits !== undefined) this.limits = this.#under("limits", limits);
  }

  /** The least that what was captured takes as JSON text. */
  get size(): number {
    return this.#size;
  }

  of(value: unknown): Captured {
    switch (typeof value) {
      case "string":
        this.#grow(value.length);
        return wellFormed(value, () => this.#where());
      case "number":
      case "boolean":
        return value;
      case "undefined":
        return null;
      case "bigint":
        if (Number.isSafeInteger(Number(value))) return Number(value);
        if (this.#subject !== "document" && BigInt.asIntN(64, value) === value)
          return { kind: Kind.bigint, value };
        throw new KalendsError("out_of_range", "the bigint is too large", { path: this.#where() });
      case "function":
        this.mayHoldCode = true;
        return { kind: Kind.code, value };
      case "object":
        return value === null ? null : this.#once(value);
      default:
        throw this.#refusal(value);
    }
  }

  #once(value: object): Captured {
    if (this.#size <= SMALL.size) return this.#object(value);
    this.#seen ??= new Map();
    const depth = this.#path.length;
    const seen = this.#seen.get(value);
    // Deeper than before, it is walked again to check its depth there.
    if (seen && depth <= seen.depth) {
      this.#grow(seen.size);
      return seen.captured;
    }
    const before = this.#size;
    const captured = this.#object(value);
    this.#seen.set(value, { captured, size: this.#size - before, depth });
    return captured;
  }

  #object(value: object): Captured {
    if (Array.isArray(value)) return this.#list(value);
    if (PORTABLE in value) {
      const handle = adopt(value as Compiled);
      this.ancestors = Math.max(this.ancestors, handle.ancestors + 1);
      this.mayHoldCode = true;
      return { kind: Kind.held, value: handle };
    }
    if (Object.getPrototypeOf(value) === Object.prototype) return this.#map(value);

    const tag = tagOf(value);
    if (tag === "Date") return { kind: Kind.instant, value: epochOf(value as Date, () => this.#where()) };
    if (tag === "Set") return this.#list([...(value as Set<unknown>)]);
    if (tag === "Map") return this.#map(Object.fromEntries(value as Map<string, unknown>));
    const text = temporalText(value, tag);
    if (
      tag === "Temporal.ZonedDateTime" &&
      this.#subject !== "data" &&
      ORIGIN_PATH.test(this.#path.join("."))
    )
      return this.of(`${text}[${(value as { timeZoneId: string }).timeZoneId}]`);
    if (text !== undefined) return this.of(text);
    // As in JSON.stringify, toJSON is applied once. It gives ISO text for Luxon, Day.js and Moment values.
    if ("toJSON" in value && typeof value.toJSON === "function") {
      const json: unknown = value.toJSON();
      return typeof json !== "object" || json === null || Array.isArray(json)
        ? this.of(json)
        : this.#map(json);
    }
    if (tag === "Object" || tag === "Module") return this.#map(value);
    throw this.#refusal(value);
  }

  #list(items: readonly unknown[]): Captured {
    const length = items.length;
    this.#grow(length * ITEM_SIZE);
    const value: Captured[] = [];
    for (let index = 0; index < length; index++) value.push(this.#under(index, items[index]));
    return { kind: Kind.list, value };
  }

  #map(entries: object): Captured {
    const value: Captured[] = [];
    for (const key of Object.keys(entries)) {
      const item = (entries as Record<string, unknown>)[key];
      if (item === undefined) continue;
      this.#grow(key.length + ITEM_SIZE);
      value.push(
        wellFormed(key, () => this.#where()),
        this.#under(key, item),
      );
    }
    return { kind: Kind.map, value };
  }

  #under(step: string | number, value: unknown): Captured {
    if (this.#path.push(step) > SMALL.depth) this.#check();
    const captured = this.of(value);
    this.#path.pop();
    return captured;
  }

  #grow(size: number): void {
    const before = this.#size;
    this.#size += size;
    if (Math.floor(this.#size / SMALL.size) > Math.floor(before / SMALL.size)) this.#check();
  }

  #check(): void {
    wasm().checkBounds(this.limits, this.#path.length, this.#size);
  }

  #where(): string | undefined {
    const steps = this.#path.map((step, at) =>
      typeof step === "number" ? `[${step}]` : at ? `.${step}` : step,
    );
    return steps.join("") || undefined;
  }

  #refusal(value: unknown): KalendsError {
    return new KalendsError("invalid", `a document cannot hold ${kindOf(value)}`, { path: this.#where() });
  }
}
