// A Worker bundled by wrangler, as for a deployment, and run in real workerd. Neither touches the network.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { tool } from "./project.js";

const OFFLINE = {
  WRANGLER_HIDE_BANNER: "true",
  WRANGLER_SEND_ERROR_REPORTS: "false",
  WRANGLER_SEND_METRICS: "false",
  WRANGLER_WRITE_LOGS: "false",
};

/** Bundles the Worker that the project's wrangler configuration names, and returns Miniflare's options for it. */
export function bundleWorker(project) {
  const modulesRoot = join(project.folder, "worker-bundle");
  project.run(tool("wrangler"), ["deploy", "--dry-run", "--outdir", modulesRoot], OFFLINE);
  const modules = (extension, type) =>
    readdirSync(modulesRoot)
      .filter((file) => file.endsWith(extension))
      .map((file) => ({ type, path: join(modulesRoot, file) }));
  return { modulesRoot, modules: [...modules(".js", "ESModule"), ...modules(".wasm", "CompiledWasm")] };
}

/** The caller must `dispose()` of it. */
export function startWorker(options) {
  return new Miniflare(convertV4MiniflareOptions({ cf: false, host: "127.0.0.1", ...options }));
}
