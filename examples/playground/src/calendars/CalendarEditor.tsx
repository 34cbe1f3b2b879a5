import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { NamedCalendar } from "../model/draft.ts";
import { draft } from "../model/history.ts";
import { codeResults } from "../model/state.ts";
import { ask, useQuery } from "../queries/client.ts";
import { download } from "../share/files.ts";
import { Button, CloseButton, Segmented } from "../ui/controls.tsx";
import { counted, shortDate } from "../ui/format.ts";
import { Message } from "../ui/Message.tsx";
import { useYear, YearGrid } from "../ui/YearGrid.tsx";
import { removeCalendar, renameCalendar, usersOf } from "./actions.ts";
import { CalendarForm } from "./CalendarForm.tsx";
import { datesBetween, setDates } from "./DatesForm.tsx";

/** One calendar's definition, over a live preview of its dates. */
export function CalendarEditor({ calendar }: { calendar: NamedCalendar }): JSX.Element {
  const [year, stepper] = useYear();
  const [layout, setLayout] = useState<"Calendar" | "List">("Calendar");
  const { name } = calendar;
  const question = [draft.calendars.value, codeResults.value, name, year] as const;
  const { value: { dates = [], warnings = [] } = {}, error } = useQuery("calendarYear", ...question);
  const included = new Set(dates);
  const toggle =
    calendar.kind === "dates"
      ? (date: string, from = date): void =>
          setDates(calendar, datesBetween(from, date), !calendar.dates.includes(date))
      : undefined;

  async function save(): Promise<void> {
    const { value } = await ask("calendarFile", ...question);
    if (value) download(`${name} ${year}.ics`, value);
  }

  return (
    <section class="card calendar-editor" aria-label="Calendar editor">
      <Heading key={name} name={name} />
      <CalendarForm key={`form of ${name}`} calendar={calendar} year={year} />
      {error && <Message problem={error} />}
      {warnings.map((warning) => (
        <Message key={warning.message} kind="warning" problem={warning} />
      ))}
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
              {toggle && <CloseButton label={`Remove ${date}`} onPress={() => toggle(date)} />}
            </li>
          ))}
        </ul>
      )}
      <footer>
        <small>
          {toggle && layout === "Calendar" && "Pick dates to add or remove them. Hold Shift for a range."}
        </small>
        <Button disabled={dates.length === 0} onPress={save}>
          Download {year} as .ics
        </Button>
      </footer>
    </section>
  );
}

function Heading({ name }: { name: string }): JSX.Element {
  const [typed, setTyped] = useState<string>();
  const [isWarned, setWarned] = useState(false);
  const users = usersOf(name);
  return (
    <>
      <div class="row">
        <label class="control">
          Name
          <input
            value={typed ?? name}
            data-uncommitted={typed !== undefined}
            onInput={({ currentTarget }) => setTyped(currentTarget.value)}
            onChange={({ currentTarget }) =>
              renameCalendar(name, currentTarget.value.trim()).then(() => setTyped(undefined))
            }
          />
        </label>
        <Button onPress={() => (users.length > 0 ? setWarned(true) : removeCalendar(name))}>Delete</Button>
      </div>
      {isWarned && (
        <Message
          kind="warning"
          problem={{ message: `“${name}” is used by ${new Intl.ListFormat("en-GB").format(users)}` }}
        >
          <div class="remedies">
            <Button onPress={() => removeCalendar(name)}>Delete anyway</Button>
            <Button onPress={() => setWarned(false)}>Keep it</Button>
          </div>
        </Message>
      )}
    </>
  );
}
