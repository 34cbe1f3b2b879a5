import { DIALECTS } from "kalends";
import type { JSX } from "preact";
import { built, draft, fixedNow, input, localNow, updateDraft } from "../model/state.ts";
import { Segmented, Select } from "../ui/controls.tsx";
import { ZonePicker } from "./ZonePicker.tsx";

export function Settings(): JSX.Element {
  const { schedule, hasOwnZone = false } = built.value.value ?? {};
  const isFixed = fixedNow.value !== undefined;
  return (
    <div class="settings">
      <ZonePicker
        zone={schedule?.timezone ?? draft.timezone.value}
        locked={hasOwnZone}
        onChange={(timezone) => updateDraft({ timezone })}
      />
      <div class="control wide">
        <label for="now">Now</label>
        {isFixed && (
          <button type="button" class="link" onClick={() => updateDraft({ now: "" })}>
            Follow the clock
          </button>
        )}
        <input
          id="now"
          type="datetime-local"
          max="9998-12-31T23:59"
          value={isFixed ? draft.now.value : localNow.value.slice(0, 16)}
          // Halfway through an edit the field has no value.
          onInput={({ currentTarget }) => currentTarget.value && updateDraft({ now: currentTarget.value })}
        />
      </div>
      <Select
        label="Cron dialect"
        value={DIALECTS.find((name) => name === input.value.document?.dialect) ?? draft.dialect.value}
        options={DIALECTS}
        disabled={!input.value.takesDialect}
        onChange={(dialect) => updateDraft({ dialect })}
      />
      <Segmented
        label="Clock"
        value={draft.clock.value}
        options={["24", "12"]}
        names={{ 24: "24 h", 12: "12 h" }}
        onChange={(clock) => updateDraft({ clock })}
      />
    </div>
  );
}

const MODIFIERS = { calendar: "Only on", skip: "Moved off", gap: "DST gap", fold: "DST fold" } as const;

/** What the other tabs have added to the schedule, so that none of it works unseen. */
export function Modifiers(): JSX.Element {
  const keys = (Object.keys(MODIFIERS) as (keyof typeof MODIFIERS)[]).filter((key) => draft[key].value);
  return (
    <div class="chips">
      {keys.map((key) => (
        <button
          key={key}
          type="button"
          class="chip"
          title="Remove"
          onClick={() => updateDraft({ [key]: "" })}
        >
          {MODIFIERS[key]}: <b>{draft[key].value}</b> ×
        </button>
      ))}
    </div>
  );
}
