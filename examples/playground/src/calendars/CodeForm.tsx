import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { CalendarOf } from "../model/draft.ts";
import { Select } from "../ui/controls.tsx";
import { Message } from "../ui/Message.tsx";
import { editCalendar } from "./actions.ts";
import { runCode, TEMPLATES, YEARS_EACH_WAY } from "./code.ts";

type Template = keyof typeof TEMPLATES;
const TEMPLATE_NAMES = Object.keys(TEMPLATES) as Template[];

export function CodeForm({ calendar }: { calendar: CalendarOf<"code"> }): JSX.Element {
  const [failure, setFailure] = useState<Error>();
  const run = (code: string): Promise<void> => runCode(code).then(() => setFailure(undefined), setFailure);

  function startFrom(template: Template | "Your own"): void {
    if (template === "Your own") return;
    editCalendar(calendar, { code: TEMPLATES[template] });
    run(TEMPLATES[template]);
  }

  return (
    <>
      <div class="row">
        <Select<Template | "Your own">
          label="Template"
          value={TEMPLATE_NAMES.find((name) => TEMPLATES[name] === calendar.code) ?? "Your own"}
          options={TEMPLATE_NAMES}
          onChange={startFrom}
        />
        <button type="button" class="button primary" onClick={() => run(calendar.code)}>
          Run
        </button>
        <small>JavaScript, called for each year within {YEARS_EACH_WAY} of now.</small>
      </div>
      <div class="function">
        <code>{"(year) => {"}</code>
        <textarea
          aria-label="Code"
          rows={calendar.code.split("\n").length}
          spellcheck={false}
          autocapitalize="off"
          value={calendar.code}
          onInput={(event) => editCalendar(calendar, { code: event.currentTarget.value })}
        />
        <code>{"}"}</code>
      </div>
      {failure && <Message problem={failure} />}
    </>
  );
}
