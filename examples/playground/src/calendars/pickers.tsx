import type { JSX } from "preact";
import type { Move } from "../model/draft.ts";
import { Select } from "../ui/controls.tsx";
import { calendarNames } from "./actions.ts";

interface CalendarProps {
  label: string;
  value: string;
  /** What to call the choice of no calendar, if there is one. */
  none?: string;
  /** A calendar cannot be built from itself. */
  except?: string;
  onChange(name: string): void;
}

export function CalendarPicker({ none, except, ...props }: CalendarProps): JSX.Element {
  const names = calendarNames.value.filter((name) => name !== except);
  return <Select {...props} options={none ? ["", ...names] : names} names={{ "": none }} />;
}

const MOVES = {
  following: "to the next clear day",
  preceding: "to the previous clear day",
  nearest: "to the nearest clear day",
  "modified-following": "forward, within the month",
  "modified-preceding": "back, within the month",
  days: "by a number of days",
};

export function MovePicker({ by, onChange }: { by: Move; onChange(by: Move): void }): JSX.Element {
  return (
    <>
      <Select
        label="Move"
        value={typeof by === "number" ? "days" : by}
        options={Object.keys(MOVES)}
        names={MOVES}
        onChange={(move) => onChange(move === "days" ? 1 : move)}
      />
      {typeof by === "number" && (
        <label class="control">
          Days
          <input
            type="number"
            value={by}
            onInput={({ currentTarget }) => currentTarget.value && onChange(currentTarget.valueAsNumber)}
          />
        </label>
      )}
    </>
  );
}
