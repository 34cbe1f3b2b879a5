import type { Schedule } from "kalends";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { attempt } from "../model/result.ts";
import { longDate } from "../ui/format.ts";

interface Props {
  schedule: Schedule;
  date: string;
  onClose(): void;
}

/** Why a schedule runs on a date, or at a time on it, or why not. */
export function Why({ schedule, date, onClose }: Props): JSX.Element {
  const [time, setTime] = useState("");
  const { value: answer, error } = attempt(() => schedule.explain(time ? `${date}T${time}` : date));
  return (
    <aside class="why" aria-label="Why">
      <output>
        <strong>
          {longDate(date)}{" "}
          {answer && (
            <span class={`badge ${answer.matches ? "" : "off"}`}>
              {answer.matches ? "Runs" : "Does not run"}
            </span>
          )}
        </strong>
        {answer?.reason ?? error?.message}
      </output>
      <label class="control">
        At a time
        <input type="time" value={time} onInput={(event) => setTime(event.currentTarget.value)} />
      </label>
      <button type="button" class="close" aria-label="Close" onClick={onClose}>
        ×
      </button>
    </aside>
  );
}
