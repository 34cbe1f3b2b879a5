// Links are written for a git host. This finds where each one leads in the site.

import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { posix } from "node:path";

/** Code, which is passed over, or a link with its label, path and anchor. */
const CODE_OR_LINK = /^ *```.*?^ *```$|`[^`\n]*`|\[([^\]]*)\]\((?![a-z]+:|#)([^)#\s]+)(#[^)\s]*)?\)/gms;
const TOP_PAGES = { "README.md": "index.md", "CHANGELOG.md": "changelog.md" };
const LANGUAGES = {
  ".js": "js",
  ".ts": "ts",
  ".tsx": "tsx",
  ".py": "python",
  ".rs": "rust",
  ".json": "json",
};

/** @type {(path: string) => string} the site's page for a path in the repository. */
export function pageOf(path) {
  if (path.startsWith("docs/")) return path.slice("docs/".length);
  return TOP_PAGES[path] ?? `source/${path.replace(/(^|\/)\./g, "$1")}.md`;
}

/**
 * A link to an entry point or a public module leads to its API reference, and to the name in its label:
 * [`Schedule`](../npm/src/entries/index.ts).
 *
 * @type {(path: string, label: string) => string | undefined}
 */
function apiOf(path, label) {
  const name = /^`(?!kalends\b)(\w+)`$/.exec(label)?.[1];
  const entry = /^npm\/src\/entries\/(\w+)\.ts$/.exec(path)?.[1];
  if (entry) return `api/javascript/${entryPage(entry)}${name ? `#${name.toLowerCase()}` : ""}`;
  const file = /^python\/kalends\/(__init__|[a-z]+)\.py$/.exec(path)?.[1];
  const module = file === "__init__" ? "kalends" : `kalends.${file}`;
  return file && `api/python/${module}.md${name ? `#${module}.${name}` : ""}`;
}

/** @type {(entry: string) => string} */
const entryPage = (entry) => (entry === "index" ? "kalends.md" : `kalends.${entry}.md`);

/**
 * @param {string} text the Markdown of `file`.
 * @param {string} file
 * @param {Set<string>} linked gains the source files and folders that the site must carry.
 */
export function relink(text, file, linked) {
  return text.replace(CODE_OR_LINK, (whole, label, href, anchor = "") => {
    if (href === undefined) return whole;
    const path = posix.join(posix.dirname(file), href).replace(/\/$/, "");
    if (!existsSync(path)) throw new Error(`${file} links to ${href}, which is not there`);
    const page = apiOf(path, label) ?? pageOf(path) + anchor;
    if (page.startsWith("source/")) linked.add(path);
    return `[${label}](${page})`;
  });
}

/** @type {(path: string) => string} a page that shows a file, or the files of a folder. */
export function sourcePage(path) {
  const fenced = (/** @type {string} */ file) =>
    `\`\`\`\`\`${LANGUAGES[posix.extname(file)] ?? "text"}\n${readFileSync(file, "utf8").trimEnd()}\n\`\`\`\`\`\n`;
  const body = statSync(path).isFile()
    ? [fenced(path)]
    : readdirSync(path, { withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map(({ name }) => `## ${name}\n\n${fenced(`${path}/${name}`)}`);
  return ["---\nsearch: { exclude: true }\n---", `# ${path}`, ...body].join("\n\n");
}
