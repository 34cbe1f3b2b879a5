// An order of a wasm's functions that gzips well.
//
// gzip looks back only 32 KB, and the linker leaves the instances of one generic function further apart than that.

import { codeOf } from "./wasm-code.js";

/** Functions are alike as far as they share runs of this many bytes. */
const RUN = 6;
/** How many bytes of the functions placed last the next one is compared with. */
const RECENT = 8000;
const [CUSTOM_SECTION, FUNCTION_NAMES] = [0, 1];

function leb128(number) {
  return number < 128 ? [number] : [(number % 128) + 128, ...leb128(number >>> 7)];
}

const sized = (bytes) => [...leb128(bytes.length), ...bytes];

/** Each function with its runs, and each run with the functions that hold it. */
function withRuns(bodies) {
  const known = new Map();
  return bodies.map((body, index) => {
    const [text, holder] = [body.toString("latin1"), { index, size: body.length, runs: [], shared: 0 }];
    for (let start = 0; start + RUN <= text.length; start++) {
      const bytes = text.slice(start, start + RUN);
      const run = known.get(bytes) ?? known.set(bytes, { holders: [], recent: 0 }).get(bytes);
      if (run.holders.at(-1) === holder) continue;
      run.holders.push(holder);
      holder.runs.push(run);
    }
    return holder;
  });
}

/** Counts a function as recent, or with -1 as no longer so. A run that few functions hold counts for more. */
function markRecent({ runs }, change) {
  for (const run of runs) {
    const was = run.recent;
    run.recent += change;
    if (was && run.recent) continue;
    const weight = change / Math.sqrt(run.holders.length);
    for (const holder of run.holders) holder.shared += weight;
  }
}

/** The functions' indices, each the one most like those before it. The first `fixed` stay where they are. */
function alikeOrder(bodies, fixed) {
  const [left, placed] = [withRuns(bodies), []];
  const likeness = ({ shared, runs }) => shared / (runs.length + 1);
  for (let oldest = 0, size = 0; left.length > 0; ) {
    let best = 0;
    for (let other = 1; placed.length >= fixed && other < left.length; other++) {
      if (likeness(left[other]) > likeness(left[best])) best = other;
    }
    const [next] = left.splice(best, 1);
    placed.push(next);
    markRecent(next, 1);
    for (size += next.size; size - placed[oldest].size > RECENT; size -= placed[oldest++].size) {
      markRecent(placed[oldest], -1);
    }
  }
  return placed.map(({ index }) => index);
}

/**
 * A name section for wasm-opt's `--reorder-functions-by-name`, to be appended to `wasm`. That must have its most called
 * functions first: they keep the indices that take one byte.
 */
export function namesInOrder(wasm) {
  const imports = WebAssembly.Module.imports(new WebAssembly.Module(wasm));
  const imported = imports.filter(({ kind }) => kind === "function").length;
  const names = [];
  for (const [place, index] of alikeOrder(codeOf(wasm).bodies, 128 - imported).entries()) {
    names[index] = [...leb128(imported + index), ...sized(Buffer.from(String(place).padStart(6, "0")))];
  }
  const functions = [FUNCTION_NAMES, ...sized([...leb128(names.length), ...names.flat()])];
  return Buffer.from([CUSTOM_SECTION, ...sized([...sized(Buffer.from("name")), ...functions])]);
}
