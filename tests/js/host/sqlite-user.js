// Another process on a SQLite file. Each line of input is a call, as JSON, and each line of output its answer.

import { createInterface } from "node:readline";
import { Scheduler } from "kalends/scheduler";

let scheduler;
for await (const line of createInterface(process.stdin)) {
  const [method, ...values] = JSON.parse(line);
  if (method === "open") scheduler = new Scheduler({ store: values[0], onNotice() {} });
  const answer = await scheduler[method]?.(...values).catch((error) => error.code);
  console.log(JSON.stringify(answer ?? null));
}
