/**
 * Decides how long a schedule, a calendar or hours stay in wasm memory, so that users never free one.
 *
 * A finalizer alone is not enough: it waits for a full garbage collection and a turn of the event loop, and memory
 * inside the wasm does nothing to bring those on. So new handles wait in a queue, and one that is not used between
 * two visits to its front is evicted: only the way to build it again is kept, in JavaScript's own heap. If it is
 * used after that it has proved long-lived: it is built once more, and then stays until it is collected.
 */

import { wasm } from "./wasm.js";

/** Returns the id of a new value in the wasm. */
export type Build = () => number;

/** Gives the way to build a handle's value again, which runs no user code. With none, the value stays. */
export type Saver = (handle: Handle) => Build | undefined;

const MOST_QUEUED = 1024;
const MOST_QUEUED_BYTES = 8 << 20;
const EVICTED = -1;

let front: Handle | undefined;
let back: Handle | undefined;
let queued = 0;
let queuedBytes = 0;
/** What the wasm had in use when the last handle was made. */
let knownBytes = 0;

// Workers with a compatibility date before 2025-05-05 have no finalizers.
const finalizers =
  globalThis.FinalizationRegistry && new FinalizationRegistry<number>((id) => wasm().release(id));

export class Handle {
  /** How many handles, each made from the one before, building this one again may have to build first. */
  readonly ancestors: number;
  /** Counted as a quarter of the queue's at most, so that the very largest have time to be used. */
  readonly #bytes: number;
  #id: number;
  #saver: Saver | undefined;
  #rebuild: Build | undefined;
  #behind: Handle | undefined;
  #isUsed = false;

  constructor(id: number, saver: Saver, ancestors = 0) {
    this.ancestors = ancestors;
    this.#id = id;
    this.#saver = saver;
    this.#bytes = Math.min(Math.max(wasm().bytesInUse() - knownBytes, 0), MOST_QUEUED_BYTES / 4);
    while (front && (queued >= MOST_QUEUED || queuedBytes > MOST_QUEUED_BYTES)) front.#visit();
    this.#enqueue();
    knownBytes = wasm().bytesInUse();
  }

  /** Valid only until user code next runs: pass the handle itself to anything that may run some. */
  get id(): number {
    this.#isUsed = true;
    if (this.#rebuild) {
      this.#id = this.#rebuild();
      this.#rebuild = undefined;
      finalizers?.register(this, this.#id);
    }
    return this.#id;
  }

  #enqueue(): void {
    if (back) back.#behind = this;
    else front = this;
    back = this;
    queued++;
    queuedBytes += this.#bytes;
  }

  #visit(): void {
    front = this.#behind;
    if (!front) back = undefined;
    this.#behind = undefined;
    queued--;
    queuedBytes -= this.#bytes;

    if (this.#isUsed) {
      this.#isUsed = false;
      this.#enqueue();
      return;
    }
    this.#rebuild = this.#saver?.(this);
    this.#saver = undefined;
    if (this.#rebuild) {
      wasm().release(this.#id);
      this.#id = EVICTED;
    } else {
      finalizers?.register(this, this.#id);
    }
  }
}
