// The built manual in real Chromium.

import assert from "node:assert/strict";
import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { launchBrowser, serve } from "../packaging/browser.js";
import { root } from "../packaging/project.js";
import { seriousFaults } from "../playground/accessibility.js";

const site = join(root, "build/site");
// From a subfolder, since a static host may put it in one.
const served = `${await serve(join(root, "build"))}/site/`;
const browser = await launchBrowser();
const read = (page) => readFileSync(join(site, "docs", page), "utf8");

/** Opens a page until the test ends. An error, or a request that fails or leaves the site, fails the test. */
async function open(t, path, { base = served, ...options } = {}) {
  const page = await browser.newPage({ permissions: ["clipboard-read", "clipboard-write"], ...options });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on(
    "request",
    (request) =>
      /^(data|blob):/.test(request.url()) || request.url().startsWith(base) || faults.push(request.url()),
  );
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(`${base}docs/${path}`);
  return page;
}

async function search(page, words) {
  await page.getByRole("button", { name: "Search" }).click();
  await page.getByRole("combobox", { name: "Search" }).fill(words);
  await page.getByRole("option").first().waitFor();
}

test("search works from disk, with no network", async (t) => {
  const page = await open(t, "index.html", { base: `${pathToFileURL(site)}/`, offline: true });
  await search(page, "PgBouncer");
  await page.getByRole("option", { name: "PgBouncer", exact: true }).click();
  await page.waitForURL(/postgresql\.html.*#pgbouncer$/);
});

test("Copy gives an example as it is written, and a transcript's commands alone", async (t) => {
  const page = await open(t, "workers.html");
  const copy = async () => {
    await page.getByRole("button", { name: "Copy to clipboard" }).first().click();
    await page.getByText("Copied to clipboard").waitFor();
    return page.evaluate(() => navigator.clipboard.readText());
  };
  const [, written] = /```js\n(.*?)\n```/s.exec(readFileSync(join(root, "docs/workers.md"), "utf8"));
  assert.equal(await copy(), written);
  await page.goto(`${served}docs/cli.html`);
  assert.equal(await copy(), 'kalends next "30 24 * * MON"');
});

test("an example opens in the playground with the run that it prints, and the two link to each other", async (t) => {
  const page = await open(t, "index.html");
  const opens = async (run) => {
    await page.getByRole("link", { name: "Open in the playground" }).first().click();
    await page.locator(`time[datetime="${run}"]`).first().waitFor();
  };
  await opens("2027-07-30T17:00:00+01:00");
  await page.getByRole("link", { name: "Docs", exact: true }).click();
  // This one's holidays are an object in Python.
  await page.locator(".tabbed-labels").getByText("Python").click();
  await opens("2027-05-28T17:00:00+01:00");

  await page.goto(`${served}docs/api/python/kalends.otel.html`);
  await page.getByRole("link", { name: "Playground", exact: true }).click();
  await page.waitForURL((url) => url.href.startsWith(`${served}index.html`));
});

test("every link and asset is in the site", () => {
  for (const page of globSync("**/*.html", { cwd: join(site, "docs") })) {
    for (const [, target] of read(page).matchAll(/ (?:href|src)="([^":#?]+)["#?]/g)) {
      assert.ok(existsSync(join(site, "docs", dirname(page), target)), `${page} links to ${target}`);
    }
  }
});

test("the API reference has what each package exports", async () => {
  const javascript = globSync("api/javascript/*.html", { cwd: join(site, "docs") })
    .map(read)
    .join();
  const { Schedule, ...others } = await import("kalends/workers");
  const methods = Object.getOwnPropertyNames(Schedule.prototype).filter((name) =>
    /^(?!constructor)[a-z]/.test(name),
  );
  for (const name of [...Object.keys(others), ...methods]) {
    assert.match(javascript, new RegExp(`<h[23] id="[^"]+">${name}\\b`), name);
  }

  const python = read("api/python/kalends.html");
  const [all] = /^__all__ = \[.*?\]/ms.exec(readFileSync(join(root, "python/kalends/__init__.py"), "utf8"));
  for (const name of [...all.match(/(?<=")\w+(?=")/g), "Schedule.next", "Scheduler.add"]) {
    assert.ok(python.includes(`id="kalends.${name}"`), name);
  }
});

test("axe finds nothing serious on a desktop in light colours, or in search", async (t) => {
  const page = await open(t, "holidays.html");
  assert.deepEqual(await seriousFaults(page), []);
  await search(page, "catchup");
  // Text that is still fading in has too little contrast.
  await page.getByRole("combobox", { name: "Search" }).evaluate((box) =>
    Promise.allSettled(
      box
        .getRootNode()
        .getAnimations()
        .map(({ finished }) => finished),
    ),
  );
  // A result is named by its heading, and the rule would have its whole excerpt read out.
  assert.deepEqual(await seriousFaults(page, { "label-content-name-mismatch": { enabled: false } }), []);
});

test("axe finds nothing serious on a phone in dark colours, and nothing is wider than the screen", async (t) => {
  const page = await open(t, "cron.html", { viewport: { width: 360, height: 740 }, colorScheme: "dark" });
  assert.deepEqual(await seriousFaults(page), []);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
});
