import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));

/** Runs a program, or a script from node_modules, in the repository's root. `npm pack` owns our stdout. */
export function run(program, args, env) {
  execFileSync(program, args, {
    cwd: root,
    env: { ...process.env, ...env },
    stdio: ["ignore", process.stderr, process.stderr],
  });
}

export function runInstalled(name, args) {
  run(process.execPath, [join(root, "node_modules/.bin", name), ...args]);
}
