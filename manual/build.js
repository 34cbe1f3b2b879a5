// Writes the manual to build/manual/site: stages the Markdown, adds the API reference, and runs Zensical.

import { execFileSync } from "node:child_process";
import { cpSync, existsSync, globSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { writeJavaScriptApi } from "./api-javascript.js";
import { decorateExamples } from "./examples.js";
import { pageOf, relink, sourcePage } from "./links.js";
import { menu } from "./menu.js";

process.chdir(join(import.meta.dirname, ".."));
const STAGE = "build/manual";

/** @type {(page: string, text: string) => void} */
function stage(page, text) {
  mkdirSync(dirname(join(STAGE, "pages", page)), { recursive: true });
  writeFileSync(join(STAGE, "pages", page), text);
}

/** A git host reads `\|` in a table's code as a bar; Python-Markdown would print the backslash. */
const unescapeBars = (/** @type {string} */ text) =>
  text.replace(/^\|.*/gm, (row) => row.replace(/`[^`]*`/g, (code) => code.replaceAll("\\|", "|")));

/** @returns {string[]} their names in the site. */
function stageWrittenPages() {
  const files = globSync(["README.md", "CHANGELOG.md", "docs/*.md"]);
  const linked = new Set();
  const texts = files.map((file) => relink(unescapeBars(readFileSync(file, "utf8")), file, linked));
  for (const [at, text] of decorateExamples(texts).entries()) stage(pageOf(files[at]), text);
  for (const path of linked) stage(pageOf(path), sourcePage(path));
  for (const image of globSync("docs/*.{png,svg}")) cpSync(image, join(STAGE, "pages", pageOf(image)));
  return files.map(pageOf);
}

/** @returns {Record<string, string>} a page for each public module, which mkdocstrings fills. */
function stagePythonApi() {
  const others = globSync("python/kalends/[a-z]*.py").map((file) => `kalends.${basename(file, ".py")}`);
  const pages = ["kalends", ...others.sort()].map((name) => [name, `api/python/${name}.md`]);
  for (const [name, page] of pages) stage(page, `# ${name} in Python\n\n::: ${name}\n`);
  return Object.fromEntries(pages);
}

/** @type {(entries: object) => object[]} */
const toNav = (entries) =>
  Object.entries(entries).map(([title, to]) => {
    if (typeof to !== "string") return { [title]: toNav(to) };
    // Zensical checks the links of pages, but not those of the menu.
    if (!existsSync(join(STAGE, "pages", to)))
      throw new Error(`manual/menu.js lists ${to}, which is not there`);
    return { [title]: to };
  });

rmSync(STAGE, { recursive: true, force: true });
const written = stageWrittenPages();
const nav = JSON.stringify(toNav(menu(await writeJavaScriptApi(join(STAGE, "pages")), stagePythonApi())));
const unlisted = written.filter((page) => !nav.includes(`"${page}"`));
if (unlisted.length) throw new Error(`manual/menu.js has no place for ${unlisted.join(", ")}`);

cpSync("manual/theme", join(STAGE, "theme"), { recursive: true });
cpSync("examples/playground/public/icon.svg", join(STAGE, "theme/assets/icon.svg"));
cpSync("manual/node_modules/iframe-worker/shim/index.js", join(STAGE, "theme/assets/iframe-worker.js"));
writeFileSync(join(STAGE, "mkdocs.yml"), `${readFileSync("manual/zensical.yml", "utf8")}\nnav: ${nav}\n`);

// With --strict, a link to a missing page or anchor fails the build.
execFileSync("zensical", ["build", "--strict"], { cwd: STAGE, stdio: "inherit" });
// Its links are absolute, and the site may be served from any folder.
rmSync(join(STAGE, "site/404.html"));
