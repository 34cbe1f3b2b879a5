import type { JSX } from "preact";
import type { NamedCalendar } from "../model/draft.ts";
import { change, draft, steps, travel } from "../model/history.ts";
import { FileChooser } from "../share/FileChooser.tsx";
import { Button } from "../ui/controls.tsx";
import { Message } from "../ui/Message.tsx";
import { addCalendar, lastRemoval, moveToWorkingDay, selected, selectedName } from "./actions.ts";
import { CalendarEditor } from "./CalendarEditor.tsx";
import { TEMPLATES } from "./code.ts";
import { CalendarPicker, MovePicker } from "./pickers.tsx";

const KIND_NAMES: Record<NamedCalendar["kind"], string> = {
  dates: "Dates",
  rule: "Rule",
  combine: "Combination",
  reschedule: "Reschedule",
  code: "Code",
  ics: ".ics file",
};

/** A new calendar of each kind. The derived ones start from the calendar on show. */
function starters(current: string): NamedCalendar[] {
  return [
    { kind: "dates", name: "dates", dates: [] },
    { kind: "rule", name: "rule", rrule: "FREQ=MONTHLY;BYDAY=1MO" },
    { kind: "combine", name: "combined", operator: "difference", left: "weekdays", right: current },
    { kind: "reschedule", name: "rescheduled", source: current, skip: "weekends", by: "following" },
    { kind: "code", name: "code", code: TEMPLATES["Third Friday of each month"] },
  ];
}

export function Calendars(): JSX.Element {
  const calendar = selected.value;
  return (
    <div class="with-sidebar">
      <div class="stack">
        <CalendarList />
        <Usage />
      </div>
      {calendar ? (
        <CalendarEditor calendar={calendar} />
      ) : (
        <p class="card empty">
          A calendar is a set of dates, such as your holidays. Add one, then have the schedule run only on its
          dates, or move its runs off them.
        </p>
      )}
    </div>
  );
}

function CalendarList(): JSX.Element {
  return (
    <div class="card">
      <h2>Your calendars</h2>
      <Removal />
      <div class="calendar-list">
        {draft.calendars.value.map(({ name, kind }) => (
          <button
            key={name}
            type="button"
            aria-pressed={name === selected.value?.name}
            onClick={() => {
              selectedName.value = name;
            }}
          >
            {name} <small>{KIND_NAMES[kind]}</small>
          </button>
        ))}
      </div>
      <div class="starters">
        {starters(selected.value?.name ?? "weekends").map((starter) => (
          <Button key={starter.kind} onPress={() => addCalendar(starter)}>
            + {KIND_NAMES[starter.kind]}
          </Button>
        ))}
      </div>
      <FileChooser label="Drop or choose an .ics file" accept=".ics,text/calendar" />
    </div>
  );
}

/** It stays only while the deletion is the step that an undo would take back. */
function Removal(): JSX.Element | null {
  const { drafts, at } = steps.value;
  const { name, left } = lastRemoval.value ?? {};
  if (drafts[at]?.calendars !== left || drafts[at - 1]?.calendars === left) return null;
  return (
    <Message kind="info" problem={{ message: `“${name}” is deleted` }}>
      <Button onPress={() => travel(-1)}>Bring it back</Button>
    </Message>
  );
}

function Usage(): JSX.Element {
  return (
    <div class="card usage">
      <h2>In the schedule</h2>
      <fieldset class="control">
        <legend>Move runs on days off to</legend>
        <div class="stack tight">
          <Button onPress={() => moveToWorkingDay("preceding")}>The working day before</Button>
          <Button onPress={() => moveToWorkingDay("following")}>The working day after</Button>
        </div>
      </fieldset>
      <CalendarPicker
        label="Run only on"
        none="any date"
        value={draft.calendar.value}
        onChange={(calendar) => change({ calendar })}
      />
      <CalendarPicker
        label="Move runs off"
        none="no date"
        value={draft.skip.value}
        onChange={(skip) => change({ skip })}
      />
      {draft.skip.value && <MovePicker by={draft.by.value} onChange={(by) => change({ by })} />}
    </div>
  );
}
