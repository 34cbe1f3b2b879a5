import type { InspectedField } from "kalends";
import type { JSX } from "preact";
import { draft } from "../model/history.ts";

const SYMBOL_HELP: ReadonlyMap<string, string> = new Map([
  ["*", "any"],
  [",", "list"],
  ["-", "range"],
  ["/", "step"],
  ["?", "unset"],
  ["L", "last"],
  ["W", "nearest weekday"],
  ["#", "nth"],
  ["H", "hashed"],
]);

/** The help for a cron field ends in the symbols that its dialect allows, which in English get a word each here. */
export function FieldHelp({ field }: { field: InspectedField }): JSX.Element {
  const cut = field.help.lastIndexOf("; ");
  const symbols = field.help.slice(cut + 2).split(" ");
  const isCron =
    draft.language.value === "en" && cut > 0 && symbols.every((symbol) => SYMBOL_HELP.has(symbol));
  return (
    <>
      <span>
        <b>{field.label}:</b> {isCron ? field.help.slice(0, cut) : field.help}
      </span>
      {isCron &&
        symbols.map((symbol) => (
          <span key={symbol}>
            <code>{symbol}</code> {SYMBOL_HELP.get(symbol)}
          </span>
        ))}
    </>
  );
}
