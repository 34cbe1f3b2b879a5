/**
 * Decides how long a schedule or calendar stays in wasm memory, so that users never free one.
 *
 * A finalizer alone is not enough: it waits for a full garbage collection, which memory inside the wasm does
 * nothing to bring on. So a new handle that is cheap to build again keeps its place only until `RECENT` newer
 * ones have been built. If it is used after that it has proved long-lived: it is built once more, and then
 * stays until it is collected.
 */

import { localZoneReads } from "./host.js";
import { wasm } from "./wasm.js";

const RECENT = 1024;
const EVICTED = -1;

const recent: Handle[] = [];
let oldest = 0;

// Workers with a compatibility date before 2025-05-05 have no finalizers.
const finalizers =
  globalThis.FinalizationRegistry && new FinalizationRegistry<number>((id) => wasm().release(id));

export class Handle {
  #id: number;
  #rebuild: (() => number) | undefined;

  /** `build` returns the id of a new value in the wasm. If `repeatable`, it may be called once more. */
  constructor(build: () => number, repeatable: boolean) {
    const zoneReads = localZoneReads;
    this.#id = build();
    if (repeatable && zoneReads === localZoneReads) {
      this.#rebuild = build;
      const evicted = recent[oldest];
      recent[oldest] = this;
      oldest = (oldest + 1) % RECENT;
      if (evicted) evicted.#evict();
    } else {
      finalizers?.register(this, this.#id);
    }
  }

  /** Valid only until user code next runs: pass the handle itself to anything that may run some. */
  get id(): number {
    if (this.#id === EVICTED && this.#rebuild) {
      this.#id = this.#rebuild();
      this.#rebuild = undefined;
      finalizers?.register(this, this.#id);
    }
    return this.#id;
  }

  #evict(): void {
    wasm().release(this.#id);
    this.#id = EVICTED;
  }
}
