import assert from "node:assert/strict";
import { test } from "node:test";
import { ANSWER, createProject } from "./project.js";
import { bundleWorker, startWorker } from "./workerd.js";

const bundle = bundleWorker(createProject());

// The earlier date has no FinalizationRegistry.
for (const compatibilityDate of ["2024-01-01", "2026-01-01"]) {
  test(`a Worker with compatibility date ${compatibilityDate}`, async (t) => {
    const worker = startWorker({ ...bundle, compatibilityDate });
    t.after(() => worker.dispose());
    const response = await worker.dispatchFetch("http://127.0.0.1/");
    assert.deepEqual(await response.json(), { ...ANSWER, shared: true });
  });
}
