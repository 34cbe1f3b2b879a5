// Finds the schedules in a JavaScript example without running it: only its constants are evaluated.

import { createRequire } from "node:module";
import ts from "typescript";

/** The built package, by the names that users import. */
export const load = createRequire(new URL("../package.json", import.meta.url));
const { Calendar, Hours, Schedule } = load("kalends");

/** The years that the examples ask about. A link cannot hold code, so a function is cut to their dates. */
export const YEARS = [2027, 2028];

const READERS = { Schedule: "source", fromText: "phrase", loadJobs: "jobs" };

/** @typedef {{ source?: unknown, phrase?: string, jobs?: unknown, keys?: object }} Found */

/** @type {(value: unknown) => unknown} */
function withoutCode(value) {
  if (typeof value === "function") return { dates: YEARS.flatMap((year) => [...value(year)]) };
  if (Array.isArray(value)) return value.map(withoutCode);
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, withoutCode(each)]));
}

/** @type {(code: string) => Found[]} in the order of the text. */
export function schedulesIn(code) {
  const scope = { Calendar, Hours, Schedule };
  const found = [];
  /** Undefined for what needs more than the scope has. */
  const evaluate = (/** @type {string} */ expression) => {
    try {
      return withoutCode(
        new Function(...Object.keys(scope), `return ${expression}`)(...Object.values(scope)),
      );
    } catch {
      return undefined;
    }
  };
  const visit = (/** @type {ts.Node} */ node) => {
    const callee = ts.isCallOrNewExpression(node) && node.expression.getText();
    if (Object.hasOwn(READERS, callee)) {
      const [first, keys] = evaluate(`[${node.arguments.map((each) => each.getText())}]`) ?? [];
      if (first) found.push({ [READERS[callee]]: first, keys });
    } else if (ts.isForOfStatement(node) && ts.isArrayLiteralExpression(node.expression)) {
      scope[node.initializer.declarations[0].name.text] = evaluate(node.expression.getText())?.[0];
    } else if (ts.isPropertyAssignment(node) && node.name.getText() === "schedule") {
      found.push({ source: evaluate(node.initializer.getText()), keys: jobKeys(node) });
    } else if (ts.isVariableDeclaration(node) && ts.isIdentifier(node.name) && node.initializer) {
      const isPlain = !/\b(await|console|process|fetch)\b/.test(node.initializer.getText());
      if (isPlain) scope[node.name.text] ??= evaluate(node.initializer.getText());
    }
    ts.forEachChild(node, visit);
  };
  /** A scheduler's zone is that of its jobs. */
  const jobKeys = (/** @type {ts.Node} */ node) => {
    const timezone = /Scheduler\(\{[^\n]*timezone: "(.*?)"/.exec(code)?.[1];
    return timezone && !node.getText().includes("timezone") ? { timezone } : {};
  };
  visit(ts.createSourceFile("example.js", code, ts.ScriptTarget.Latest, true));
  return found;
}
