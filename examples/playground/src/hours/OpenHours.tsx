import { computed } from "@preact/signals";
import type { JSX } from "preact";
import { CalendarPicker } from "../calendars/pickers.tsx";
import type { Draft } from "../model/draft.ts";
import { change, draft } from "../model/history.ts";
import { codeResults, localNow, today, wording, zone } from "../model/state.ts";
import { useQuery } from "../queries/client.ts";
import type { HoursRecipe, OpenSpan } from "../queries/hours.ts";
import { Button, Checkbox, CloseButton, CopyButton, Field } from "../ui/controls.tsx";
import { DAY, WEEKDAYS } from "../ui/dates.ts";
import { counted, dateWithoutYear, duration, longDate, timeOfDay } from "../ui/format.ts";
import { Message } from "../ui/Message.tsx";

const recipe = computed(
  (): HoursRecipe => ({
    hours: draft.hours.value,
    calendars: draft.calendars.value,
    codeResults: codeResults.value,
    timezone: zone.value,
  }),
);

const set = (changes: Partial<Draft["hours"]>): void =>
  change({ hours: { ...draft.hours.value, ...changes } });

export function OpenHours(): JSX.Element {
  const { week, closedOn, limitsRuns } = draft.hours.value;
  const { value, error } = useQuery("openWeek", recipe.value, wording.value, today.value);
  return (
    <div class="hours">
      <section class="card" aria-label="Open hours">
        <header>
          <h2>Open hours</h2>
          {value && <CopyButton text={value.document}>Copy as JSON</CopyButton>}
        </header>
        <div class="week">
          {WEEKDAYS.map((day, index) => (
            <div key={day}>
              <Field
                label={day}
                value={week[index] ?? ""}
                placeholder="closed"
                onInput={(spans) => set({ week: week.with(index, spans) })}
              />
              <DayBar spans={value?.days[index] ?? []} />
            </div>
          ))}
        </div>
        <small>Write 09:00-12:30, 13:30-18:00 or 9am-5pm. A span may run past midnight.</small>
        {error && <Message problem={error} />}
        <output class="lead" aria-label="Hours in words" lang={draft.language.value}>
          {value?.description}
        </output>
        <CalendarPicker
          label="Closed on"
          none="no other dates"
          value={closedOn}
          onChange={(closedOn) => set({ closedOn })}
        />
        <SpecialDates />
        <Checkbox
          label="Run the schedule only in these hours"
          checked={limitsRuns}
          onChange={(limitsRuns) => set({ limitsRuns })}
        />
      </section>
      <Deadline hasHours={!error} />
    </div>
  );
}

function DayBar({ spans }: { spans: OpenSpan[] }): JSX.Element {
  const percent = (length: number): string => `${(100 * length) / DAY}%`;
  return (
    <div class="day-bar" aria-hidden="true">
      {spans.map(({ start, length }) => (
        <i
          key={start}
          style={{ left: percent(Date.parse(`1970-01-01${start.slice(10)}`)), width: percent(length) }}
        />
      ))}
    </div>
  );
}

function SpecialDates(): JSX.Element {
  const { special } = draft.hours.value;
  return (
    <>
      {special.map((row, index) => (
        <div key={index} class="row special">
          <Field
            label="Special date"
            type="date"
            value={row.date}
            onInput={(date) => set({ special: special.with(index, { ...row, date }) })}
          />
          <Field
            label="Its hours"
            value={row.spans}
            placeholder="closed"
            onInput={(spans) => set({ special: special.with(index, { ...row, spans }) })}
          />
          <CloseButton
            label="Remove this date"
            onPress={() => set({ special: special.toSpliced(index, 1) })}
          />
        </div>
      ))}
      <Button class="link" onPress={() => set({ special: [...special, { date: "", spans: "" }] })}>
        Add a date with other hours
      </Button>
    </>
  );
}

function Deadline({ hasHours }: { hasHours: boolean }): JSX.Element {
  const settings = draft.deadline.value;
  const from = settings.from || localNow.value.slice(0, 16);
  const { value, error } = useQuery("deadline", recipe.value, from, settings.after);
  return (
    <section class="card" aria-label="Deadline">
      <h2>Deadline</h2>
      <Field
        label="Counted from"
        type="datetime-local"
        value={from}
        onInput={(from) => change({ deadline: { ...settings, from } })}
      />
      <Field
        label="Open time allowed"
        value={settings.after}
        placeholder="such as 8h or 90m"
        onInput={(after) => change({ deadline: { ...settings, after } })}
      />
      {error && hasHours && <Message problem={error} />}
      {value && (
        <output class="due-time" aria-label="Due">
          {value.due ? (
            <time dateTime={value.due}>
              {longDate(value.due)}, <b>{timeOfDay(value.due)}</b>
            </time>
          ) : (
            "Never: the hours are not open for that long."
          )}
        </output>
      )}
      <ol class="spans">
        {value?.spans.map(({ start, end, length }) => (
          <li key={start}>
            <span>{dateWithoutYear(start)}</span> {timeOfDay(start)}–{timeOfDay(end)}{" "}
            <small>{duration(length)}</small>
          </li>
        ))}
        {value && value.unlisted > 0 && <li class="muted">And {counted(value.unlisted, "more span")}.</li>}
      </ol>
    </section>
  );
}
