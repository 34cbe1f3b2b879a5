// A reminder service whose jobs survive a restart. Run it with `node node-service.js`, then:
//
//   curl -X PUT localhost:3000/reminders/stretch -d '{"schedule": "*/5 * * * * *", "text": "Stand up"}'
//   curl localhost:3000/reminders
//   curl -X DELETE localhost:3000/reminders/stretch
//
// A browser shows what has run at localhost:3000/history.

import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { KalendsError, Scheduler } from "kalends/scheduler";

const scheduler = new Scheduler({
  // A postgresql:// URL lets several copies of the service share the work.
  store: process.env.STORE ?? "reminders.db",
  // Stored jobs name their handler, so the ones that users made work again after a restart.
  handlers: {
    remind: (run) => console.log(`${run.id}: ${run.payload.text}`),
    summary: async (run) => console.log(`${run.local}: ${(await listReminders()).length} reminders`),
  },
  timezone: "Europe/Berlin",
  history: { keep: "7 days", count: 100 },
  limits: { interval: "1s" },
});

// The service's own jobs. One that is deleted from this list stops at the next start, and users' jobs stay.
await scheduler.sync([{ id: "summary", schedule: "0 9 * * MON-FRI", catchup: "latest" }]);
await scheduler.start();

async function listReminders() {
  return (await scheduler.jobs({ prefix: "reminder-" })).map(describe);
}

function describe({ id, next, document }) {
  return { id, next, text: document.payload.text };
}

/** Ids and errors may hold what a user wrote. */
const escapeHtml = (text) => text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);

async function historyPage() {
  const row = (tag, cells) =>
    `<tr>${cells.map((cell) => `<${tag}>${escapeHtml(cell ?? "")}</${tag}>`).join("")}</tr>`;
  const rows = (await scheduler.runs({ limit: 50 })).map(({ id, start, outcome, reason, error }) =>
    row("td", [id, start?.toISOString(), outcome, reason ?? error?.split("\n")[0]]),
  );
  const heading = row("th", ["Run", "Started", "Outcome", "Why"]);
  return `<!doctype html><title>History</title><table cellpadding="6">${heading}${rows.join("")}</table>`;
}

async function route(request) {
  if (request.method === "GET" && request.url === "/history") return [200, await historyPage()];
  if (request.method === "GET" && request.url === "/reminders") return [200, await listReminders()];
  const name = /^\/reminders\/([^/?]+)$/.exec(request.url)?.[1];
  const id = `reminder-${decodeURIComponent(name)}`;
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
    error instanceof KalendsError
      ? !error.code.startsWith("store_")
      : error instanceof SyntaxError || error instanceof URIError;
  return [isBadInput ? 400 : 500, { error: error.message, hint: error.hint }];
}

const server = createServer(async (request, response) => {
  const [status, body] = await route(request).catch(explain);
  const [type, text] =
    typeof body === "string" ? ["text/html", body] : ["application/json", JSON.stringify(body)];
  response.writeHead(status, { "content-type": `${type}; charset=utf-8` }).end(text);
});
server.listen(process.env.PORT ?? 3000, "127.0.0.1", () => {
  console.log(`listening on http://127.0.0.1:${server.address().port}`);
});

for (const signal of ["SIGINT", "SIGTERM"]) {
  process.once(signal, () => server.close(() => scheduler.stop({ grace: "5s" })));
}
