// What a visitor downloads for each import, gzipped. docs/performance.md has the figures; these catch growth.

import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { createProject, tool } from "./project.js";
import { bundleWorker } from "./workerd.js";

const project = createProject();

function assertWithin(kilobytes, files) {
  const bytes = files.reduce((sum, file) => sum + gzipSync(readFileSync(file), { level: 9 }).length, 0);
  assert.ok(bytes <= kilobytes * 1024, `it is ${bytes} bytes; was it built with rust-src?`);
}

for (const [name, kilobytes] of Object.entries({
  "kalends/cron": 113,
  kalends: 275,
  "kalends/scheduler": 1010,
})) {
  test(`a page that imports ${name} downloads at most ${kilobytes} KB`, () => {
    const out = join(project.folder, "sizes", name, "out");
    writeFileSync(join(project.folder, "client.js"), `export * from "${name}";`);
    project.run(tool("esbuild"), ["client.js", "--bundle", "--minify", "--format=esm", `--outdir=${out}`]);
    assertWithin(
      kilobytes,
      readdirSync(out).map((file) => join(out, file)),
    );
  });
}

test("a Worker that imports only kalends has no engine", () => {
  const worker =
    'import { Schedule } from "kalends"; export default { fetch: () => Response.json(new Schedule("@daily")) };';
  writeFileSync(join(project.folder, "worker.js"), worker);
  assertWithin(
    275,
    bundleWorker(project).modules.map(({ path }) => path),
  );
});
