const ROUNDS = 15;
const ROUND_NANOS = 10e6;

/** Keeps results alive, so that the compiler cannot drop the work. */
export let sink;

/** `work` gets a number that differs from call to call, for varying its input. */
function nanosEach(work, calls) {
  const start = performance.now();
  for (let call = 0; call < calls; call++) sink = work(call);
  return ((performance.now() - start) * 1e6) / calls;
}

function callsPerRound(work) {
  let calls = 1;
  while (nanosEach(work, calls) * calls < ROUND_NANOS || nanosEach(work, calls) * calls < ROUND_NANOS)
    calls *= 2;
  return calls;
}

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** The nanoseconds of each function in its best round. They take turns, so that a busy spell slows them all. */
export function race(works) {
  const calls = works.map(callsPerRound);
  const rounds = Array.from({ length: ROUNDS }, () => works.map((work, at) => nanosEach(work, calls[at])));
  return works.map((_, at) => Math.min(...rounds.map((round) => round[at])));
}

export function formatNanos(nanos) {
  const [unit, size] = nanos >= 1e6 ? ["ms", 1e6] : nanos >= 1e3 ? ["µs", 1e3] : ["ns", 1];
  return `${(nanos / size).toPrecision(3)} ${unit}`;
}

/** Prints a Markdown table. */
export function printTable(rows) {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  const rule = widths.map((width) => "-".repeat(width));
  for (const row of rows.toSpliced(1, 0, rule)) {
    console.log(`| ${row.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`);
  }
  console.log();
}

/** Call it before the wasm starts. The function that it returns gives the size of the wasm's memory. */
export function watchWasmMemory() {
  let memory;
  WebAssembly.Instance = class extends WebAssembly.Instance {
    constructor(...args) {
      super(...args);
      memory = this.exports.memory;
    }
  };
  return () => memory.buffer.byteLength;
}
