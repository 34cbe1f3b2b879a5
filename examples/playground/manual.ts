/** A Vite plugin that renders README.md and docs/*.md into the site, with docs/index.html as their frame. */

import { globSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import highlighter from "highlight.js";
import { Marked } from "marked";
import { gfmHeadingId } from "marked-gfm-heading-id";
import { markedHighlight } from "marked-highlight";
import type { Plugin } from "vite";

interface Page {
  /** Its path in the repository. */
  source: string;
  /** Its name in the site's docs folder. */
  file: string;
  /** As HTML. */
  title: string;
  markdown: string;
}

export function manual(repository: string): Plugin {
  return {
    name: "manual",
    enforce: "post",
    generateBundle(_, bundle) {
      const frame = bundle["docs/index.html"];
      if (frame?.type !== "asset") return this.error("docs/index.html is not an input of the build");
      const template = String(frame.source);
      const pages = readPages(repository);
      const images = globSync("docs/*.{png,svg}", { cwd: repository });
      const published = new Map([
        ...pages.map((page) => [page.source, page.file] as const),
        ...images.map((image) => [image, posix.basename(image)] as const),
      ]);

      for (const page of pages) {
        const slots = { title: page.title, pages: menu(pages, page), content: render(page, published) };
        const source = template.replace(/\{\{(\w+)\}\}/g, (_, slot: keyof typeof slots) => slots[slot]);
        if (page.file === "index.html") frame.source = source;
        else this.emitFile({ type: "asset", fileName: `docs/${page.file}`, source });
      }
      for (const fileName of images) {
        this.emitFile({ type: "asset", fileName, source: readFileSync(join(repository, fileName)) });
      }
    },
  };
}

/** The README sorts first, which makes it the front page. */
function readPages(repository: string): Page[] {
  const sources = globSync(["README.md", "docs/*.md"], { cwd: repository }).sort();
  return sources.map((source, index) => {
    const markdown = readFileSync(join(repository, source), "utf8");
    const name = posix.basename(source, ".md");
    const heading = name === "README" ? "Overview" : (/^# (.+)/m.exec(markdown)?.[1] ?? name);
    const title = new Marked().parseInline(heading, { async: false });
    return { source, file: `${index === 0 ? "index" : name}.html`, title, markdown };
  });
}

function menu(pages: Page[], current: Page): string {
  const link = (page: Page): string =>
    `<a href="${page.file}"${page === current ? ' aria-current="page"' : ""}>${page.title}</a>`;
  return pages.map(link).join("\n");
}

function render(page: Page, published: ReadonlyMap<string, string>): string {
  /** Where a link leads in the site; undefined for a file of the repository that the site does not carry. */
  const locate = (href: string): string | undefined => {
    if (URL.canParse(href) || href.startsWith("#")) return href;
    const { pathname, hash } = new URL(href, `file:///${page.source}`);
    const file = published.get(pathname.slice(1));
    return file && file + hash;
  };
  const colours = markedHighlight({
    highlight: (code, language) =>
      highlighter.getLanguage(language) ? highlighter.highlight(code, { language }).value : code,
  });
  return new Marked(colours, gfmHeadingId(), {
    renderer: {
      // Returning false hands the token on to the default renderer.
      link(token) {
        const href = locate(token.href);
        if (href === undefined) return this.parser.parseInline(token.tokens);
        token.href = href;
        return false;
      },
      image(token) {
        token.href = locate(token.href) ?? token.href;
        return false;
      },
    },
  }).parse(page.markdown, { async: false });
}
