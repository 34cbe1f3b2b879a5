import assert from "node:assert/strict";
import { copyFileSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ANSWER, createProject, root, tool } from "./project.js";

const { folder, run } = createProject();

/** Each Node on PATH that the package supports: the system's is often older than the toolchain's. */
const nodes = new Map(
  run("which", ["-a", "node"])
    .trim()
    .split("\n")
    .map((node) => [run(node, ["-p", "process.versions.node"]).trim(), node])
    .filter(([version]) => Number.parseInt(version, 10) >= 20),
);

for (const [version, node] of nodes) {
  for (const script of ["import.js", "require.cjs"]) {
    test(`${script} in Node ${version}`, () => assert.deepEqual(JSON.parse(run(node, [script])), ANSWER));
  }
}

test("the package has no dependencies, and every file that it exports", () => {
  const installed = join(folder, "node_modules/kalends");
  const { dependencies, exports } = JSON.parse(readFileSync(join(installed, "package.json"), "utf8"));
  assert.equal(dependencies, undefined);
  assert.deepEqual(
    readdirSync(join(folder, "node_modules")).filter((name) => name[0] !== "."),
    ["kalends"],
  );
  const files = (target) => (typeof target === "string" ? [target] : Object.values(target).flatMap(files));
  for (const file of files(exports))
    assert.ok(readFileSync(join(installed, file.replace("?module", "").replace("*", "de"))).length > 0, file);
});

for (const [file, module, resolution, lib] of [
  ["types.mts", "node16", "node16", "es2022"],
  ["types.cts", "node16", "node16", "es2022"],
  ["types.ts", "esnext", "bundler", "es2022,dom"],
]) {
  test(`the types check in ${file} with ${resolution} resolution`, () => {
    copyFileSync(join(root, "tests/packaging/app/types.ts"), join(folder, file));
    const flags = [
      "--noEmit",
      "--strict",
      "--module",
      module,
      "--moduleResolution",
      resolution,
      "--lib",
      lib,
    ];
    assert.equal(run(tool("tsc"), [...flags, file]), "");
  });
}

test("a server bundle made by esbuild stands alone", () => {
  const project = createProject();
  project.run(tool("esbuild"), ["import.js", "--bundle", "--platform=node", "--outfile=server.cjs"]);
  rmSync(join(project.folder, "node_modules"), { recursive: true });
  assert.deepEqual(JSON.parse(project.run("node", ["server.cjs"])), ANSWER);
});
