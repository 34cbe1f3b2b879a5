/** Programs that build the schedule. Apart from code that the user has run, their text enters only as JSON. */

import stringify from "json-stringify-pretty-compact";
import type { ScheduleDocument } from "kalends";
import type { CalendarOf } from "../model/draft.ts";

export interface Subject {
  document: ScheduleDocument;
  /** The code calendars in the document, which lists the dates that each one gave. */
  code: CalendarOf<"code">[];
  /** The arguments for `preview`: a count and, if "now" is set, that time. */
  preview: [number] | [number, string];
}

export const json = (value: unknown): string => stringify(value, { maxLength: 88 });

/** Respells tokens of JSON. Strings are matched whole, so nothing inside one is touched. */
function respelt(value: unknown, spellings: ReadonlyMap<string, string>): string {
  return json(value).replace(/"(?:[^"\\]+|\\.)*":?|\w+/g, (token) => spellings.get(token) ?? token);
}

const PYTHON = new Map([
  ["null", "None"],
  ["true", "True"],
  ["false", "False"],
]);
const JAVASCRIPT = new Map([['"__proto__":', '["__proto__"]:']]);

const argumentsOf = ({ preview }: Subject): string => preview.map(json).join(", ");

/** In JavaScript the functions themselves stand in for their dates. */
function javascript({ document, code }: Subject): { prelude: string; literal: string } {
  const listed = Object.entries(document.calendars ?? {}).filter(
    ([name]) => !code.some((other) => other.name === name),
  );
  const rest = { ...document, calendars: listed.length > 0 ? Object.fromEntries(listed) : undefined };
  // The code is not indented, since that would change any string in it that spans lines.
  const members = code.map((calendar) => `[${json(calendar.name)}]: (year) => {\n${calendar.code}\n},\n`);
  const prelude = code.length > 0 ? `const calendars = {\n${members.join("")}};\n\n` : "";
  return { prelude, literal: respelt(rest, JAVASCRIPT) };
}

export const SNIPPETS = {
  JavaScript(subject) {
    const { prelude, literal } = javascript(subject);
    return `import { Schedule } from "kalends";

${prelude}const schedule = new Schedule(${literal}${prelude && ", { calendars }"});

for (const run of schedule.preview(${argumentsOf(subject)})) console.log(run.local);
`;
  },

  Python(subject) {
    const horizon =
      '# A code calendar is listed for the dates in its "covers". A query beyond them raises not_covered.\n';
    return `from kalends import Schedule

${subject.code.length > 0 ? horizon : ""}schedule = Schedule(${respelt(subject.document, PYTHON)})

for run in schedule.preview(${argumentsOf(subject)}):
    print(run.local)
`;
  },

  Worker(subject) {
    const { prelude, literal } = javascript(subject);
    return `import { scheduled } from "kalends/workers";

${prelude}const schedule = ${literal};

// Wake the Worker from wrangler.json: "triggers": { "crons": ["* * * * *"] }
export default {
  scheduled: scheduled({${prelude && "\n    calendars,"}
    jobs: [{ id: "job", schedule }],
    handlers: { job: async (run, { env }) => console.log("running", run.local) },
  }),
};
`;
  },

  JSON: ({ document }) => `${json(document)}\n`,
} satisfies Record<string, (subject: Subject) => string>;

export type Format = keyof typeof SNIPPETS;
