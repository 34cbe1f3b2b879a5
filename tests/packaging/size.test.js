// What a visitor downloads for each import, gzipped. docs/performance.md has the figures; these catch growth.

import assert from "node:assert/strict";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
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
  "kalends/cron": 100,
  kalends: 246,
  "kalends/scheduler": 775,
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

for (const [name, kilobytes] of Object.entries({ kalends: 270, "kalends/workers": 870 })) {
  test(`a Worker that imports ${name} is at most ${kilobytes} KB`, () => {
    const worker = `import * as all from "${name}"; export default { fetch: () => Response.json(Object.values(all)) };`;
    writeFileSync(join(project.folder, "worker.js"), worker);
    rmSync(join(project.folder, "worker-bundle"), { recursive: true, force: true });
    assertWithin(
      kilobytes,
      bundleWorker(project).modules.map(({ path }) => path),
    );
  });
}
