// The wasm that browsers download, against croner in Chromium.

import { execFileSync } from "node:child_process";
import { build } from "esbuild";
import { chromium } from "playwright-core";
import { printTable } from "./measure.js";

const contents = `import { CRONS, compare, cronRows } from "./cron-rows.js";
  globalThis.measure = () => compare(CRONS.flatMap(cronRows));`;
const { outputFiles } = await build({
  stdin: { contents, resolveDir: import.meta.dirname },
  bundle: true,
  write: false,
});

const executablePath = execFileSync("which", [process.env.CHROMIUM ?? "chromium"], {
  encoding: "utf8",
}).trim();
const browser = await chromium.launch({ executablePath });
const page = await browser.newPage();
await page.addScriptTag({ content: outputFiles[0].text });
console.log(`JavaScript speed, Chromium ${browser.version()}\n`);
printTable(await page.evaluate("measure()"));
await browser.close();
