/** What was typed, whether a notation, English or a JSON document, and where its parts are. */

import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import {
  type Dialect,
  type InspectedField,
  inspect,
  type Locale,
  type ScheduleDocument,
  type Span,
} from "kalends";
import { attempt, type Problem } from "../model/result.ts";
import { FORM_NAMES, KEY_HELP } from "./help.ts";

export interface Input {
  /** The name of the detected form. */
  form: string | undefined;
  fields(locale: Locale | undefined): InspectedField[];
  takesDialect: boolean;
  isEnglish?: boolean;
  document?: ScheduleDocument;
  /** Why a document is not JSON. */
  error?: Problem;
  /** The part of the input that an error or warning is about. */
  locate(problem: Problem): Span | undefined;
  /** The input with a warning's fix applied, and nothing else changed; undefined if that cannot be done. */
  withFix(problem: Problem, fix: string): string | undefined;
}

export function readInput(text: string, dialect: Dialect): Input {
  return text.trimStart().startsWith("{") ? readDocument(text, dialect) : readText(text, dialect);
}

/** How cron, rules, calendar files, ISO times and durations look, even when they are mistyped. */
const NOTATION = /[*=]|\s\?|^(@|\w+\(|(begin|dtstart)[:;]|[\d,/H-]+\s+[\d,/H-]+\s|(R\d*\/|PT?\d|\d)\S*$)/i;
const TIME_OF_DAY = /^\d\d?(:\d\d|(:\d\d)?[ap]m)$/i;

/** It decides whose error is shown for text that is in no notation: the English reader's, or the notation's. */
const looksEnglish = (text: string): boolean =>
  TIME_OF_DAY.test(text) || (/\p{L}/u.test(text) && !NOTATION.test(text));

function readText(text: string, dialect: Dialect): Input {
  const { form, error } = inspect(text);
  const locate: Input["locate"] = (problem) => (problem.text === text && problem.span) || undefined;
  if (error && looksEnglish(text.trim()))
    return {
      form: "English",
      fields: () => [],
      takesDialect: false,
      isEnglish: true,
      locate,
      withFix: () => undefined,
    };
  const takesDialect = form === "cron" || form === "macro";
  const options = takesDialect && dialect !== "unix" ? { dialect } : {};
  return {
    form: form ? FORM_NAMES[form] : undefined,
    fields: (locale) => inspect(text, { ...options, locale }).fields,
    takesDialect,
    locate,
    withFix: (problem, fix) => (problem.text === text ? fix : undefined),
  };
}

/** Pasted JSON often has a byte-order mark or is indented with no-break spaces. Offsets stay as they are. */
export const withPlainSpaces = (json: string): string => json.replace(/[\ufeff\u00a0]/g, " ");

function readDocument(text: string, dialect: Dialect): Input {
  const errors: ParseError[] = [];
  const root = attempt(() => parseTree(withPlainSpaces(text), errors, { allowTrailingComma: true })).value;
  const form = "JSON document";
  if (!root || errors[0]) return { ...readText("", dialect), form, ...syntaxError(errors[0]) };

  const document: ScheduleDocument = getNodeValue(root);
  const takesDialect = "cron" in document && !document.dialect;
  const nodeAt = ({ path }: Problem): Node | undefined => {
    const steps = path
      ?.match(/\[\d+\]|[^.[]+/g)
      ?.map((step) => (step[0] === "[" ? Number(step.slice(1, -1)) : step));
    return steps && findNodeAtLocation(root, steps);
  };
  return {
    form,
    fields: (locale) =>
      descendants(root).flatMap((node) =>
        fieldsOf(node, takesDialect && node.parent === root ? dialect : undefined, locale),
      ),
    takesDialect,
    document,
    locate(problem) {
      const node = nodeAt(problem);
      if (node && problem.span && problem.text === node.value) return spanInString(node, problem.span);
      return node && spanOf(node.parent?.type === "property" ? node.parent : node);
    },
    withFix(problem, fix) {
      const node = nodeAt(problem);
      if (!node || node.value !== problem.text) return undefined;
      return text.slice(0, node.offset) + JSON.stringify(fix) + text.slice(spanOf(node)[1]);
    },
  };
}

function syntaxError(error: ParseError | undefined): Pick<Input, "error" | "locate"> {
  const cause = error ? printParseErrorCode(error.error).replace(/\B[A-Z]/g, " $&") : "nested too deeply";
  return {
    error: {
      message: `this is not valid JSON: ${cause.toLowerCase()}`,
      hint: 'write it as in {"every": "90m", "timezone": "UTC"}, with keys in double quotes',
    },
    locate: () => error && spanOf(error),
  };
}

function descendants(root: Node): Node[] {
  const nodes = [root];
  for (const node of nodes) for (const child of node.children ?? []) nodes.push(child);
  return nodes;
}

/** Help for a property's key and, where its value is an expression, for each field of that. */
function fieldsOf(
  property: Node,
  pickedDialect: Dialect | undefined,
  locale: Locale | undefined,
): InspectedField[] {
  const [key, value] = (property.type === "property" && property.children) || [];
  const help = KEY_HELP.get(key?.value);
  if (!key || !value || !help) return [];
  const keyField = { name: key.value, label: key.value, span: spanOf(key), help, values: null };
  if (value.type !== "string" || !["cron", "rrule"].includes(key.value)) return [keyField];
  const dialect = findNodeAtLocation(property.parent as Node, ["dialect"])?.value ?? pickedDialect;
  const { fields } = inspect(value.value, key.value === "cron" ? { dialect, locale } : { locale });
  return [keyField, ...fields.map((field) => ({ ...field, span: spanInString(value, field.span) }))];
}

function spanOf({ offset, length }: { offset: number; length: number }): Span {
  return [offset, offset + length];
}

/** Moves a span in a string's value to where it is written, after the quote and any escapes. */
function spanInString(node: Node, [start, end]: Span): Span {
  const written = (index: number): number =>
    node.offset + JSON.stringify(node.value.slice(0, index)).length - 1;
  return [written(start), written(end)];
}
