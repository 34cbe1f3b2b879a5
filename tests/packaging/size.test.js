import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

const MOST_BYTES = 200 * 1024;

test("the preview wasm, with every zone, stays within its gzipped size", () => {
  const { length } = gzipSync(readFileSync(new URL(import.meta.resolve("kalends/kalends.wasm"))), {
    level: 9,
  });
  assert.ok(length <= MOST_BYTES, `it is ${length} bytes, over ${MOST_BYTES}; was it built with rust-src?`);
});
