import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { MemoryStore, Scheduler } from "kalends/scheduler";
import { ManualClock } from "kalends/testing";

/** A Monday. */
export const START = "2027-01-04T00:00:00Z";

export const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];

/** What a host has done. `options` adds the handler `log`, which puts "id attempt" in `ran`, and a listener. */
export function recorder() {
  const [ran, notices] = [[], []];
  const log = (run) => void ran.push(`${run.id} ${run.attempt}`);
  const options = ({ handlers, ...more } = {}) => ({
    handlers: { log, ...handlers },
    onNotice: (notice) => notices.push(notice),
    ...more,
  });
  return { ran, notices, log, options, kinds: () => notices.map(({ kind }) => kind) };
}

/** A scheduler that stops when the test ends, with its clock and its `recorder`. */
export function setUp(t, { clock = new ManualClock(START), ...options } = {}) {
  const recorded = recorder();
  const scheduler = new Scheduler({ clock, ...recorded.options(options) });
  t.after(() => scheduler.stop({ timeout: 0 }).catch(() => {}));
  return { scheduler, clock, ...recorded };
}

export const hourly = (more) => ({ id: "a", handler: "log", schedule: "0 * * * *", ...more });

/** What `log` records for an attempt of `hourly` on the first day. */
export const at = (time, attempt = 1) => `a@2027-01-04T${time}:00Z ${attempt}`;

export const event = (id, type = "order") => ({ specversion: "1.0", id, source: "/shop", type });

/** Lets every promise that can settle do so. */
export const settled = () => new Promise((resolve) => setImmediate(resolve));

export function temporaryFile(t) {
  const folder = mkdtempSync(join(tmpdir(), "kalends-"));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  return join(folder, "jobs.db");
}

export function execute(file, sql) {
  const database = new DatabaseSync(file);
  database.exec(sql);
  database.close();
}

/** An asynchronous store that refuses commits while it is `down`, and lists the jobs of those it took. */
export class FlakyStore extends MemoryStore {
  down = false;
  commits = [];

  async commit(records) {
    await settled();
    if (this.down) throw new Error("the disk is full");
    this.commits.push(records.map(({ job }) => job));
    super.commit(records);
  }
}
