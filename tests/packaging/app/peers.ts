// Uses both optional peers. Its types are checked, and it is run as ESM, as CommonJS and in a bundle.

import { trace } from "@opentelemetry/api";
import type { StandardSchemaV1 } from "@standard-schema/spec";
import { instrument } from "kalends/otel";
import { PostgresStore, Schedule, type ScheduleLike, Scheduler } from "kalends/scheduler";
import { Pool } from "pg";

Schedule satisfies StandardSchemaV1<ScheduleLike, Schedule>;

async function main(url: string): Promise<void> {
  const pool = new Pool({ connectionString: url });
  for (const store of [url, new PostgresStore(pool)]) {
    const scheduler = new Scheduler({ store });
    const undo: () => void = instrument(scheduler);
    await scheduler.add({ id: "a" }, () => trace.getActiveSpan());
    await scheduler.trigger("a");
    await scheduler.runDue();
    undo();
    console.log((await scheduler.runs()).map(({ outcome }) => outcome).join());
  }
  await pool.end();
}

void main(process.argv[2]);
