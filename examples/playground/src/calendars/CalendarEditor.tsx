import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { NamedCalendar } from "../model/draft.ts";
import { attempt } from "../model/result.ts";
import { codeResults, draft } from "../model/state.ts";
import { Segmented } from "../ui/controls.tsx";
import { counted, shortDate } from "../ui/format.ts";
import { Message } from "../ui/Message.tsx";
import { useYear, YearGrid } from "../ui/YearGrid.tsx";
import { removeCalendar, renameCalendar, usersOf } from "./actions.ts";
import { CalendarForm } from "./CalendarForm.tsx";
import { datesBetween, setDates } from "./DatesForm.tsx";
import { calendarDocuments, datesIn } from "./documents.ts";

/** One calendar's definition, over a live preview of its dates. */
export function CalendarEditor({ calendar }: { calendar: NamedCalendar }): JSX.Element {
  const [year, stepper] = useYear();
  const [layout, setLayout] = useState<"Calendar" | "List">("Calendar");
  const { name } = calendar;
  const users = usersOf(name);
  const { value: dates = [], error } = attempt(() =>
    datesIn(year, name, calendarDocuments(draft.calendars.value, [name], codeResults.value)),
  );
  const included = new Set(dates);
  const toggle =
    calendar.kind === "dates"
      ? (date: string, from = date): void => setDates(calendar, datesBetween(from, date), !included.has(date))
      : undefined;

  return (
    <section class="card calendar-editor" aria-label="Calendar editor">
      <div class="row">
        <label class="control">
          Name
          <input
            key={name}
            defaultValue={name}
            onChange={(event) => renameCalendar(name, event.currentTarget.value.trim())}
          />
        </label>
        <button type="button" class="button" disabled={users.length > 0} onClick={() => removeCalendar(name)}>
          Delete
        </button>
        {users.length > 0 && <small>Used by {users.join(", ")}</small>}
      </div>
      <CalendarForm key={name} calendar={calendar} year={year} />
      {error && <Message problem={error} />}
      <header>
        <h2>{counted(dates.length, "date")} in the year</h2>
        <Segmented label="Layout" value={layout} options={["Calendar", "List"]} onChange={setLayout} />
        {stepper}
      </header>
      {layout === "Calendar" ? (
        <YearGrid
          year={year}
          look={(date) => ({ class: included.has(date) ? "included" : "", pressed: included.has(date) })}
          onPick={toggle}
        />
      ) : (
        <ul class="date-list">
          {dates.map((date) => (
            <li key={date}>
              <time dateTime={date}>{shortDate(date)}</time>
              {toggle && (
                <button
                  type="button"
                  class="close"
                  aria-label={`Remove ${date}`}
                  onClick={() => toggle(date)}
                >
                  ×
                </button>
              )}
            </li>
          ))}
        </ul>
      )}
      {toggle && layout === "Calendar" && (
        <small>Pick dates to add or remove them. Hold Shift for a range.</small>
      )}
    </section>
  );
}
