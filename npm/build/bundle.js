// TypeScript and glue to the folders of npm/dist.

import { chmodSync, copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "rolldown";
import { FOLDERS } from "./folders.js";
import { inline } from "./inline.js";
import { TAGS, writeLocales } from "./locales.js";
import { root } from "./tools.js";

const source = join(root, "npm/src");
export const dist = join(root, "npm/dist");
const { version } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));

/** Jest loads CommonJS, and its jsdom environment hides these globals. */
const NODE_CODECS = { TextDecoder: ["node:util", "TextDecoder"], TextEncoder: ["node:util", "TextEncoder"] };

function options(built, loader, transform) {
  const alias = {
    "#files": join(source, "cli/files.ts"),
    "#host": join(source, "wasm-imports.ts"),
    "#out-of-memory": join(source, "out-of-memory.ts"),
    "#loader": join(source, `loaders/${loader}.ts`),
  };
  for (const name of built ? ["#glue", "#cli-glue", "#text-glue"] : []) alias[name] = built.glue;
  if (loader !== "workerd") alias["cloudflare:workers"] = join(source, "workers/elsewhere.ts");
  return {
    cwd: root,
    // Its paths are for type checking, and would override the aliases.
    tsconfig: false,
    platform: loader === "file" ? "node" : "neutral",
    external: [
      /^node:/,
      /^kalends\/locales\//,
      "@opentelemetry/api",
      "./kalends.wasm",
      ...(loader === "workerd" ? [/^cloudflare:/] : []),
    ],
    makeAbsoluteExternalsRelative: false,
    resolve: { alias },
    transform: { target: "es2022", ...transform },
  };
}

function importedFrom(outside, extension) {
  const files = new Map(
    Object.entries(outside).map(([module, file]) => [join(source, `${module}.js`), file]),
  );
  return {
    name: "outside",
    resolveId(path, importer) {
      const file = importer && files.get(join(importer, "..", path));
      return file ? { id: `${file}.${extension}`, external: true } : null;
    },
  };
}

/** A wasm's functions, through its glue alone. */
async function start(built) {
  const { output } = await build({ ...options(built, "file", {}), input: built.glue, write: false });
  const glue = await import(`data:text/javascript,${encodeURIComponent(output[0].code)}`);
  glue.initSync({ module: readFileSync(built.wasm) });
  return glue;
}

/** @param wasms the files of each wasm that `FOLDERS` names. */
export async function bundle(wasms) {
  const constants = {
    BUILT_TZDB_VERSION: JSON.stringify((await start(wasms.preview)).tzdbVersion()),
    BUILT_LOCALES: JSON.stringify(TAGS.join(", ")),
    BUILT_VERSION: JSON.stringify(version),
  };
  for (const { name, wasm, loader, entries, outside = {}, query = "" } of FOLDERS) {
    const [built, dir, define] = [wasms[wasm], join(dist, name), { ...constants }];
    if (loader === "inline") define.INLINE_WASM = JSON.stringify(inline(readFileSync(built.wasm)));

    for (const format of loader === "file" ? ["esm", "cjs"] : ["esm"]) {
      const extension = format === "cjs" ? "cjs" : "js";
      await build({
        ...options(built, loader, { define, inject: format === "cjs" ? NODE_CODECS : {} }),
        input: entries.map((entry) => join(source, `entries/${entry}.ts`)),
        plugins: [importedFrom(outside, extension)],
        output: {
          dir,
          format,
          comments: { jsdoc: false },
          entryFileNames: `[name].${extension}`,
          chunkFileNames: `shared-[hash].${extension}`,
          // A page with no bundler cannot import a package by its name.
          paths: (id) => (id === "./kalends.wasm" ? id + query : id.replace(/^kalends(.*)/, "../..$1.js")),
        },
      });
    }
    if (built && loader !== "inline") copyFileSync(built.wasm, join(dir, "kalends.wasm"));
  }
}

/** `npx kalends`, which shares no file with the library, and the packs that its wasm holds. */
export async function bundleCommand(built) {
  const dir = join(dist, "cli");
  await build({
    ...options(built, "file", {}),
    input: join(source, "cli/main.ts"),
    output: { dir, comments: { jsdoc: false } },
  });
  chmodSync(join(dir, "main.js"), 0o755);
  writeLocales((await start(built)).localePacks(), join(dist, "locales"));
  copyFileSync(built.wasm, join(dir, "kalends.wasm"));
}
