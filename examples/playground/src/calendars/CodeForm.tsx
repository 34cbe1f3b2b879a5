import type { JSX } from "preact";
import type { CalendarOf } from "../model/draft.ts";
import { Button, Select } from "../ui/controls.tsx";
import { editCalendar } from "./actions.ts";
import { TEMPLATES, trust, YEARS_EACH_WAY } from "./code.ts";

type Template = keyof typeof TEMPLATES;
const TEMPLATE_NAMES = Object.keys(TEMPLATES) as Template[];

export function CodeForm({ calendar }: { calendar: CalendarOf<"code"> }): JSX.Element {
  return (
    <>
      <div class="row">
        <Select<Template | "Your own">
          label="Template"
          value={TEMPLATE_NAMES.find((name) => TEMPLATES[name] === calendar.code) ?? "Your own"}
          options={TEMPLATE_NAMES}
          onChange={(template) =>
            template !== "Your own" && editCalendar(calendar, { code: TEMPLATES[template] })
          }
        />
        <Button class="button primary" onPress={() => trust(calendar.code)}>
          Run
        </Button>
      </div>
      <small>JavaScript, called for each year within {YEARS_EACH_WAY} of now.</small>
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
    </>
  );
}
