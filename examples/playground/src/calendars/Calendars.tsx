import type { JSX } from "preact";
import type { NamedCalendar } from "../model/draft.ts";
import { draft, updateDraft } from "../model/state.ts";
import { addCalendar, selected, selectedName } from "./actions.ts";
import { CalendarEditor } from "./CalendarEditor.tsx";
import { runCode, TEMPLATES } from "./code.ts";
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

function start(calendar: NamedCalendar): void {
  addCalendar(calendar);
  if (calendar.kind === "code") runCode(calendar.code);
}

async function addFiles(files: FileList | null | undefined): Promise<void> {
  for (const file of [...(files ?? [])]) {
    addCalendar({ kind: "ics", name: file.name.replace(/(?<=.)\.ics$/i, ""), ics: await file.text() });
  }
}

function onDrop(event: DragEvent): void {
  if (!event.dataTransfer?.files.length) return;
  event.preventDefault();
  addFiles(event.dataTransfer.files);
}

export function Calendars(): JSX.Element {
  const calendar = selected.value;
  return (
    <section
      class="with-sidebar"
      aria-label="Calendars"
      onDragOver={(event) => event.preventDefault()}
      onDrop={onDrop}
    >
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
    </section>
  );
}

function CalendarList(): JSX.Element {
  return (
    <div class="card">
      <h2>Your calendars</h2>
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
      <div class="chips">
        {starters(selected.value?.name ?? "weekends").map((starter) => (
          <button key={starter.kind} type="button" class="chip" onClick={() => start(starter)}>
            + {KIND_NAMES[starter.kind]}
          </button>
        ))}
      </div>
      <label class="drop">
        Drop or choose an .ics file
        <input
          type="file"
          accept=".ics,text/calendar"
          multiple
          onChange={({ currentTarget }) => {
            addFiles(currentTarget.files);
            currentTarget.value = "";
          }}
        />
      </label>
    </div>
  );
}

function Usage(): JSX.Element {
  return (
    <div class="card">
      <h2>In the schedule</h2>
      <CalendarPicker
        label="Run only on"
        none="any date"
        value={draft.calendar.value}
        onChange={(calendar) => updateDraft({ calendar })}
      />
      <CalendarPicker
        label="Move runs off"
        none="no date"
        value={draft.skip.value}
        onChange={(skip) => updateDraft({ skip })}
      />
      {draft.skip.value && <MovePicker by={draft.by.value} onChange={(by) => updateDraft({ by })} />}
    </div>
  );
}
