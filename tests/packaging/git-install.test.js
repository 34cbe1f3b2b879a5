import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { ANSWER, createProject, root } from "./project.js";

test("the last commit builds and installs from a git URL", () => {
  // The other tests cover the optimised build; repeating it here would add minutes.
  const env = {
    KALENDS_BUILD: "dev",
    CARGO_PROFILE_WASM_DEV_OPT_LEVEL: "0",
    CARGO_TARGET_DIR: join(root, "target/git-install"),
  };
  const { run } = createProject({ from: `git+${pathToFileURL(root)}`, env });
  assert.deepEqual(JSON.parse(run("node", ["import.js"])), ANSWER);
});
