import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { ANSWER, createProject, root } from "./project.js";

test("the last commit bundles and installs from a git URL", () => {
  // Compiling the same Rust a second time would add minutes.
  const env = { KALENDS_WASM: process.env.KALENDS_WASM || join(root, "build/wasm/wasm-full") };
  const { run } = createProject({ from: `git+${pathToFileURL(root)}`, env });
  assert.deepEqual(JSON.parse(run("node", ["import.js"])), ANSWER);
});
