// Fills the wasm's memory, which ../capped.test.js caps. Nothing can use the engine's wasm afterwards.

import assert from "node:assert/strict";
import { mock, test } from "node:test";
import { Engine, loadJobs } from "kalends/scheduler";
import { refusal } from "../support.js";

const NOW = "2027-01-04T00:00Z";
const instances = mock.method(WebAssembly, "Instance");
const engine = new Engine();
const { memory } = instances.mock.calls[0].result.exports;

test("memory grows in a few steps", () => {
  const sizes = new Set();
  for (let index = 0; index < 1000; index++) {
    engine.add({ id: `small ${index}`, payload: "x".repeat(32_000) }, NOW);
    sizes.add(memory.buffer.byteLength);
  }
  assert.ok(Math.max(...sizes) > 32_000_000 && sizes.size < 20, `${[...sizes]}`);
});

test("running out of memory is said, by that call and by later ones", () => {
  const payload = "x".repeat(2_000_000);
  refusal(() => {
    for (let index = 0; index < 1000; index++) engine.add({ id: `large ${index}`, payload }, NOW);
  }, "out_of_memory");
  assert.ok(memory.buffer.byteLength > 250 * 2 ** 20, "it stopped well short of the cap");
  for (const call of [() => engine.tick(NOW), () => new Engine(), () => loadJobs("id: job")]) {
    refusal(call, "out_of_memory");
  }
});
