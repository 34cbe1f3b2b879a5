import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { createServer } from "vite";
import { launchBrowser, serve } from "./browser.js";
import { ANSWER, createProject, tool } from "./project.js";

const { folder, run } = createProject();
run(tool("vite"), ["build"]);
const browser = await launchBrowser();

async function shownAt(url) {
  const page = await browser.newPage();
  await page.goto(url);
  const text = await page.textContent("output");
  await page.close();
  return JSON.parse(text);
}

const STRICT = "default-src 'self'";
const ALLOWS_WASM = `${STRICT}; script-src 'self' 'wasm-unsafe-eval'`;

async function shownByBuild(name, policy) {
  return shownAt(`${await serve(join(folder, "dist"), { "content-security-policy": policy })}/?${name}`);
}

for (const name of ["plain", "slim", "slimByUrl"]) {
  test(`${name}: a Vite build needs only 'wasm-unsafe-eval'`, async () => {
    assert.deepEqual(await shownByBuild(name, ALLOWS_WASM), ANSWER);
  });

  test(`${name}: a policy without it gets an error that names it`, async () => {
    const { code, message } = await shownByBuild(name, STRICT);
    assert.equal(code, "wasm_blocked");
    assert.match(message, /'wasm-unsafe-eval'/);
  });
}

test("kalends/text and kalends/slim/text build their own entry's Schedule", async () => {
  for (const name of ["text", "slimText"]) {
    assert.deepEqual(await shownByBuild(name, ALLOWS_WASM), [true, "0 9 * * MON-FRI"]);
  }
});

test("kalends/slim says when init was forgotten", async () => {
  assert.match((await shownByBuild("slimWithoutInit", ALLOWS_WASM)).message, /await init\(\)/);
});

test("the full wasm takes the preview wasm's objects, and they share an error type", async () => {
  const christmas = new Array(3).fill("2026-12-25T09:00:00.000Z");
  const expected = { ...ANSWER, separate: true, christmas, reverse: ANSWER.error };
  assert.deepEqual(await shownByBuild("bothWasms", ALLOWS_WASM), expected);
});

test("Vite's development server", async (t) => {
  const server = await createServer({
    root: folder,
    logLevel: "error",
    server: { host: "127.0.0.1", port: 0 },
  });
  t.after(() => server.close());
  const [url] = (await server.listen()).resolvedUrls.local;
  assert.deepEqual(await shownAt(`${url}?plain`), ANSWER);
  assert.deepEqual(await shownAt(`${url}?slim`), ANSWER);
});

test("a script tag with no bundler", async () => {
  assert.deepEqual(await shownAt(`${await serve(folder)}/script-tag.html`), ANSWER);
});
