import type { Limits } from "./documents.js";
import type { Handle } from "./handle.js";
import { wasm } from "./wasm.js";

/** Names the method by which copies of this package, other versions too, hand each other their objects. @internal */
export const PORTABLE: unique symbol = Symbol.for("kalends.portable");

/** What another copy needs to build the same object. Code calendars stay in the document as functions. @internal */
export interface Portable {
  kind: "Schedule" | "Calendar" | "Hours";
  document: unknown;
  limits: Limits | undefined;
}

/** What `Schedule`, `Calendar` and `Hours` share: each is an immutable value that lives in the wasm. */
export abstract class Compiled {
  readonly #handle: Handle;
  readonly #limits: Limits | undefined;

  /** @internal */
  constructor(handle: Handle, limits: Limits | undefined) {
    this.#handle = handle;
    this.#limits = limits;
  }

  /** A tag also stops frameworks such as Vue from wrapping the object in a proxy, which private fields forbid. */
  abstract get [Symbol.toStringTag](): "Schedule" | "Calendar" | "Hours";

  /** @internal */
  [PORTABLE](): Portable {
    return {
      kind: this[Symbol.toStringTag],
      document: wasm().liveDocument(this.#handle),
      limits: this.#limits,
    };
  }

  /** @internal */
  [Symbol.for("nodejs.util.inspect.custom")](
    _depth: number,
    options: unknown,
    inspect: (value: unknown, options: unknown) => string,
  ): string {
    const { kind, document } = this[PORTABLE]();
    return `${kind} ${inspect(document, options)}`;
  }

  /** Whether this copy of the package made `value`. @internal */
  static owns(value: object): value is Compiled {
    return #handle in value;
  }

  /** @internal */
  static handleOf(value: Compiled): Handle {
    return value.#handle;
  }

  /** The `limits` option that `value` was built with, if this copy of the package made it. @internal */
  static limitsOf(value: unknown): Limits | undefined {
    return typeof value === "object" && value !== null && #limits in value ? value.#limits : undefined;
  }
}
