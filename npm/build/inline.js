// A wasm as ASCII text, for `src/loaders/inline.ts` to read back.
//
// Base64 would hide repeated runs of bytes from gzip, and add a third to the download. Here each byte has a
// spelling of its own: one character for the commonest, and two for the others.

/** Of the characters from "#" to "~", the last two are prefixes. */
const FIRST = "#".charCodeAt(0);
const DIGITS = 90;

export function inline(bytes) {
  const counts = new Uint32Array(256);
  for (const byte of bytes) counts[byte]++;
  const byRank = [...counts.keys()].sort((one, other) => counts[other] - counts[one]);

  const spellings = [];
  for (const [rank, byte] of byRank.entries()) {
    const prefix = ["", "}", "~"][Math.floor(rank / DIGITS)];
    spellings[byte] = prefix + String.fromCharCode(FIRST + (rank % DIGITS));
  }
  const text = Array.from(bytes, (byte) => spellings[byte]).join("");
  return { first: FIRST, digits: DIGITS, length: bytes.length, byRank, text };
}
