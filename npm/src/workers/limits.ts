import type { Limits } from "../documents.js";

/** The default limits on Workers, which have 128 MB of memory, 2 MB rows and, on the free plan, 10 ms of CPU. */
export const WORKER_LIMITS: Limits = /* @__PURE__ */ Object.freeze({
  expression: 4096,
  document: 128 * 1024,
  depth: 16,
  results: 10_000,
  event: 64 * 1024,
  requests: 100,
  sets: 1000,
  steps: 100_000,
});
