// examples/worker in real workerd, with a webhook on loopback.

import assert from "node:assert/strict";
import { once } from "node:events";
import { copyFileSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { after, test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { createProject, root, tool } from "./project.js";
import { bundleWorker, startWorker } from "./workerd.js";

const project = createProject({ files: "examples/worker" });
const bundle = bundleWorker(project);
const config = JSON.parse(readFileSync(join(project.folder, "wrangler.json"), "utf8"));

/** A reminder's text says what the webhook does the first time that it sees the run. */
const posts = [];
const webhook = createServer(async (request, response) => {
  const { key, text } = await json(request);
  const isFirst = !posts.some((post) => post.key === key);
  posts.push({ key, text, time: Date.now() });
  if (isFirst && text === "hang") return;
  if (text === "slow") await delay(2000);
  response.writeHead(isFirst && text === "fail" ? 503 : 200).end();
});
await once(webhook.listen(0, "127.0.0.1"), "listening");

const start = () =>
  startWorker({
    ...bundle,
    name: config.name,
    compatibilityDate: config.compatibility_date,
    durableObjects: { REMINDERS: { className: "Reminders", useSQLite: true } },
    resourcePersistencePath: join(project.folder, "state"),
    bindings: { API_TOKEN: "test", WEBHOOK_URL: `http://127.0.0.1:${webhook.address().port}` },
  });
let worker = start();
after(async () => {
  await worker.dispose();
  webhook.close().closeAllConnections();
});

async function call(method, path, body, token = "test") {
  const init = { method, headers: { authorization: `Bearer ${token}` }, body: JSON.stringify(body) };
  const response = await worker.dispatchFetch(`http://127.0.0.1${path}`, init);
  return { status: response.status, body: await response.json() };
}

async function until(look) {
  for (let tries = 0; tries < 1200; tries++) {
    const found = await look();
    if (found) return found;
    await delay(50);
  }
  assert.fail(`gave up waiting for ${look}`);
}

const postsOf = (prefix) => posts.filter(({ key }) => key.startsWith(prefix));
const lastRun = async (tenant) => (await call("GET", `/${tenant}/reminders`)).body[0].last;
const success = (tenant) =>
  until(() => lastRun(tenant).then((last) => last?.outcome === "succeeded" && last));

/** Runs a reminder now, through an event, so that no test races the clock to add it in time. */
async function fire(tenant, text) {
  await call("PUT", `/${tenant}/reminders/a`, { on: { one: { with: { type: "ping" } } }, text });
  const ping = { specversion: "1.0", id: "1", source: "/test", type: "ping" };
  assert.deepEqual((await call("POST", `/${tenant}/events`, ping)).body, { runs: ["a#1"] });
}

/** The first occurrence is a few seconds away, and the next not within the test. */
async function remindSoon(tenant, wait) {
  const schedule = { every: "1h", start: new Date(Date.now() + wait) };
  const { body } = await call("PUT", `/${tenant}/reminders/a`, { schedule, text: "hello" });
  assert.equal(body.next, schedule.start.toISOString());
  return schedule.start;
}

test("the types fit Cloudflare's", () => {
  copyFileSync(join(root, "tests/packaging/worker-types.ts"), join(project.folder, "types.ts"));
  const platform = join(root, "node_modules/@cloudflare/workers-types/index.d.ts");
  const flags = "--noEmit --strict --module esnext --moduleResolution bundler --lib es2022".split(" ");
  assert.equal(project.run(tool("tsc"), [...flags, platform, "types.ts"]), "");
});

test("a scheduled event runs the jobs that fell due in their own zones", async () => {
  const { scheduled } = await worker.getWorker();
  for (const time of ["2027-01-04T03:15Z", "2027-01-04T03:30Z", "2027-01-09T08:00Z", "2027-07-05T13:00Z"]) {
    const { outcome } = await scheduled({ cron: config.triggers.crons[0], scheduledTime: new Date(time) });
    assert.equal(outcome, "ok");
  }
  assert.deepEqual(
    postsOf("digest").map(({ text }) => text),
    ["Your digest for 2027-01-04T09:00:00+05:45", "Your digest for 2027-07-05T09:00:00-04:00"],
  );
});

test("bad requests get the reason, across RPC", async () => {
  const { status, body } = await call("PUT", "/acme/reminders/a", { schedule: "0 24 * * *" });
  assert.deepEqual([status, body.code], [400, "out_of_range"]);
  assert.equal((await call("PUT", "/acme/reminders/a", { schedule: "* * * * * *" })).status, 400);
  assert.equal((await call("GET", "/acme/reminders", undefined, "wrong")).status, 401);
});

test("an alarm runs one tenant's reminder on time, and no other's", async () => {
  await remindSoon("other", 60_000);
  const time = await remindSoon("acme", 3000);
  assert.deepEqual((await call("DELETE", "/other/reminders/a")).body, { removed: true });
  const post = await until(() => postsOf("acme/")[0]);
  assert.ok(post.time >= time);
  assert.equal((await success("acme")).attempt, 1);
  assert.deepEqual((await call("GET", "/other/reminders")).body, []);
});

test("a failing handler is tried again with the same key", async () => {
  await fire("failing", "fail");
  assert.equal((await success("failing")).attempt, 2);
  assert.equal(postsOf("failing/a#1").length, 2);
});

test("a handler may outlast its alarm", async () => {
  await fire("slow", "slow");
  assert.equal((await success("slow")).attempt, 1);
});

test("after a restart the alarm still fires, and an interrupted run is delivered again", async () => {
  await fire("interrupted", "hang");
  await until(() => postsOf("interrupted/")[0]);
  await remindSoon("asleep", 3000);
  await worker.dispose();
  worker = start();
  await worker.ready;
  await until(() => postsOf("asleep/")[0]);
  assert.equal((await success("interrupted")).attempt, 2);
});
