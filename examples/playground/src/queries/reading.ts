/** What the editor shows of the text: its form and fields, its meaning, and what is wrong with it. */

import {
  type InspectedField,
  KalendsError,
  type Locale,
  localTime,
  type ScheduleDocument,
  type Span,
  TZDB_VERSION,
  type Warning,
} from "kalends";
import type { Draft, Language } from "../model/draft.ts";
import { attempt, type Problem, plain } from "../model/result.ts";
import { build, isZone, nowIn, type Recipe } from "./build.ts";
import { type Input, readInput } from "./input.ts";
import { calendarNamesIn } from "./names.ts";
import { json } from "./snippets.ts";

/** Longer text is not marked up, and is no use to the picker. */
const LONGEST_MARKED = 20_000;

export type Wording = Pick<Draft, "language" | "clock">;

/** An error or warning, placed in the text. */
export interface Finding extends Problem {
  span: Span | undefined;
  /** The document keys that its hint asks for. */
  keys: string[];
  /** The corrected part, and the whole text with it in place. */
  fix?: { part: string; text: string };
}

export interface Reading {
  form: string | undefined;
  fields: InspectedField[];
  isDocument: boolean;
  takesDialect: boolean;
  dialect: string | undefined;
  description: string | undefined;
  error: Finding | undefined;
  warnings: Finding[];
  typed: ScheduleDocument | undefined;
  /** The calendars that the text names. */
  names: string[];
  zone: string;
  hasOwnZone: boolean;
  now: number;
  localNow: string;
  tzdb: string;
}

const PACKS: Record<Language, () => Promise<{ default: Locale | undefined }>> = {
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

export async function describeOptions({
  language,
  clock,
}: Wording): Promise<{ locale: Locale | undefined; clock: 12 | 24 }> {
  return { locale: (await PACKS[language]()).default, clock: clock === "12" ? 12 : 24 };
}

export async function read(recipe: Recipe, wording: Wording, clock: number): Promise<Reading> {
  const options = await describeOptions(wording);
  const { locale } = options;
  const input = readInput(recipe.text, recipe.dialect);
  const isShort = recipe.text.length <= LONGEST_MARKED;
  let error: Finding | undefined;
  const built = await build(recipe, input).catch((thrown: Error) => {
    error = finding(
      input,
      locale && thrown instanceof KalendsError ? thrown.localize(locale) : thrown,
      thrown,
    );
    return undefined;
  });
  const schedule = built?.schedule;
  const zone = schedule?.timezone ?? (isZone(recipe.timezone) ? recipe.timezone : "UTC");
  const now = nowIn(zone, recipe, clock);
  const lint = (locale?: Locale): Warning[] => attempt(() => schedule?.lint(now, { locale })).value ?? [];
  const inEnglish = lint();
  return {
    form: input.form,
    fields: isShort ? input.fields(locale) : [],
    isDocument: input.document !== undefined,
    takesDialect: input.takesDialect,
    dialect: built?.typed.dialect ?? undefined,
    description: schedule?.describe(options),
    error,
    warnings: (locale ? lint(locale) : inEnglish).map((warning, at) =>
      finding(input, warning, inEnglish[at] ?? warning),
    ),
    typed: isShort ? built?.typed : undefined,
    names: calendarNamesIn(built?.typed ?? input.document),
    zone,
    hasOwnZone: built?.hasOwnZone ?? false,
    now,
    localNow: localTime(now, zone),
    tzdb: TZDB_VERSION,
  };
}

const KEY_IN_HINT = /\bdst\b|(?<=["{])(?:start|end|timezone|dialect|seed|anchor|every|covers|limit)(?=[":])/g;

function keysIn({ hint }: Problem, { error, isEnglish }: Input): string[] {
  if (error || !hint) return [];
  // A hint about English quotes phrases, and not keys.
  if (isEnglish && !hint.includes("dst.")) return hint.includes('"starting ') ? ["start"] : [];
  return hint.match(KEY_IN_HINT) ?? [];
}

function finding(input: Input, problem: Problem & { fix?: string | null }, inEnglish: Problem): Finding {
  const { fix, text, span } = problem;
  const whole = fix ? input.withFix(problem, fix) : undefined;
  const found = {
    ...plain(problem),
    span: input.locate(problem),
    keys: keysIn(inEnglish, input),
  };
  if (!fix || whole === undefined) return found;
  const isLong = text && span && (fix.length > 40 || fix.includes("\n"));
  const part = isLong ? fix.slice(span[0], fix.length - (text.length - span[1])) : fix;
  return { ...found, fix: { part, text: whole } };
}

/** The text as a JSON document, to which any key can be added. It may lack a key that it needs. */
export async function asDocument(recipe: Recipe, key: string): Promise<string> {
  const { form } = readInput(recipe.text, recipe.dialect);
  const typed = (await build(recipe).catch(() => undefined))?.typed;
  const source =
    typed && Object.keys(typed).length > 0 ? typed : { [form === "RRULE" ? "rrule" : "cron"]: recipe.text };
  return json({ ...source, ...(key === "seed" && { seed: "my job" }) });
}
