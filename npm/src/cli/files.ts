/** The files that the core's commands ask for. */

import { closeSync, openSync, readdirSync, readSync } from "node:fs";
import { resolve, sep } from "node:path";

const STANDARD_INPUT = 0;
const PAUSE_MS = 10;

/** One buffer serves every file, since the wasm copies each before it asks for the next. */
let buffer = Buffer.alloc(0);

/** Up to `most` bytes of a file, or for `-` of standard input. */
export function read(path: string, most: number): Uint8Array {
  if (buffer.length < most) buffer = Buffer.alloc(most);
  const file = path === "-" ? STANDARD_INPUT : openSync(path, "r");
  try {
    let length = 0;
    while (length < most) {
      const added = readSome(file, buffer.subarray(length, most));
      if (added === 0) break;
      length += added;
    }
    return buffer.subarray(0, length);
  } finally {
    if (path !== "-") closeSync(file);
  }
}

function readSome(file: number, into: Uint8Array): number {
  for (;;) {
    try {
      return readSync(file, into);
    } catch (error) {
      // Windows ends a pipe with an error, and elsewhere a parent may have left it non-blocking.
      if (errnoName(error) === "EOF") return 0;
      if (errnoName(error) !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, PAUSE_MS);
    }
  }
}

/** A folder's files, and its folders with `/` after them. Links and devices are left out. */
export function names(path: string): string[] {
  return readdirSync(path, { withFileTypes: true })
    .filter((entry) => entry.isDirectory() || entry.isFile())
    .map((entry) => (entry.isDirectory() ? `${entry.name}/` : entry.name));
}

export function absolute(path: string): string {
  return resolve(path).replaceAll(sep, "/");
}

export function errnoName(error: unknown): string {
  return (error as NodeJS.ErrnoException).code ?? "EIO";
}
