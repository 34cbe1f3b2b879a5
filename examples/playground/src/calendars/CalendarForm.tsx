import type { JSX } from "preact";
import { type CalendarOf, type NamedCalendar, OPERATORS, PROPERTIES } from "../model/draft.ts";
import { Checkbox, Field, Select } from "../ui/controls.tsx";
import { LONGEST_EDITED, LongText, takingLongPastes } from "../ui/LongText.tsx";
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
      return <FileForm calendar={calendar} />;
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

function FileForm({ calendar }: { calendar: CalendarOf<"ics"> }): JSX.Element {
  const edit = (changes: Partial<CalendarOf<"ics">>): void => editCalendar(calendar, changes);
  return (
    <>
      <Source label="iCalendar text" text={calendar.ics} onInput={(ics) => edit({ ics })} />
      <div class="row">
        <Select
          label="Filter events by"
          value={calendar.property}
          options={PROPERTIES}
          onChange={(property) => edit({ property })}
        />
        <Field
          label="Keep only"
          value={calendar.only}
          placeholder="closed, holiday"
          onInput={(only) => edit({ only })}
        />
        <Field
          label="Leave out"
          value={calendar.without}
          placeholder="observance"
          onInput={(without) => edit({ without })}
        />
      </div>
      <Checkbox
        label="Leave out events that cannot be read"
        checked={calendar.skipsInvalid}
        onChange={(skipsInvalid) => edit({ skipsInvalid })}
      />
    </>
  );
}

function Source(props: { label: string; text: string; onInput(text: string): void }): JSX.Element {
  if (props.text.length > LONGEST_EDITED) return <LongText label={props.label} text={props.text} />;
  return (
    <label class="control">
      {props.label}
      <textarea
        rows={5}
        spellcheck={false}
        value={props.text}
        onPaste={takingLongPastes(props.onInput)}
        onInput={(event) => props.onInput(event.currentTarget.value)}
      />
    </label>
  );
}
