// The JavaScript API reference: TypeDoc on the declarations of each entry point that package.json exports.

import { globSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { Application, Comment, Converter, ReflectionFlag } from "typedoc";
import { load as markdown } from "typedoc-plugin-markdown";
import { CompactTheme } from "./api-theme.js";

const OPTIONS = {
  plugin: [markdown],
  logLevel: "Warn",
  theme: "compact",
  router: "module",
  readme: "none",
  sort: ["kind", "source-order"],
  kindSortOrder: ["Class", "Function", "Variable", "Interface", "TypeAlias"],
  groupOrder: ["Classes", "Functions", "Variables", "Constructors", "Properties", "Accessors", "*"],
  // The package's own build has checked them.
  skipErrorChecking: true,
  disableSources: true,
  excludeExternals: true,
  excludeInternal: true,
  excludeProtected: true,
  // These are fragments for an editor's tooltip. The written pages have examples that run.
  excludeTags: ["@example"],
  flattenOutputFiles: true,
  hideBreadcrumbs: true,
  hidePageHeader: true,
  expandObjects: true,
  expandParameters: true,
  useHTMLEncodedBrackets: true,
  useCustomAnchors: true,
  parametersFormat: "none",
  classPropertiesFormat: "table",
  interfacePropertiesFormat: "table",
  typeAliasPropertiesFormat: "table",
  typeDeclarationFormat: "table",
  typeDeclarationVisibility: "compact",
  tableColumnSettings: { hideInherited: true, hideModifiers: true, hideOverrides: true, hideDefaults: true },
  pageTitleTemplates: { module: "{name} in JavaScript" },
};

/**
 * Entry points that share their declarations, or match one pattern, are alike: the first stands for all.
 *
 * @returns {{ file: string, names: string[] }[]}
 */
function entryPoints() {
  const { exports } = JSON.parse(readFileSync("package.json", "utf8"));
  const typed = Object.entries(exports).filter(([, { types }]) => types);
  const groups = Map.groupBy(typed, ([, { types }]) => resolve(types.default ?? types));
  return [...groups].map(([pattern, group]) => {
    const files = globSync(pattern).sort();
    const [before, after = ""] = pattern.split("*");
    const nameOf = (path, file) =>
      path.replace(".", "kalends").replace("*", file.slice(before.length, -after.length));
    return { file: files[0], names: group.flatMap(([path]) => files.map((file) => nameOf(path, file))) };
  });
}

/** Adds a paragraph of a comment's parts below a module's title. */
function introduce(module, ...parts) {
  module.comment ??= new Comment();
  module.comment.summary.push(
    ...["\n\n", ...parts].map((part) => (typeof part === "string" ? { kind: "text", text: part } : part)),
  );
}

/** Shows `Optional<{…}>` as its keys, which have the comments, `{…} & {…}` as one object, and `Word<…>` as its words. */
function unwrap(type) {
  if (type.types) type.types = type.types.map(unwrap);
  if (type.type === "intersection" && type.types.every((each) => each.declaration?.children)) {
    type.types[0].declaration.children = type.types.flatMap((each) => each.declaration.children);
    return type.types[0];
  }
  if (type.elementType) type.elementType = unwrap(type.elementType);
  if (type.type !== "reference" || !["Optional", "Word"].includes(type.name)) return type;
  const inner = unwrap(type.typeArguments[0]);
  if (type.name === "Word") return inner;
  if (!inner.declaration) return type;
  for (const key of inner.declaration.children ?? []) key.setFlag(ReflectionFlag.Optional, true);
  return inner;
}

/** Replaces what a module exports again with a line that says where it is described. */
function foldReferences(module) {
  const references = module.children?.filter((child) => child.isReference()) ?? [];
  const targets = references.map((reference) => reference.getTargetReflectionDeep());
  const named = [...Map.groupBy(targets, (target) => target.parent)].flatMap(([owner, taken]) =>
    taken.length === owner.children.filter((child) => !child.isReference()).length ? [owner] : taken,
  );
  for (const reference of references) module.project.removeReflection(reference);
  const links = named.flatMap((target, at) => [
    `${at ? ", " : ""}${target.parent.isProject() ? "all of " : ""}`,
    { kind: "inline-tag", tag: "@linkcode", text: target.name, target },
  ]);
  if (links.length) introduce(module, "It also exports ", ...links, ".");
}

/** @type {(pages: string) => Promise<Record<string, string>>} the pages written there, by entry point. */
export async function writeJavaScriptApi(pages) {
  const entries = entryPoints();
  const files = entries.map(({ file }) => file);
  const tsconfig = join(pages, "../tsconfig.json");
  const compilerOptions = { module: "nodenext", lib: ["es2023", "dom"], types: [], strict: true };
  writeFileSync(tsconfig, JSON.stringify({ compilerOptions, files }));

  const out = join(pages, "api/javascript");
  const app = await Application.bootstrapWithPlugins({ ...OPTIONS, entryPoints: files, tsconfig, out });
  app.renderer.defineTheme("compact", CompactTheme);
  app.converter.on(Converter.EVENT_RESOLVE_BEGIN, ({ project }) => {
    for (const [at, module] of project.children.entries()) {
      const [name, ...alike] = entries[at].names;
      module.name = name;
      if (alike.length) introduce(module, `This page also describes \`${alike.join("`, `")}\`.`);
    }
    for (const module of project.children) foldReferences(module);
    for (const reflection of Object.values(project.reflections)) {
      if (reflection.name.startsWith("[")) project.removeReflection(reflection);
      else if (reflection.type) reflection.type = unwrap(reflection.type);
    }
  });

  await app.generateOutputs(await app.convert());
  if (app.logger.hasErrors()) throw new Error("TypeDoc failed");
  // A list of the pages, which the menu has.
  rmSync(join(out, "README.md"));
  return Object.fromEntries(
    entries.map(({ names: [name] }) => [name, `api/javascript/${name.replaceAll("/", ".")}.md`]),
  );
}
