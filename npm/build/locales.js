// The languages' packs, as the modules of npm/dist/locales.

import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { root } from "./tools.js";

/** In the order of the core's packs. */
export const TAGS = readdirSync(join(root, "core/locales"))
  .filter((file) => file.endsWith(".txt"))
  .map((file) => basename(file, ".txt"))
  .sort();

/** @param packs what the core's build compiled, which only the command line's wasm holds. */
export function writeLocales(packs, folder) {
  if (packs.length !== TAGS.length) throw new Error("the command line's wasm is older than core/locales");
  mkdirSync(folder);
  for (const [index, tag] of TAGS.entries()) {
    const locale = `Object.freeze(${JSON.stringify({ tag, pack: packs[index] })})`;
    const declare = (types) => `declare const ${tag}: import("../${types}/locale.js").Locale;\n`;
    const files = {
      js: `export default ${locale};\n`,
      cjs: `module.exports = ${locale};\n`,
      "d.ts": `${declare("types")}export default ${tag};\n`,
      "d.cts": `${declare("types-cjs")}export = ${tag};\n`,
    };
    for (const [ending, text] of Object.entries(files)) writeFileSync(join(folder, `${tag}.${ending}`), text);
  }
}
