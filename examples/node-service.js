// A reminder service whose jobs survive a restart. Run it with `node node-service.js`, then:
//
//   curl -X PUT localhost:3000/reminders/stretch -d '{"schedule": "*/5 * * * * *", "text": "Stand up"}'
//   curl localhost:3000/reminders
//   curl -X DELETE localhost:3000/reminders/stretch

import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { KalendsError, Scheduler } from "kalends/scheduler";

const scheduler = new Scheduler({
  store: process.env.STORE ?? "reminders.db",
  // Stored jobs name their handler, so the ones that users made work again after a restart.
  handlers: { remind: (run) => console.log(`${run.id}: ${run.payload.text}`) },
  limits: { interval: "1s" },
});

// Adding an equal job changes nothing, so the service's own jobs are added at every start.
await scheduler.add(
  { id: "summary", schedule: { cron: "0 9 * * MON-FRI", timezone: "Europe/Berlin" }, catchup: "latest" },
  async (run) => console.log(`${run.local}: ${(await listReminders()).length} reminders`),
);
await scheduler.start();

async function listReminders() {
  const jobs = await scheduler.jobs();
  return jobs.filter((job) => job.handler === "remind").map(describe);
}

function describe({ id, next, document }) {
  return { id, next, text: document.payload.text };
}

async function route(request) {
  if (request.method === "GET" && request.url === "/reminders") return [200, await listReminders()];
  const name = /^\/reminders\/([\w-]+)$/.exec(request.url)?.[1];
  const id = `reminder-${name}`;
  if (name && request.method === "PUT") {
    const { schedule, text } = (await json(request)) ?? {};
    if (!schedule || typeof text !== "string") return [400, { error: "give a schedule and a text" }];
    const job = { id, handler: "remind", schedule, payload: { text }, catchup: "latest" };
    return [200, describe(await scheduler.add(job))];
  }
  if (name && request.method === "DELETE" && (await scheduler.remove(id))) return [200, { id }];
  return [404, { error: "not found" }];
}

function explain(error) {
  const isBadInput =
    error instanceof KalendsError ? error.code !== "store_failed" : error instanceof SyntaxError;
  return [isBadInput ? 400 : 500, { error: error.message, hint: error.hint }];
}

const server = createServer(async (request, response) => {
  const [status, body] = await route(request).catch(explain);
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
});
server.listen(process.env.PORT ?? 3000, "127.0.0.1", () => {
  console.log(`listening on http://127.0.0.1:${server.address().port}`);
});

for (const signal of ["SIGINT", "SIGTERM"]) {
  process.once(signal, () => server.close(() => scheduler.stop({ grace: "5s" })));
}
