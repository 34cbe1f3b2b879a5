import type { ConvertTarget } from "kalends";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { DIALECTS } from "../model/draft.ts";
import type { Problem } from "../model/result.ts";
import { now, today } from "../model/state.ts";
import type { Recipe } from "../queries/build.ts";
import { ask, useQuery } from "../queries/client.ts";
import type { Format } from "../queries/snippets.ts";
import { FIRST_RUNS } from "../runs/RunList.tsx";
import { download } from "../share/files.ts";
import { Button, CopyButton, Field, Segmented, Select } from "../ui/controls.tsx";
import { addDays } from "../ui/dates.ts";
import { shortDate } from "../ui/format.ts";
import { LongText } from "../ui/LongText.tsx";
import { Message } from "../ui/Message.tsx";

const FORMATS: Format[] = ["JavaScript", "Python", "Worker", "JSON"];

export function Export({ recipe }: { recipe: Recipe }): JSX.Element {
  return (
    <div class="stack">
      <Snippet recipe={recipe} />
      <Converter recipe={recipe} />
      <CalendarFile recipe={recipe} />
    </div>
  );
}

function Snippet({ recipe }: { recipe: Recipe }): JSX.Element {
  const [format, setFormat] = useState<Format>("JavaScript");
  const { value: snippet, error } = useQuery("snippet", recipe, format, now.value, FIRST_RUNS);
  const isListed = snippet?.format === "Python" || snippet?.format === "JSON";
  const horizon = isListed && snippet.covers?.split("/").map(shortDate).join(" to ");
  return (
    <section class="card snippet" aria-label="Snippet">
      <header>
        <h2>Use it in a program</h2>
        <Segmented label="Format" value={format} options={FORMATS} onChange={setFormat} />
        {snippet && <CopyButton text={snippet.text}>Copy</CopyButton>}
      </header>
      {error && <Message problem={error} />}
      {snippet && <LongText label={`${snippet.format} text`} text={snippet.text} />}
      {horizon && (
        <Message
          kind="info"
          problem={{
            message: `code calendars are listed from ${horizon}`,
            hint: "a query beyond those dates fails with not_covered. The JavaScript has the function itself, and no such end",
          }}
        />
      )}
    </section>
  );
}

/** Where each target's zone is set, since none has it in the expression. */
const ZONE_ADVICE: Partial<Record<ConvertTarget, string>> = {
  rrule: "give it a DTSTART with that TZID",
  unix: "set the machine's zone, or CRON_TZ where your cron has it",
  kubernetes: "set the CronJob's spec.timeZone",
  aws: "set ScheduleExpressionTimezone in EventBridge Scheduler. EventBridge rules run in UTC",
  cloudflare:
    "Cloudflare runs cron triggers in UTC, so these would be other instants. The Worker snippet keeps the zone",
};

function Converter({ recipe }: { recipe: Recipe }): JSX.Element {
  const [target, setTarget] = useState<ConvertTarget>("rrule");
  const { value: conversion, error } = useQuery("conversion", recipe, target);
  const lacksZone = conversion && conversion.zone !== "UTC" && !conversion.text.includes(conversion.zone);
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
        {conversion && <CopyButton text={conversion.text}>Copy</CopyButton>}
      </header>
      {error && <Message kind="warning" problem={error} />}
      {conversion && <LongText label="Converted text" text={conversion.text} />}
      {lacksZone && (
        <Message
          kind="info"
          problem={{
            message: `this must run in ${conversion.zone}, which the text does not say`,
            hint: ZONE_ADVICE[conversion.target] ?? "give that zone to the scheduler beside it",
          }}
        />
      )}
      {conversion?.warnings.map((warning) => (
        <Message key={warning.message} kind="warning" problem={warning} />
      ))}
    </section>
  );
}

function CalendarFile({ recipe }: { recipe: Recipe }): JSX.Element {
  const [first, setFirst] = useState(today.value);
  const [last, setLast] = useState(addDays(today.value, 364));
  const [title, setTitle] = useState("");
  const [problem, setProblem] = useState<Problem>();

  async function save(): Promise<void> {
    const { value, error } = await ask("scheduleFile", recipe, first, last, title);
    setProblem(error);
    if (value) download("schedule.ics", value);
  }

  return (
    <section class="card" aria-label="Calendar file">
      <h2>Put it in a calendar program</h2>
      <div class="row">
        <Field label="Title of the events" value={title} onInput={setTitle} />
        <Field label="From" type="date" value={first} onInput={setFirst} />
        <Field label="To" type="date" value={last} onInput={setLast} />
        <Button disabled={!first || !last || last < first} onPress={save}>
          Download .ics
        </Button>
      </div>
      {problem && <Message problem={problem} />}
    </section>
  );
}
