/** The package's own form control, of which only the picker is shown. The page has the rest already. */

import stringify from "json-stringify-pretty-compact";
import type { ScheduleElement } from "kalends/element";
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { namesOnly } from "../model/draft.ts";
import { change, draft } from "../model/history.ts";
import { reading } from "../model/state.ts";
import { Message } from "../ui/Message.tsx";

const SOURCES = ["cron", "dialect", "seed", "rrule", "every", "at", "times", "union", "opens", "closes"];
/** The element works on the main thread, so it is given only the keys that it can show, and only short ones. */
const SHOWN = ["cron", "dialect", "seed", "rrule", "every", "times", "start", "anchor", "calendar"];
const LONGEST_SHOWN = 1000;

type Keys = Record<string, unknown>;

const filtered = (keys: Keys, keep: (key: string) => boolean): Keys =>
  Object.fromEntries(Object.entries(keys).filter(([key]) => keep(key)));

export function Picker(): JSX.Element {
  const holder = useRef<HTMLDivElement>(null);
  const [element, setElement] = useState<ScheduleElement | null>();
  /** The text that the picker last wrote, which it need not be told of. */
  const written = useRef<string | undefined>(undefined);
  const { typed, recipe } = reading.value ?? {};
  const [language, calendars] = [draft.language.value, draft.calendars.value];

  useEffect(() => {
    import("kalends/element").then(
      () => {
        const created = Object.assign(document.createElement("kalends-schedule"), {
          mode: "picker",
          ariaLabel: "Picker",
        });
        created.addEventListener("input", () => created.value && write(JSON.parse(created.value)));
        holder.current?.append(created);
        setElement(created);
      },
      () => setElement(null),
    );

    function write({ timezone: _, ...picked }: Keys): void {
      const kept = filtered(
        reading.value?.typed ?? {},
        (key) => !SOURCES.includes(key) && !SHOWN.includes(key),
      );
      const { dialect = "unix", ...keys } = { ...picked, ...kept };
      const isPlain = Object.keys(keys).length === 1 && typeof (keys.cron ?? keys.every) === "string";
      written.current = isPlain ? String(keys.cron ?? keys.every) : stringify({ ...picked, ...kept });
      change({ text: written.current, dialect: dialect as typeof draft.dialect.value });
    }
  }, []);

  useEffect(() => {
    if (element) element.locale = language;
  }, [element, language]);

  useEffect(() => {
    // Working days leave out a calendar called "holidays".
    if (element) element.calendars = namesOnly(calendars);
  }, [element, calendars]);

  useEffect(() => {
    if (!element || recipe?.text !== draft.text.value || recipe.text === written.current) return;
    written.current = recipe.text;
    const dialect = typed?.cron && recipe.dialect !== "unix" ? { dialect: recipe.dialect } : {};
    const value = JSON.stringify({ ...dialect, ...filtered(typed ?? {}, (key) => SHOWN.includes(key)) });
    element.value = value.length < LONGEST_SHOWN && /"(cron|rrule|every|times)":/.test(value) ? value : "";
  }, [element, recipe, typed]);

  if (element === null)
    return (
      <Message
        problem={{ message: "the picker could not be loaded", hint: "check the connection, and reload" }}
      />
    );
  return (
    <>
      <div class="picker" ref={holder} />
      <code class="picked">{draft.text.value.slice(0, 200)}</code>
    </>
  );
}
