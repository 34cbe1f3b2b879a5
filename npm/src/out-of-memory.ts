// Apart from `wasm-imports.ts`, because the glue takes this module whole, and a bundler can then drop none of it.

/** Whether the wasm has been refused memory. It traps straight afterwards. */
export let isOutOfMemory = false;

export function noteOutOfMemory(): void {
  isOutOfMemory = true;
}
