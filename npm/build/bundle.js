// TypeScript and glue to the folders of npm/dist, which the "exports" of package.json choose between.

import { chmodSync, copyFileSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "rolldown";
import { inline } from "./inline.js";
import { root } from "./tools.js";

const source = join(root, "npm/src");
export const dist = join(root, "npm/dist");
const { version } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));

const allEntries = readdirSync(join(source, "entries"))
  .map((file) => basename(file, ".ts"))
  .filter((entry) => entry !== "text");

const previewEntries = ["index", "slim"];
const engineEntries = allEntries.filter((entry) => !previewEntries.includes(entry));

/**
 * The entries of one folder share one copy of the classes and one wasm instance. A folder with `indexFrom`
 * exports that folder's `Schedule` and `Calendar` in place of its own.
 */
const FOLDERS = [
  { name: "node", wasm: "fast", loader: "file", entries: previewEntries },
  { name: "node-full", wasm: "full", loader: "file", entries: engineEntries, indexFrom: "node" },
  { name: "workerd", wasm: "preview", loader: "workerd", entries: previewEntries },
  { name: "workerd-full", wasm: "full", loader: "workerd", entries: engineEntries },
  // Next.js compiles a wasm for its edge runtime only if the import asks for that.
  { name: "edge", wasm: "preview", loader: "workerd", entries: previewEntries, query: "?module" },
  { name: "inline", wasm: "fast", loader: "inline", entries: previewEntries },
  { name: "inline-full", wasm: "full", loader: "inline", entries: engineEntries },
  { name: "browser", wasm: "preview", loader: "inline", entries: ["index"] },
  { name: "slim", wasm: "preview", loader: "fetched", entries: ["slim"] },
];

/** Jest loads CommonJS, and its jsdom environment hides these globals. */
const NODE_CODECS = { TextDecoder: ["node:util", "TextDecoder"], TextEncoder: ["node:util", "TextEncoder"] };

function options({ glue }, loader, transform) {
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
    external: [
      /^node:/,
      "@opentelemetry/api",
      "./kalends.wasm",
      ...(loader === "workerd" ? [/^cloudflare:/] : []),
    ],
    makeAbsoluteExternalsRelative: false,
    resolve: { alias },
    transform: { target: "es2022", ...transform },
  };
}

function externalIndex(id) {
  const isIndex = (path, importer) => join(importer, "..", path) === join(source, "entries/index.js");
  return {
    name: "external-index",
    resolveId: (path, importer) => (importer && isIndex(path, importer) ? { id, external: true } : null),
  };
}

/** Asks the wasm itself, through its glue alone. */
async function readTzdbVersion(built) {
  const { output } = await build({ ...options(built, "file", {}), input: built.glue, write: false });
  const glue = await import(`data:text/javascript,${encodeURIComponent(output[0].code)}`);
  glue.initSync({ module: readFileSync(built.wasm) });
  return glue.tzdbVersion();
}

/** @param wasms the files of the `preview`, `fast` and `full` wasm. */
export async function bundle(wasms) {
  const tzdbVersion = await readTzdbVersion(wasms.preview);
  for (const { name, wasm, loader, entries, indexFrom, query = "" } of FOLDERS) {
    const built = wasms[wasm];
    const dir = join(dist, name);
    const define = {
      BUILT_TZDB_VERSION: JSON.stringify(tzdbVersion),
      BUILT_VERSION: JSON.stringify(version),
    };
    if (loader === "inline") define.INLINE_WASM = JSON.stringify(inline(readFileSync(built.wasm)));

    for (const format of loader === "file" ? ["esm", "cjs"] : ["esm"]) {
      const extension = format === "cjs" ? "cjs" : "js";
      await build({
        ...options(built, loader, { define, inject: format === "cjs" ? NODE_CODECS : {} }),
        input: entries.map((entry) => join(source, `entries/${entry}.ts`)),
        plugins: indexFrom ? [externalIndex(`../${indexFrom}/index.${extension}`)] : [],
        output: {
          dir,
          format,
          comments: { jsdoc: false },
          entryFileNames: `[name].${extension}`,
          paths: { "./kalends.wasm": `./kalends.wasm${query}` },
          chunkFileNames: `shared-[hash].${extension}`,
        },
      });
    }
    if (loader !== "inline") copyFileSync(built.wasm, join(dir, "kalends.wasm"));
  }
}

/** `kalends/text`, in a folder below each copy of `Schedule`, so that it builds that very class. */
export async function bundleText(built) {
  for (const { name, loader: own, entries, query = "" } of FOLDERS) {
    const parent = ["index", "slim"].find((entry) => entries.includes(entry));
    if (!parent) continue;
    // It has no `init` of its own to fetch a wasm with.
    const loader = own === "fetched" ? "inline" : own;
    const dir = join(dist, name, "text");
    const define =
      loader === "inline" ? { INLINE_WASM: JSON.stringify(inline(readFileSync(built.wasm))) } : {};
    for (const format of loader === "file" ? ["esm", "cjs"] : ["esm"]) {
      const extension = format === "cjs" ? "cjs" : "js";
      const common = options(built, loader, { define, inject: format === "cjs" ? NODE_CODECS : {} });
      await build({
        ...common,
        resolve: { alias: { ...common.resolve.alias, "#text-glue": built.glue } },
        input: join(source, "entries/text.ts"),
        plugins: [externalIndex(`../${parent}.${extension}`)],
        output: { dir, format, comments: { jsdoc: false }, entryFileNames: `[name].${extension}`, paths: { "./kalends.wasm": `./kalends.wasm${query}` } },
      });
    }
    if (loader !== "inline") copyFileSync(built.wasm, join(dir, "kalends.wasm"));
  }
}

/** `npx kalends`, which shares no file with the library. */
export async function bundleCommand(built) {
  const dir = join(dist, "cli");
  const common = options(built, "file", {});
  const alias = { ...common.resolve.alias, "#cli-glue": built.glue, "#files": join(source, "cli/files.ts") };
  await build({
    ...common,
    resolve: { alias },
    input: join(source, "cli/main.ts"),
    output: { dir, comments: { jsdoc: false } },
  });
  chmodSync(join(dir, "main.js"), 0o755);
  copyFileSync(built.wasm, join(dir, "kalends.wasm"));
}
