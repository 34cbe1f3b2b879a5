import type { Loader } from "./loader.js";

/** Written by `npm/build/inline.js`, which explains the encoding. */
declare const INLINE_WASM: {
  length: number;
  /** Where the code lies. */
  start: number;
  end: number;
  streamOf: number[];
  kindAfter: number[];
  /** Where in `text` each stream starts. */
  cursors: number[];
  first: number;
  digits: number;
  byRank: number[];
  text: string;
};

const loader: Loader = {
  load() {
    const { length, start, end, streamOf, kindAfter, cursors, first, digits, byRank, text } = INLINE_WASM;
    const bytes = new Uint8Array(length);
    for (let at = 0, kind = 0; at < length; at++) {
      if (at < start || at >= end) kind = 0;
      const stream = streamOf[kind] as number;
      let from = cursors[stream] as number;
      let rank = text.charCodeAt(from++) - first;
      if (rank >= digits) rank = (rank - digits + 1) * digits + text.charCodeAt(from++) - first;
      cursors[stream] = from;
      const byte = byRank[rank] as number;
      bytes[at] = byte;
      kind = kindAfter[kind * 256 + byte] as number;
    }
    return bytes;
  },
};
export default loader;
