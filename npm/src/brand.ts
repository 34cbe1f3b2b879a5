/**
 * Makes `instanceof` recognise instances made by another copy of a class. A program has several copies when
 * it mixes ESM with CommonJS, or in a browser the preview wasm with the full one.
 */
export function brand(type: { prototype: object }, name: string): void {
  const mark = Symbol.for(`kalends.${name}`);
  Object.defineProperty(type.prototype, mark, { value: true });
  Object.defineProperty(type, Symbol.hasInstance, {
    value(this: unknown, value: unknown): boolean {
      // A user's subclass inherits this method, and must match only its own instances.
      if (this !== type) return Function.prototype[Symbol.hasInstance].call(this, value);
      return typeof value === "object" && value !== null && mark in value;
    },
  });
}
