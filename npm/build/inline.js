// A wasm as ASCII text, for `src/loaders/inline.ts` to read back.
//
// Base64 would hide repeated runs of bytes from gzip, and add a third to the download. Here each byte has a
// spelling of its own: one character for the commonest, and two for the others.
//
// Runs of instructions repeat far more often than their operands do, so each kind of operand goes in a stream of its
// own. That takes 5 KB off kalends/cron, 22 KB off kalends and 83 KB off the engine, gzipped.

import { codeOf } from "./wasm-code.js";

/** Of the characters from "#" to "~", the last two are prefixes. */
const FIRST = "#".charCodeAt(0);
const DIGITS = 90;

const STREAMS = ["not code", "opcode", "local", "offset", "i32", "i64", "function", "label"];
/** What a byte can be. An alignment stays with its opcode, which all but settles it. */
const KINDS = [...STREAMS, "alignment"];
const streamOf = KINDS.map((kind) => STREAMS.indexOf(kind === "alignment" ? "opcode" : kind));

/** An opcode that is not named here has its operands taken for opcodes, which only gzips a little less well. */
function operandOf(opcode) {
  if (opcode >= 0x20 && opcode <= 0x22) return "local";
  if (opcode >= 0x28 && opcode <= 0x3e) return "alignment";
  return { 12: "label", 13: "label", 16: "function", 65: "i32", 66: "i64" }[opcode] ?? "opcode";
}

/** By a byte's kind and value, the kind of the next. */
const kindAfter = KINDS.flatMap((kind) =>
  Array.from({ length: 256 }, (_, byte) => {
    if (kind === "opcode") return operandOf(byte);
    if (kind === "alignment") return "offset";
    return byte >= 128 && kind !== "not code" ? kind : "opcode";
  }),
).map((kind) => KINDS.indexOf(kind));

export function inline(bytes) {
  const counts = new Uint32Array(256);
  for (const byte of bytes) counts[byte]++;
  const byRank = [...counts.keys()].sort((one, other) => counts[other] - counts[one]);

  const spellings = [];
  for (const [rank, byte] of byRank.entries()) {
    const prefix = ["", "}", "~"][Math.floor(rank / DIGITS)];
    spellings[byte] = prefix + String.fromCharCode(FIRST + (rank % DIGITS));
  }

  const { start, end } = codeOf(bytes);
  const streams = STREAMS.map(() => "");
  for (let at = 0, kind = 0; at < bytes.length; at++) {
    if (at < start || at >= end) kind = 0;
    streams[streamOf[kind]] += spellings[bytes[at]];
    kind = kindAfter[kind * 256 + bytes[at]];
  }
  const cursors = streams.map((_, index) => streams.slice(0, index).join("").length);
  const spelling = { first: FIRST, digits: DIGITS, byRank, text: streams.join("") };
  return { length: bytes.length, start, end, streamOf, kindAfter, cursors, ...spelling };
}
