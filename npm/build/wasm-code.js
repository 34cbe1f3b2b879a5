// Finding the code in a wasm file.

const CODE_SECTION = 10;

/** Each function's body, and where they start and end. */
export function codeOf(wasm) {
  let at = 8;
  function number() {
    const byte = wasm[at++];
    return byte < 128 ? byte : byte - 128 + 128 * number();
  }
  function sizedBytes() {
    const size = number();
    at += size;
    return wasm.subarray(at - size, at);
  }
  while (number() !== CODE_SECTION) sizedBytes();
  number();
  const start = at;
  const bodies = Array.from({ length: number() }, sizedBytes);
  return { bodies, start, end: at };
}
