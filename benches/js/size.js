// What a Vite user's visitors download for each entry point, and for the libraries that it would replace.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { build } from "vite";
import { printTable } from "./measure.js";

const root = fileURLToPath(new URL("../../build/size", import.meta.url));

async function bundled(...specifiers) {
  const imports = specifiers.map((name, at) => `import * as m${at} from "${name}"; console.log(m${at});`);
  mkdirSync(root, { recursive: true });
  writeFileSync(`${root}/index.html`, `<script type="module">${imports.join("\n")}</script>`);
  const { output } = await build({ root, logLevel: "error", build: { write: false, modulePreload: false } });
  return output
    .filter((file) => file.fileName !== "index.html")
    .map((file) => Buffer.from(file.code ?? file.source));
}

function row(name, files) {
  const total = (encode) =>
    `${(files.reduce((sum, file) => sum + encode(file).length, 0) / 1024).toFixed(0)} KB`;
  return [
    name,
    total((file) => file),
    total((file) => gzipSync(file, { level: 9 })),
    total(brotliCompressSync),
  ];
}

const wasm = (folder) => [readFileSync(new URL(`../../npm/dist/${folder}/kalends.wasm`, import.meta.url))];

printTable([
  ["Download", "Raw", "gzip", "Brotli"],
  row("the preview wasm alone", wasm("slim")),
  row("the full wasm alone", wasm("node-full")),
  row("kalends/cron", await bundled("kalends/cron")),
  row("kalends", await bundled("kalends")),
  row("kalends/slim", await bundled("kalends/slim")),
  row("kalends + kalends/text", await bundled("kalends", "kalends/text")),
  row("kalends/scheduler", await bundled("kalends/scheduler")),
  row(
    "croner + cronstrue + rrule-temporal (no zones)",
    await bundled("croner", "cronstrue", "rrule-temporal"),
  ),
]);
