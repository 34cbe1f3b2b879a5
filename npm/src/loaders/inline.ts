import type { Loader } from "./loader.js";

/** Written by `npm/build/inline.js`, which explains the encoding. */
declare const INLINE_WASM: { first: number; digits: number; length: number; byRank: number[]; text: string };

const loader: Loader = {
  load() {
    const { first, digits, length, byRank, text } = INLINE_WASM;
    const bytes = new Uint8Array(length);
    for (let from = 0, to = 0; to < length; to++) {
      let rank = text.charCodeAt(from++) - first;
      if (rank >= digits) rank = (rank - digits + 1) * digits + text.charCodeAt(from++) - first;
      bytes[to] = byRank[rank] as number;
    }
    return bytes;
  },
};
export default loader;
