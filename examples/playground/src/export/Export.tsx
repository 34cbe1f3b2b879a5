import { type ConvertTarget, DIALECTS, type Schedule } from "kalends";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { attempt } from "../model/result.ts";
import { draft } from "../model/state.ts";
import { CopyButton, Segmented, Select } from "../ui/controls.tsx";
import { Message } from "../ui/Message.tsx";
import { SNIPPETS } from "./snippets.ts";

type Language = keyof typeof SNIPPETS;

export function Export({ schedule }: { schedule: Schedule }): JSX.Element {
  return (
    <div class="export">
      <Snippet schedule={schedule} />
      <Converter schedule={schedule} />
    </div>
  );
}

function Snippet({ schedule }: { schedule: Schedule }): JSX.Element {
  const [language, setLanguage] = useState<Language>("JavaScript");
  const document = schedule.toJSON();
  // The schedule has no error only once the user has run each code calendar in it.
  const code = draft.calendars.value
    .filter((calendar) => calendar.kind === "code")
    .filter(({ name }) => Object.hasOwn(document.calendars ?? {}, name));
  const text = SNIPPETS[language](document, code);
  return (
    <section class="card" aria-label="Snippet">
      <header>
        <h2>Use it in a program</h2>
        <Segmented
          label="Language"
          value={language}
          options={Object.keys(SNIPPETS) as Language[]}
          onChange={setLanguage}
        />
        <CopyButton text={() => text}>Copy</CopyButton>
      </header>
      <pre>{text}</pre>
    </section>
  );
}

function Converter({ schedule }: { schedule: Schedule }): JSX.Element {
  const [target, setTarget] = useState<ConvertTarget>("rrule");
  const { value: conversion, error } = attempt(() => schedule.convert(target));
  return (
    <section class="card" aria-label="Conversion">
      <header>
        <h2>Convert it</h2>
        <Select<ConvertTarget>
          label="Convert to"
          value={target}
          options={["rrule", ...DIALECTS]}
          onChange={setTarget}
        />
        {conversion && <CopyButton text={() => conversion.text}>Copy</CopyButton>}
      </header>
      {error ? <Message problem={error} /> : <pre>{conversion.text}</pre>}
      {conversion?.warnings.map((warning) => (
        <Message key={warning.message} kind="warning" problem={warning} />
      ))}
    </section>
  );
}
