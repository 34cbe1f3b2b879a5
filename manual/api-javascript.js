// The JavaScript API reference: TypeDoc on the declarations of each entry point that package.json exports.

import { globSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Application, Converter, ReflectionFlag, ReflectionKind } from "typedoc";
import { MarkdownTheme, MarkdownThemeContext } from "typedoc-plugin-markdown";

/** @returns {[name: string, file: string][]} A pattern, whose modules are all alike, is shown by its first. */
function entryPoints() {
  const { exports } = JSON.parse(readFileSync("package.json", "utf8"));
  return Object.entries(exports).flatMap(([path, { types }]) => {
    const [file] = types ? globSync(types.default ?? types).sort() : [];
    return file ? [[path.replace(".", "kalends"), file]] : [];
  });
}

/** A member is its signatures and its comment, with no heading for each part. */
class CompactTheme extends MarkdownTheme {
  getRenderContext(page) {
    const context = new MarkdownThemeContext(this, page, this.application.options);
    const { partials } = context;
    const { comment, signatureTitle } = partials;
    const said = (/** @type {object[]} */ signatures) =>
      signatures.flatMap((each) => (each.comment ? [comment(each.comment, { headingLevel: 5 })] : []));
    const parameters = (/** @type {object[]} */ signatures) =>
      signatures
        .flatMap((each) => each.parameters ?? [])
        .flatMap((each) => (each.comment ? [`\`${each.name}\`: ${comment(each.comment)}`] : []));
    partials.signatures = ({ signatures }) =>
      [signatures.map((each) => signatureTitle(each)).join("\n>\n"), ...said(signatures), ...parameters(signatures)].join("\n\n");
    partials.constructor = partials.signatures;
    partials.accessor = ({ getSignature }) =>
      [`> **${getSignature.name}**: ${partials.someType(getSignature.type)}`, ...said([getSignature])].join("\n\n");
    partials.inheritance = partials.hierarchy = () => "";
    context.helpers.getReflectionFlags = (flags) => (flags.isStatic ? "`static`" : "");
    // The modules' own pages are the only ones, and "Methods" would stand between a class and each method.
    const { groups } = partials;
    partials.groups = (model, options) => {
      if (model.kind !== ReflectionKind.Project) for (const group of model.groups) group.title = "none";
      return groups(model, options);
    };
    return context;
  }
}

/** Shows `Optional<{…}>` as its keys, which have the comments, and `Word<…>` as its words. */
function unwrap(type) {
  if (type?.types) type.types = type.types.map(unwrap);
  if (type?.elementType) type.elementType = unwrap(type.elementType);
  if (type?.type !== "reference" || !["Optional", "Word"].includes(type.name)) return type;
  const inner = unwrap(type.typeArguments[0]);
  if (type.name === "Word") return inner;
  if (!inner.declaration) return type;
  for (const key of inner.declaration.children ?? []) key.setFlag(ReflectionFlag.Optional, true);
  return inner;
}

/** @type {(pages: string) => Promise<Record<string, string>>} the pages written there, by entry point. */
export async function writeJavaScriptApi(pages) {
  const entries = entryPoints();
  const tsconfig = join(pages, "../tsconfig.json");
  const compilerOptions = { module: "nodenext", lib: ["es2023", "dom"], types: [], strict: true };
  writeFileSync(tsconfig, JSON.stringify({ compilerOptions, files: entries.map(([, file]) => `../../${file}`) }));

  const app = await Application.bootstrapWithPlugins({
    plugin: [import.meta.resolve("typedoc-plugin-markdown").replace("file://", "")],
    entryPoints: entries.map(([, file]) => file),
    tsconfig,
    out: join(pages, "api/javascript"),
    logLevel: "Warn",
    theme: "compact",
    router: "module",
    readme: "none",
    sort: ["source-order"],
    groupOrder: ["Classes", "Functions", "Constructors", "Properties", "Accessors", "Methods", "Variables", "*"],
    skipErrorChecking: true,
    disableSources: true,
    excludeExternals: true,
    excludeInternal: true,
    excludeProtected: true,
    excludeReferences: true,
    flattenOutputFiles: true,
    hideBreadcrumbs: true,
    hidePageHeader: true,
    expandParameters: true,
    useHTMLEncodedBrackets: true,
    useCustomAnchors: true,
    parametersFormat: "none",
    classPropertiesFormat: "table",
    interfacePropertiesFormat: "table",
    typeAliasPropertiesFormat: "table",
    typeDeclarationFormat: "table",
    tableColumnSettings: { hideInherited: true, hideModifiers: true, hideOverrides: true, hideDefaults: true },
    pageTitleTemplates: { module: "{name} (JavaScript)" },
  });
  app.renderer.defineTheme("compact", CompactTheme);
  app.converter.on(Converter.EVENT_RESOLVE_BEGIN, ({ project }) => {
    for (const [at, module] of project.children.entries()) module.name = entries[at][0];
    for (const reflection of Object.values(project.reflections)) {
      if (reflection.name.startsWith("[")) project.removeReflection(reflection);
      else if (reflection.type) reflection.type = unwrap(reflection.type);
    }
  });

  const project = await app.convert();
  await app.generateOutputs(project);
  if (app.logger.hasErrors()) throw new Error("TypeDoc failed");
  const pageOf = (name) => app.renderer.router?.getFullUrl(project.getChildByName([name]));
  return Object.fromEntries(entries.map(([name]) => [name, `api/javascript/${name.replaceAll("/", ".").replace("*", "_")}.md`]));
}
