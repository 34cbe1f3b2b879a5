import { fetchAndStart } from "../wasm.js";

export * from "./index.js";

/**
 * Loads the wasm from a file of its own, which a browser can cache. Await it before anything else.
 *
 * @param source `kalends/kalends.wasm` as a URL, a `Response` or a promise of one, bytes, or a compiled module.
 * The default is the copy beside this module, which Vite and webpack emit for you. On servers and Workers the
 * package brings its own wasm, and `source` is not read.
 */
export function init(source?: string | object): Promise<void> {
  return fetchAndStart(source);
}
