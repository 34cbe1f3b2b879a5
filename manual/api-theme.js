// How TypeDoc writes a member: its signatures and then its comments, with no heading for each part.

import { MarkdownTheme, MarkdownThemeContext } from "typedoc-plugin-markdown";

export class CompactTheme extends MarkdownTheme {
  getRenderContext(page) {
    const context = new MarkdownThemeContext(this, page, this.application.options);
    const { partials, helpers } = context;
    const { comment, declarationTitle, groups, signatureTitle, someType } = partials;

    const said = (reflection) => (reflection.comment ? comment(reflection.comment, { headingLevel: 5 }) : "");
    const parameters = (signature) =>
      (signature.parameters ?? []).filter(said).map((each) => `\`${each.name}\`: ${said(each).trim()}`);
    // Overloads repeat one comment.
    const member = (title, signatures) =>
      [title, ...new Set([...signatures.map(said), ...signatures.flatMap(parameters)])].join("\n\n");

    partials.signatures = ({ signatures }) =>
      member(signatures.map((each) => signatureTitle(each)).join("\n>\n"), signatures);
    partials.constructor = partials.signatures;
    partials.accessor = ({ name, getSignature }) =>
      member(`> **${name}**: ${someType(getSignature.type)}`, [getSignature]);
    partials.inheritance = () => "";
    partials.hierarchy = () => "";
    helpers.getReflectionFlags = (flags) => (flags.isStatic ? "`static`" : "");
    // An object's keys follow in a table.
    partials.declarationTitle = (model) =>
      model.children || model.type?.declaration?.children ? "" : declarationTitle(model);
    // A group named "none" has no heading. Given several at once, the plugin would reverse them.
    partials.groups = (model, options) =>
      model.groups
        .map((group) => groups({ groups: [Object.assign(group, { title: "none" })] }, options))
        .join("\n\n");
    return context;
  }
}
