// TypeScript and glue to the folders of npm/dist, which the "exports" of package.json choose between.

import { copyFileSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "rolldown";
import { inline } from "./inline.js";
import { root } from "./tools.js";

const source = join(root, "npm/src");
export const dist = join(root, "npm/dist");

const allEntries = readdirSync(join(source, "entries")).map((file) => basename(file, ".ts"));

/** The entries of one folder share one copy of the classes and one wasm instance. */
const FOLDERS = [
  { name: "node", wasm: "full", loader: "file", entries: allEntries, formats: ["esm", "cjs"] },
  { name: "workerd", wasm: "full", loader: "workerd", entries: allEntries },
  { name: "inline", wasm: "full", loader: "inline", entries: allEntries },
  { name: "browser", wasm: "preview", loader: "inline", entries: ["index"] },
  { name: "slim", wasm: "preview", loader: "fetched", entries: ["slim"] },
];

function options({ glue }, loader, define) {
  const alias = {
    "#glue": glue,
    "#host": join(source, "host.ts"),
    "#loader": join(source, `loaders/${loader}.ts`),
  };
  if (loader !== "workerd") alias["cloudflare:workers"] = join(source, "workers/elsewhere.ts");
  return {
    cwd: root,
    // Its paths are for type checking, and would override the aliases.
    tsconfig: false,
    platform: loader === "file" ? "node" : "neutral",
    external: [/^node:/, "./kalends.wasm", ...(loader === "workerd" ? [/^cloudflare:/] : [])],
    makeAbsoluteExternalsRelative: false,
    resolve: { alias },
    transform: { target: "es2022", define },
  };
}

/** Asks the wasm itself, through its glue alone. */
async function readTzdbVersion(built) {
  const { output } = await build({ ...options(built, "file", {}), input: built.glue, write: false });
  const glue = await import(`data:text/javascript,${encodeURIComponent(output[0].code)}`);
  glue.initSync({ module: readFileSync(built.wasm) });
  return glue.tzdbVersion();
}

/** @param wasms the files of the `preview` and `full` wasm. */
export async function bundle(wasms) {
  const tzdbVersion = await readTzdbVersion(wasms.preview);
  for (const { name, wasm, loader, entries, formats = ["esm"] } of FOLDERS) {
    const built = wasms[wasm];
    const dir = join(dist, name);
    const define = { BUILT_TZDB_VERSION: JSON.stringify(tzdbVersion) };
    if (loader === "inline") define.INLINE_WASM = JSON.stringify(inline(readFileSync(built.wasm)));

    for (const format of formats) {
      const extension = format === "cjs" ? "cjs" : "js";
      await build({
        ...options(built, loader, define),
        input: entries.map((entry) => join(source, `entries/${entry}.ts`)),
        output: {
          dir,
          format,
          comments: { jsdoc: false },
          entryFileNames: `[name].${extension}`,
          chunkFileNames: `shared-[hash].${extension}`,
        },
      });
    }
    if (loader !== "inline") copyFileSync(built.wasm, join(dir, "kalends.wasm"));
  }
}
