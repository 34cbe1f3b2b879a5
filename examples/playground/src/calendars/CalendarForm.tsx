import type { JSX } from "preact";
import { type NamedCalendar, OPERATORS } from "../model/draft.ts";
import { Select } from "../ui/controls.tsx";
import { editCalendar } from "./actions.ts";
import { CodeForm } from "./CodeForm.tsx";
import { DatesForm } from "./DatesForm.tsx";
import { CalendarPicker, MovePicker } from "./pickers.tsx";

const OPERATOR_NAMES = {
  union: "Union: in either",
  intersection: "Intersection: in both",
  difference: "Difference: in the first only",
  xor: "Symmetric difference: in just one",
};

/** The controls that define a calendar of each kind. */
export function CalendarForm({ calendar, year }: { calendar: NamedCalendar; year: number }): JSX.Element {
  const { name } = calendar;
  switch (calendar.kind) {
    case "dates":
      return <DatesForm key={year} calendar={calendar} year={year} />;
    case "code":
      return <CodeForm calendar={calendar} />;
    case "rule":
      return (
        <Source
          label="Recurrence rules"
          text={calendar.rrule}
          onInput={(rrule) => editCalendar(calendar, { rrule })}
        />
      );
    case "ics":
      return (
        <Source
          label="iCalendar text"
          text={calendar.ics}
          onInput={(ics) => editCalendar(calendar, { ics })}
        />
      );
    case "combine":
      return (
        <div class="row">
          <CalendarPicker
            label="First"
            value={calendar.left}
            except={name}
            onChange={(left) => editCalendar(calendar, { left })}
          />
          <Select
            label="Operation"
            value={calendar.operator}
            options={OPERATORS}
            names={OPERATOR_NAMES}
            onChange={(operator) => editCalendar(calendar, { operator })}
          />
          <CalendarPicker
            label="Second"
            value={calendar.right}
            except={name}
            onChange={(right) => editCalendar(calendar, { right })}
          />
        </div>
      );
    case "reschedule":
      return (
        <div class="row">
          <CalendarPicker
            label="Dates of"
            value={calendar.source}
            except={name}
            onChange={(source) => editCalendar(calendar, { source })}
          />
          <CalendarPicker
            label="That fall on"
            value={calendar.skip}
            except={name}
            onChange={(skip) => editCalendar(calendar, { skip })}
          />
          <MovePicker by={calendar.by} onChange={(by) => editCalendar(calendar, { by })} />
        </div>
      );
  }
}

function Source(props: { label: string; text: string; onInput(text: string): void }): JSX.Element {
  return (
    <label class="control">
      {props.label}
      <textarea
        rows={5}
        spellcheck={false}
        value={props.text}
        onInput={(event) => props.onInput(event.currentTarget.value)}
      />
    </label>
  );
}
