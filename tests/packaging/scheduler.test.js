// The installed package's Scheduler: in the Node service example, and in a browser.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { launchBrowser, serve } from "./browser.js";
import { createProject, tool } from "./project.js";

const { folder, run } = createProject({ files: "examples" });

async function startService(t) {
  const child = spawn(process.execPath, ["--no-warnings", "node-service.js"], {
    cwd: folder,
    env: { ...process.env, PORT: "0" },
    stdio: ["ignore", "pipe", "inherit"],
  });
  t.after(() => child.kill("SIGKILL"));
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  async function printed(pattern) {
    const { value, done } = await lines.next();
    assert.ok(!done, `the service ended without printing ${pattern}`);
    return pattern.exec(value)?.[0] ?? printed(pattern);
  }
  return { child, printed, url: await printed(/http:\S+/) };
}

test("examples/node-service.js keeps a reminder through a kill, shows its history, and stops cleanly", async (t) => {
  const first = await startService(t);
  const path = `/reminders/${encodeURIComponent("<b>tea")}`;
  const put = (body) => fetch(first.url + path, { method: "PUT", body: JSON.stringify(body) });
  assert.equal((await put({ schedule: "61 * * * *", text: "Tea" })).status, 400);
  assert.equal((await put({ schedule: "* * * * * *", text: "Tea" })).status, 200);
  first.child.kill("SIGKILL");
  await once(first.child, "exit");

  const { child, printed, url } = await startService(t);
  await printed(/^reminder-<b>tea@\S+: Tea$/);
  const history = await (await fetch(`${url}/history`)).text();
  assert.match(history, /<td>reminder-&#60;b&#62;tea@.*<td>succeeded</);
  assert.doesNotMatch(history, /<b>/);
  assert.equal((await fetch(url + path, { method: "DELETE" })).status, 200);
  assert.deepEqual(await (await fetch(`${url}/reminders`)).json(), []);
  child.kill("SIGTERM");
  assert.deepEqual(await once(child, "exit"), [0, null]);
});

const PAGE = `<script type="module">
  import { Scheduler } from "kalends/scheduler";
  const scheduler = new Scheduler();
  const job = { id: "a", after: "1h", timeout: { milliseconds: 100 } };
  const aborted = new Promise((resolve) => scheduler.add(job, (run, { signal }) => {
    signal.onabort = () => resolve(signal.reason.code);
    if (signal.aborted) signal.onabort();
    return new Promise(() => {});
  }));
  await scheduler.start();
  const refused = await new Scheduler({ store: "jobs.db" }).start().catch((error) => error.code);
  const url = "postgresql://db.invalid/jobs";
  const lacking = await Promise.resolve().then(() => new Scheduler({ store: url })).catch((error) => error.code);
  const textContent = [await aborted, refused, lacking].join();
  document.body.append(Object.assign(document.createElement("output"), { textContent }));
</script>`;

test("in a browser it runs a job and times it out, and SQLite and PostgreSQL are refused", async () => {
  writeFileSync(join(folder, "index.html"), PAGE);
  run(tool("vite"), ["build"]);
  const page = await (await launchBrowser()).newPage();
  await page.goto(await serve(join(folder, "dist")));
  assert.equal(await page.textContent("output"), "timeout,unsupported,unsupported");
});
