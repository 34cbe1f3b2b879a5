import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { change } from "../model/history.ts";
import type { Problem } from "../model/result.ts";
import { recipe as latestRecipe } from "../model/state.ts";
import type { Recipe } from "../queries/build.ts";
import { ask, useQuery } from "../queries/client.ts";
import type { Edit, RunEdit } from "../queries/year.ts";
import { Button, CloseButton, Field } from "../ui/controls.tsx";
import { counted, dateAndTime, longDate, shortDate, timeOfDay } from "../ui/format.ts";
import { Message } from "../ui/Message.tsx";

interface Props {
  recipe: Recipe;
  date: string;
  onClose(): void;
}

const inWords = (time: string): string => (time.length > 10 ? dateAndTime(time) : shortDate(time));
const told = ({ from, to }: Edit): string =>
  `${inWords(from)} is ${to ? `moved to ${inWords(to)}` : "skipped"}`;

/** Why a schedule runs on a date or why not, and that date's runs, each of which can be skipped or moved. */
export function DayPanel({ recipe, date, onClose }: Props): JSX.Element {
  const [time, setTime] = useState("");
  const [moving, setMoving] = useState<{ time: number; to: string }>();
  const [refusal, setRefusal] = useState<Problem>();
  const { value: day, error } = useQuery("day", recipe, date, time);

  async function edit(runEdit: RunEdit): Promise<void> {
    const asked = latestRecipe.value;
    const { value, error } = await ask("editRun", asked, runEdit);
    // Another change came first, and the answer would undo it.
    if (asked !== latestRecipe.value) return edit(runEdit);
    setRefusal(error);
    if (!value) return;
    setMoving(undefined);
    change(value);
  }

  return (
    <aside class="day-panel" aria-label="Day" onKeyDown={({ key }) => key === "Escape" && onClose()}>
      <output>
        <strong>
          {longDate(date)}{" "}
          {day && (
            <span class={`badge ${day.matches ? "" : "off"}`}>{day.matches ? "Runs" : "Does not run"}</span>
          )}
        </strong>
        {day?.reason ?? error?.message}
      </output>
      <Field label="At a time" type="time" value={time} onInput={setTime} />
      <ul>
        {day?.runs.map((run) => (
          <li key={run.time}>
            <b>{timeOfDay(run.local)}</b>
            {moving?.time === run.time ? (
              <>
                <Field
                  label="Move to"
                  type="datetime-local"
                  value={moving.to}
                  onInput={(to) => setMoving({ ...moving, to })}
                />
                <Button
                  class="button primary"
                  disabled={!moving.to}
                  onPress={() => edit(["move", run.time, moving.to])}
                >
                  Move
                </Button>
                <Button onPress={() => setMoving(undefined)}>Cancel</Button>
              </>
            ) : (
              <>
                <Button label={`Skip ${timeOfDay(run.local)}`} onPress={() => edit(["skip", run.time])}>
                  Skip
                </Button>
                <Button
                  label={`Move ${timeOfDay(run.local)}`}
                  onPress={() => setMoving({ time: run.time, to: run.local.slice(0, 16) })}
                >
                  Move…
                </Button>
              </>
            )}
          </li>
        ))}
        {day?.edits.map((one) => (
          <li key={one.key}>
            <span>{told(one)}</span>
            <Button onPress={() => edit(["restore", one.key])}>Restore</Button>
          </li>
        ))}
        {day && day.unlisted > 0 && (
          <li class="muted">And {counted(day.unlisted, "later run")}. Give a time to see those.</li>
        )}
      </ul>
      {refusal && <Message problem={refusal} />}
      <CloseButton label="Close" onPress={onClose} />
    </aside>
  );
}
