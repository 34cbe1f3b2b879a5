import type { JSX } from "preact";
import { moveToWorkingDay } from "../calendars/actions.ts";
import { change, draft, show } from "../model/history.ts";
import { reading, readingFailure, recipe, today } from "../model/state.ts";
import { ask } from "../queries/client.ts";
import type { Finding } from "../queries/reading.ts";
import { Button } from "../ui/controls.tsx";
import { Message } from "../ui/Message.tsx";
import { focusSetting, UTC_PLATFORMS } from "./Settings.tsx";

/** The schedule's error and warnings, each with a way to act on it. */
export function Findings(): JSX.Element | null {
  if (readingFailure.value) return <Message problem={{ message: readingFailure.value }} />;
  if (!reading.value?.recipe.text.trim()) return null;
  const { error, warnings } = reading.value;
  const lang = draft.language.value;
  return (
    <>
      {error && (
        <Message problem={error} lang={lang}>
          <Remedies finding={error} />
        </Message>
      )}
      {warnings.map((warning) => (
        <Message key={`${warning.path} ${warning.message}`} kind="warning" problem={warning} lang={lang}>
          <Remedies finding={warning} />
        </Message>
      ))}
      <PlatformZone />
      <FilterBeforeMove />
    </>
  );
}

/** The page's control for each key that a hint may ask for. Any other key is for a document. */
const CONTROLS: Record<string, [label: string, act: () => void]> = {
  dst: ["Compare DST policies", () => show("clocks")],
  start: ["Set the start", () => focusSetting("start")],
  end: ["Set the end", () => focusSetting("end")],
  timezone: ["Set the time zone", () => focusSetting("zone")],
  dialect: ["Set the dialect", () => focusSetting("dialect")],
};

function Remedies({ finding: { fix, keys } }: { finding: Finding }): JSX.Element {
  const { recipe: read, isDocument, error } = reading.value ?? {};
  const other = keys.find((key) => !CONTROLS[key]);

  async function editAsDocument(key: string): Promise<void> {
    const { value: text } = await ask("asDocument", recipe.value, key);
    if (text) change({ text, entry: "text" });
    document.getElementById("schedule")?.focus();
  }

  return (
    <div class="remedies">
      {fix && (
        // A fix for text that has since changed would undo that change.
        <Button onPress={() => read?.text === draft.text.value && change({ text: fix.text })}>
          Use <code>{fix.part}</code>
        </Button>
      )}
      {error && keys.includes("start") && !draft.start.value && (
        <Button onPress={() => change({ start: `${today.value}T00:00` })}>Start today</Button>
      )}
      {Object.entries(CONTROLS).map(
        ([key, [label, act]]) =>
          keys.includes(key) &&
          !(key === "dst" && draft.view.value === "clocks") && (
            <Button key={key} onPress={act}>
              {label}
            </Button>
          ),
      )}
      {other && !isDocument && <Button onPress={() => editAsDocument(other)}>Edit as JSON</Button>}
    </div>
  );
}

function PlatformZone(): JSX.Element | null {
  const { dialect = "", zone, hasOwnZone } = reading.value ?? {};
  const message = UTC_PLATFORMS[dialect];
  if (!message || zone === "UTC") return null;
  return (
    <Message kind="warning" problem={{ message, hint: `the runs below are in ${zone}` }}>
      {!hasOwnZone && <Button onPress={() => change({ timezone: "UTC" })}>Use UTC</Button>}
    </Message>
  );
}

function FilterBeforeMove(): JSX.Element | null {
  const [calendar, skip] = [draft.calendar.value, draft.skip.value];
  if (!calendar || !skip) return null;
  const problem = {
    message: `runs that are not on “${calendar}” are dropped, not moved`,
    hint: "“Run only on” applies before “Move runs off”",
  };
  return (
    <Message kind="warning" problem={problem}>
      <Button onPress={() => moveToWorkingDay("preceding")}>Move them to the working day before</Button>
    </Message>
  );
}
