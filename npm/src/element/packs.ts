/** Loads a language by its tag. Bundlers make a chunk of each, so a page downloads only its own. */

import { KalendsError, type Locale } from "../entries/index.js";

const PACKS: Readonly<Record<string, () => Promise<{ default: Locale | undefined }>>> = {
  en: async () => ({ default: undefined }),
  de: () => import("kalends/locales/de"),
  es: () => import("kalends/locales/es"),
  fr: () => import("kalends/locales/fr"),
  it: () => import("kalends/locales/it"),
  ja: () => import("kalends/locales/ja"),
  nl: () => import("kalends/locales/nl"),
  pl: () => import("kalends/locales/pl"),
  pt: () => import("kalends/locales/pt"),
  ru: () => import("kalends/locales/ru"),
  zh: () => import("kalends/locales/zh"),
};

/** English needs none. */
export async function loadPack(tag: string): Promise<Locale | undefined> {
  const [language = ""] = tag.toLowerCase().split("-");
  const load = Object.hasOwn(PACKS, language) && PACKS[language];
  if (load) return (await load()).default;
  throw new KalendsError("invalid", `unknown locale "${tag}"`, {
    hint: `use one of: ${Object.keys(PACKS).join(", ")}`,
  });
}
