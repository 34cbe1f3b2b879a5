// examples/booking in real workerd, with a webhook on loopback.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { after, test } from "node:test";
import { createProject } from "./project.js";
import { bundleWorker, startWorker } from "./workerd.js";

const MINUTE = 60_000;
const DAY = 1440 * MINUTE;

const project = createProject({ files: "examples/booking" });
const config = JSON.parse(readFileSync(join(project.folder, "wrangler.json"), "utf8"));
const posts = [];
const webhook = createServer(async (request, response) => {
  posts.push(await json(request));
  response.end();
  webhook.emit("post");
});
await once(webhook.listen(0, "127.0.0.1"), "listening");
const worker = startWorker({
  ...bundleWorker(project),
  name: config.name,
  compatibilityDate: config.compatibility_date,
  durableObjects: { DIARIES: { className: "Diary", useSQLite: true } },
  bindings: { API_TOKEN: "test", WEBHOOK_URL: `http://127.0.0.1:${webhook.address().port}` },
});
after(async () => {
  await worker.dispose();
  webhook.close().closeAllConnections();
});

async function call(method, path, body, status = 200) {
  const init = { method, headers: { authorization: "Bearer test" }, body: JSON.stringify(body) };
  const response = await worker.dispatchFetch(`http://127.0.0.1${path}`, init);
  const answer = await response.json();
  assert.equal(response.status, status, JSON.stringify(answer));
  return answer;
}

test("a series is edited in all three ways, and the free slots follow", async () => {
  // The next year whose 4 January is a Monday, so that the series lies ahead.
  let year = new Date().getUTCFullYear() + 1;
  while (new Date(Date.UTC(year, 0, 4)).getUTCDay() !== 1) year++;
  const short = (times) => times.map((time) => time.slice(5, 16));
  const edit = (way, body, status) => call("POST", `/ann/lessons/piano/${way}`, body, status);

  const weekly = { rrule: { freq: "weekly", count: 6 }, start: `${year}-01-05T10:00`, lasting: "1h" };
  await call("PUT", "/ann/lessons/piano", weekly);
  await edit("skip", { time: `${year}-01-12T10:00` });
  await edit("move", { time: `${year}-01-19`, to: `${year}-01-20T14:00` });
  const [all] = await edit("all", { start: `${year}-01-05T11:00` });
  assert.match(all.description, /^At 11:00 .*, except 12 January; 19 January moved to 20 January at 14:00/);
  const change = { start: `${year}-02-02T16:00` };
  const [before, rest] = await edit("following", { time: `${year}-02-02T11:00`, change });
  assert.deepEqual(short(before.next), ["01-05T10:00", "01-20T13:00", "01-26T10:00"]);
  assert.deepEqual(short(rest.next), ["02-02T15:00", "02-09T15:00"]);

  const refused = await edit("skip", { time: `${year}-01-27` }, 400);
  assert.match(refused.error, /the nearest is \d+-01-26T11:00/);
  const free = await call("GET", `/ann/free?start=${year}-01-19&end=${year}-01-21&lasting=1h`);
  assert.deepEqual(free.map(short), [
    ["01-19T08:00", "01-19T11:30"],
    ["01-19T12:30", "01-19T17:00"],
    ["01-20T08:00", "01-20T11:30"],
    ["01-20T14:00", "01-20T17:00"],
  ]);
});

test("a lesson that clashes with another is refused", async () => {
  const lesson = (minutes) => ({ at: new Date(Date.now() + 9 * DAY + minutes * MINUTE), lasting: "1h" });
  await call("PUT", "/bea/lessons/flute", lesson(0));
  assert.match((await call("PUT", "/bea/lessons/harp", lesson(30), 400)).error, /clashes with flute/);
});

test("reminders come a day and 15 minutes before, and none for a skipped lesson", {
  timeout: 90_000,
}, async () => {
  const due = Math.ceil(Date.now() / 1000) * 1000 + 6000;
  const daily = (first) => ({ rrule: { freq: "daily", count: 3 }, start: new Date(first), timezone: "UTC" });
  // The skipped lessons' reminders would be due before the others, so they would have come by then.
  for (const [name, lead] of [
    ["day", DAY],
    ["quarter", 15 * MINUTE],
  ]) {
    await call("PUT", `/cal/lessons/skipped-${name}`, daily(due + lead - 1000));
    await call("POST", `/cal/lessons/skipped-${name}/skip`, { time: new Date(due + lead - 1000) });
    await call("PUT", `/cal/lessons/kept-${name}`, daily(due + lead));
  }
  const sent = () => posts.filter(({ lesson }) => /^(kept|skipped)/.test(lesson));
  while (sent().length < 2) await once(webhook, "post");
  const kinds = sent().map(({ lesson, kind }) => `${lesson} ${kind}`);
  assert.deepEqual(kinds.toSorted(), ["kept-day tomorrow", "kept-quarter soon"]);
});
