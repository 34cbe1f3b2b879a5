/** Programs that build the schedule. Users' text enters them only as JSON, which both languages read. */

import stringify from "json-stringify-pretty-compact";
import type { ScheduleDocument } from "kalends";
import type { CalendarOf } from "../model/draft.ts";

type Snippet = (document: ScheduleDocument, code: CalendarOf<"code">[]) => string;

const json = (value: unknown): string => stringify(value, { maxLength: 88 });

const indented = (text: string, spaces: number): string => text.replaceAll("\n", `\n${" ".repeat(spaces)}`);

/** A document lists a code calendar's dates; in JavaScript the function itself can stand in their place. */
const javascriptDocument: Snippet = (document, code) => {
  if (code.length === 0) return json(document);
  const { calendars, ...keys } = document;
  const members = Object.entries(calendars ?? {}).map(([name, calendar]) => {
    const body = code.find((other) => other.name === name)?.code;
    return `${json(name)}: ${body === undefined ? json(calendar) : `(year) => {\n  ${indented(body, 2)}\n}`}`;
  });
  const object = (entries: string[]): string => `{\n  ${indented(entries.join(",\n"), 2)}\n}`;
  const others = Object.entries(keys).map(([key, value]) => `${json(key)}: ${json(value)}`);
  return object([...others, `"calendars": ${object(members)}`]);
};

export const SNIPPETS = {
  JavaScript: (document, code) => `import { Schedule } from "kalends";

const schedule = new Schedule(${javascriptDocument(document, code)});

for (const run of schedule.preview(5)) console.log(run.local);
`,

  Python: (document) => `from kalends import Schedule

schedule = Schedule(${json(document)})

for run in schedule.take(5):
    print(run.isoformat())
`,

  Worker: (document, code) => `import { scheduled } from "kalends/workers";

const schedule = ${javascriptDocument(document, code)};

// Wake the Worker from wrangler.json: "triggers": { "crons": ["* * * * *"] }
export default {
  scheduled: scheduled({
    jobs: [{ id: "job", schedule }],
    handlers: { job: async (run, { env }) => console.log("running", run.local) },
  }),
};
`,

  JSON: (document) => `${json(document)}\n`,
} satisfies Record<string, Snippet>;
