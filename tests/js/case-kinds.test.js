// The runners pick rows by their keys, so they would pass over a misspelt or a new one.

import assert from "node:assert/strict";
import { test } from "node:test";
import { OWN_CASES, readTables } from "./support.js";

/** The kinds of row that these tests run: the keys that each needs, and those that it may have. */
const KINDS = [
  ["schedule after expect", "complete or"],
  ["schedule before expect", "complete or"],
  ["schedule between count", ""],
  ["schedule error code", "mentions"],
  ["calendar between expect", ""],
  ["schedule call args expect", ""],
  ["schedule call args fails", "mentions"],
  ["calendar call args expect", ""],
  ["calendar call args fails", "mentions"],
  ["hours call args expect", ""],
  ["hours call args fails", "mentions"],
  ["calendar error code", "mentions"],
  ["hours error code", "mentions"],
  ["schedule description", "clock brief"],
  ["schedule described", "clock brief"],
  ["hours described", "clock brief"],
  ["schedule now warned", ""],
  ["typed code params refused", ""],
  ["text values", "dialect helped"],
  ["schedule now warns", "points_at fix path says"],
  ["schedule time matches code reason", ""],
  ["schedule target gives", "changes_dst"],
  ["schedule target loses", ""],
  ["text form fields", "dialect fault"],
  ["phrase means", ""],
  ["phrase error code at", ""],
  ["steps", ""],
].map((lists) => lists.map((keys) => keys.split(" ")));

function isKnown({ id, name, source, ...row }) {
  return KINDS.some(
    ([needed, optional]) =>
      needed.every((key) => key in row) &&
      Object.keys(row).every((key) => [...needed, ...optional].includes(key)),
  );
}

test("every row of our tables is of a known kind", () => {
  const unknown = readTables(OWN_CASES).filter((row) => !isKnown(row));
  assert.deepEqual(unknown, []);
});
