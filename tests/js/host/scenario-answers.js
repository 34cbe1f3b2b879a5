// Puts what a scheduler gives into the words of tests/cases/hosts.

import assert from "node:assert/strict";

export const label = ({ id, attempt }) => `${id.replace(/\d{4}-.*T(.*):00Z/, "$1")}/${attempt}`;

export const summary = (item) =>
  "outcome" in item ? [label(item), item.outcome, item.reason].filter(Boolean).join(" ") : item.id;

const isObject = (value) => typeof value === "object" && value !== null;

/** As much of `actual` as `expected` speaks of, so that the two are equal if they agree. */
export function worded(actual, expected) {
  if (actual instanceof Date) return actual.toISOString().replace(/^2027-01-04T|:00\.000Z$/g, "");
  if (Array.isArray(actual)) return actual.map((item, at) => worded(item, expected?.[at]));
  if (isObject(actual) && isObject(expected))
    return Object.fromEntries(Object.keys(expected).map((key) => [key, worded(actual[key], expected[key])]));
  if (typeof actual === "string" && expected?.startsWith?.("~"))
    return new RegExp(expected.slice(1)).test(actual) ? expected : actual;
  return actual?.id ? summary(actual) : actual;
}

/** Checks the numbers of every page of records. */
export class Numbers {
  #known = new Map();

  check(records, { isWhole }) {
    const numbers = records.map(({ number }) => number);
    assert.deepEqual(
      numbers,
      [...new Set(numbers)].sort((first, second) => second - first),
    );
    const highest = Math.max(0, ...this.#known.keys());
    for (const { number, id, attempt, start } of isWhole ? records : []) {
      if (this.#known.has(number)) assert.deepEqual([id, attempt, start], this.#known.get(number));
      else assert.ok(number > highest, `${number} comes after ${highest}`);
      this.#known.set(number, [id, attempt, start]);
    }
  }
}
