/** Builds nodes without parsing markup, so text stays text and no content policy objects. */

export function node<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Readonly<Record<string, string>> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** A control under its label. Both are parts, and `name` tells this pair from the others. */
export function field(name: string, label: string, control: HTMLElement): HTMLElement {
  control.id = name;
  control.part.add("control", name);
  return node(
    "div",
    { part: `field ${name}-field` },
    node("label", { part: "label", for: name }, label),
    control,
  );
}

export function select(
  options: readonly (readonly [value: string | number, label: string])[],
): HTMLSelectElement {
  return node(
    "select",
    {},
    ...options.map(([value, label]) => node("option", { value: String(value) }, label)),
  );
}
