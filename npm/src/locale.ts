import { KalendsError, kindOf } from "./error.js";
import { wasm } from "./wasm.js";

declare const BUILT_LOCALES: string;

/** A language's pack, as in `import de from "kalends/locales/de"`. It is plain data. */
export interface Locale {
  /** Its language, such as `de`. */
  readonly tag: string;
  /** Private, and good for this release alone. */
  readonly pack: string;
}

/** By the pack's text, so that a copy of a pack is not loaded again. */
const numbers = new Map<string, number>();

/** The wasm's number for a pack. English, which is the default, is 0. @internal */
export function toLocale(locale: unknown): number {
  if (locale === undefined || locale === null) return 0;
  const { pack } = locale as Partial<Locale>;
  if (typeof pack !== "string") throw notAPack(locale);
  let number = numbers.get(pack);
  if (number === undefined) {
    number = wasm().loadLocale(pack);
    numbers.set(pack, number);
  }
  return number;
}

function notAPack(given: unknown): KalendsError {
  const language = typeof given === "string" ? given.trim().toLowerCase().split(/[-_]/)[0] : undefined;
  const tag = BUILT_LOCALES.split(", ").find((known) => known === language) ?? "de";
  return new KalendsError(
    "invalid",
    `the locale must be a pack, not ${kindOf(given)}; there are packs for ${BUILT_LOCALES}`,
    { hint: `import ${tag} from "kalends/locales/${tag}", and give { locale: ${tag} }` },
  );
}
