import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { MemoryStore } from "kalends/scheduler";

/** The values in a file of JSON lines. A line that a kill cut short counts as never written. */
export function readLines(file) {
  const lines = existsSync(file) ? readFileSync(file, "utf8").split("\n") : [];
  return lines.filter((line) => line.endsWith("\t")).map((line) => JSON.parse(line));
}

export const appendLine = (file, value) => appendFileSync(file, `\n${JSON.stringify(value)}\t`);

/** A user's own store: a file with a line for each commit. It is slow, so that kills land on both sides of a write. */
export function journalStore(file) {
  return {
    load() {
      const latest = new MemoryStore();
      for (const records of readLines(file)) latest.commit(records);
      return latest.load();
    },
    async commit(records) {
      await delay(1);
      appendLine(file, records);
      await delay(1);
    },
  };
}
