// A user's project, outside the checkout, with the package installed in it.

import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after } from "node:test";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));

/** The path of one of the repository's development tools. */
export const tool = (name) => join(root, "node_modules/.bin", name);

/**
 * @param files a folder of the repository to copy in.
 * @param from what to install; by default the tarball that `make dist-js` wrote.
 * @param beside the repository's packages that the project has too.
 */
export function createProject({ files = "tests/packaging/app", from, env, beside = [] } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "kalends-"));
  after(() => rmSync(folder, { recursive: true, force: true }));

  /** Returns what the program printed, or throws with it. */
  function run(program, args, more) {
    const options = {
      cwd: folder,
      encoding: "utf8",
      stdio: "pipe",
      timeout: 600_000,
      env: { ...process.env, ...env, ...more },
    };
    try {
      return execFileSync(program, args, options);
    } catch (error) {
      throw new Error(`${error.message}\n${error.stdout}`);
    }
  }

  writeFileSync(join(folder, "package.json"), '{ "private": true, "type": "module" }');
  cpSync(join(root, files), folder, { recursive: true });
  run("npm", ["install", "--no-audit", "--prefer-offline", from ?? join(root, "build/kalends.tgz")]);
  for (const name of beside) {
    mkdirSync(dirname(join(folder, "node_modules", name)), { recursive: true });
    symlinkSync(join(root, "node_modules", name), join(folder, "node_modules", name));
  }
  return { folder, run };
}

/** What `answer` in app/answer.js gives, on every runtime. */
export const ANSWER = {
  next: "2027-01-04T16:00:00.000Z",
  working: "2026-12-28",
  error: "out_of_range",
};
