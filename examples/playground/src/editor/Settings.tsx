import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { DIALECTS, type Draft, LANGUAGES } from "../model/draft.ts";
import { change, currentDraft, draft } from "../model/history.ts";
import { localNow, reading } from "../model/state.ts";
import { CloseButton, Field, Segmented, Select } from "../ui/controls.tsx";
import { counted, dateAndTime } from "../ui/format.ts";
import { ZonePicker } from "./ZonePicker.tsx";

/** The dialects whose platforms keep UTC. */
export const UTC_PLATFORMS: Partial<Record<string, string>> = {
  cloudflare: "Cloudflare runs cron triggers in UTC",
  aws: "AWS runs EventBridge rules in UTC; only EventBridge Scheduler takes a zone",
};

const LANGUAGE_NAMES = Object.fromEntries(
  LANGUAGES.map((tag) => [tag, new Intl.DisplayNames(tag, { type: "language" }).of(tag)]),
);

const areOptionsOpen = signal(false);

export function focusSetting(id: string): void {
  if (id !== "zone") areOptionsOpen.value = true;
  requestAnimationFrame(() => document.getElementById(id)?.focus());
}

export function Settings(): JSX.Element {
  const { zone, hasOwnZone = false } = reading.value ?? {};
  const isOpen = areOptionsOpen.value;
  return (
    <div class="settings">
      <ZonePicker
        zone={hasOwnZone && zone ? zone : draft.timezone.value}
        locked={hasOwnZone}
        onChange={(timezone) => change({ timezone })}
      />
      <button
        type="button"
        class="disclosure"
        aria-expanded={isOpen}
        onClick={() => {
          areOptionsOpen.value = !isOpen;
        }}
      >
        Options
      </button>
      {isOpen && <Options />}
    </div>
  );
}

function Options(): JSX.Element {
  const { dialect: typedDialect, takesDialect } = reading.value ?? {};
  return (
    <div class="options">
      <Select
        id="dialect"
        label="Cron dialect"
        value={(!takesDialect && DIALECTS.find((name) => name === typedDialect)) || draft.dialect.value}
        options={DIALECTS}
        disabled={!takesDialect}
        onChange={(dialect) => change({ dialect, ...(UTC_PLATFORMS[dialect] && { timezone: "UTC" }) })}
      />
      <Select
        label="Language"
        value={draft.language.value}
        options={LANGUAGES}
        names={LANGUAGE_NAMES}
        onChange={(language) => change({ language })}
      />
      <Segmented
        label="Clock"
        value={draft.clock.value}
        options={["24", "12"]}
        names={{ 24: "24 h", 12: "12 h" }}
        onChange={(clock) => change({ clock })}
      />
      <Field
        label="Now"
        type="datetime-local"
        value={draft.now.value || localNow.value.slice(0, 16)}
        onInput={(now) => change({ now })}
      />
      <Field
        id="start"
        label="Start"
        type="datetime-local"
        value={draft.start.value}
        onInput={(start) => change({ start })}
      />
      <Field
        id="end"
        label="End"
        type="datetime-local"
        value={draft.end.value}
        onInput={(end) => change({ end })}
      />
    </div>
  );
}

const wallTime = (text: string): string =>
  /^\d{4}-\d\d-\d\dT\d\d:\d\d/.test(text) && Date.parse(text) ? dateAndTime(text) : text;

/** Each modifier's name, its value in words (empty if it is not in use), and the change that removes it. */
function modifiersOf(of: Draft, takesDialect: boolean): [string, string, Partial<Draft>][] {
  const edits = Object.keys(of.overrides).length;
  return [
    ["Dialect", takesDialect && of.dialect !== "unix" ? of.dialect : "", { dialect: "unix" }],
    ["Now", wallTime(of.now), { now: "" }],
    ["Start", wallTime(of.start), { start: "" }],
    ["End", wallTime(of.end), { end: "" }],
    ["Only on", of.calendar, { calendar: "" }],
    ["Moved off", of.skip, { skip: "" }],
    ["Only in", of.hours.limitsRuns ? "open hours" : "", { hours: { ...of.hours, limitsRuns: false } }],
    ["DST gap", of.gap, { gap: "" }],
    ["DST fold", of.fold, { fold: "" }],
    ["Edited", edits > 0 ? counted(edits, "run") : "", { overrides: {} }],
  ];
}

/** What the options and the other tabs have added to the schedule, so that none of it works unseen. */
export function Modifiers(): JSX.Element {
  const inUse = modifiersOf(currentDraft.value, reading.value?.takesDialect ?? false).filter(
    ([, value]) => value,
  );
  return (
    <ul class="chips">
      {inUse.map(([name, value, removal]) => (
        <li key={name} class="chip">
          <span>
            {name}: <b>{value}</b>
          </span>
          <CloseButton label={`Remove ${name}`} onPress={() => change(removal)} />
        </li>
      ))}
    </ul>
  );
}
