/** Where a typed document names calendars. */

import { applyEdits, type Node, parseTree } from "jsonc-parser";
import type { ScheduleDocument } from "kalends";
import { build, type Recipe } from "./build.ts";
import { readInput, withPlainSpaces } from "./input.ts";
import { json } from "./snippets.ts";

/** The keys whose values are calendars. `union` is one only inside another of them. */
const CALENDAR_KEYS = ["calendar", "calendars", "skip", "source", "along", "starts"];
const OPERAND_KEYS = ["union", "intersection", "difference", "xor"];

function nameNodes(node: Node | undefined, key = "", isInCalendar = false): Node[] {
  if (node?.type === "string") {
    const isName = isInCalendar && [...CALENDAR_KEYS, ...OPERAND_KEYS].includes(key);
    return isName ? [node] : [];
  }
  if (node?.type === "array")
    return node.children?.flatMap((item) => nameNodes(item, key, isInCalendar)) ?? [];
  return (node?.children ?? []).flatMap(({ children: [name, value] = [] }) => {
    const inner = key === "calendars" ? "calendar" : name?.value;
    return nameNodes(value, inner, isInCalendar || CALENDAR_KEYS.includes(inner));
  });
}

export function calendarNamesIn(document: ScheduleDocument | undefined): string[] {
  return nameNodes(document && parseTree(JSON.stringify(document))).map(({ value }) => value);
}

/** The text with a calendar renamed. English that uses it becomes a document, in which any name can stand. */
export async function renamedInText(recipe: Recipe, from: string, to: string): Promise<string> {
  const { isEnglish, document } = readInput(recipe.text, recipe.dialect);
  const typed = isEnglish ? (await build(recipe)).typed : document;
  if (!calendarNamesIn(typed).includes(from) || Object.hasOwn(typed?.calendars ?? {}, from))
    return recipe.text;
  const text = isEnglish ? json(typed) : recipe.text;
  const uses = nameNodes(parseTree(withPlainSpaces(text))).filter(({ value }) => value === from);
  return applyEdits(
    text,
    uses.map(({ offset, length }) => ({ offset, length, content: JSON.stringify(to) })),
  );
}
