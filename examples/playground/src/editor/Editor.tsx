import { useSignal } from "@preact/signals";
import type { InspectedField } from "kalends";
import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { change, draft } from "../model/history.ts";
import { reading } from "../model/state.ts";
import { Button, Segmented } from "../ui/controls.tsx";
import { LONGEST_EDITED, LongText } from "../ui/LongText.tsx";
import { FieldHelp } from "./FieldHelp.tsx";
import { Findings } from "./Findings.tsx";
import { type Mark, MarkedInput } from "./MarkedInput.tsx";
import { Picker } from "./Picker.tsx";
import { Modifiers, Settings } from "./Settings.tsx";

/** The input, and what Kalends says of it as it is typed. */
export function Editor(): JSX.Element {
  const { form, description } = reading.value ?? {};
  const isPicker = draft.entry.value === "picker";
  return (
    <section class="card editor" aria-label="Editor">
      <header>
        <h2>{isPicker ? "Schedule" : <label for="schedule">Schedule</label>}</h2>
        {form && !isPicker && <span class="badge">{form}</span>}
        <Segmented
          label="Entry"
          value={draft.entry.value}
          options={["text", "picker"]}
          names={{ text: "Type", picker: "Pick" }}
          onChange={(entry) => change({ entry })}
        />
      </header>
      {isPicker ? <Picker /> : <TextEntry />}
      <output class="description" aria-label="Description" lang={draft.language.value}>
        {description}
      </output>
      <Modifiers />
      <Findings />
      <Settings />
    </section>
  );
}

function TextEntry(): JSX.Element {
  const area = useRef<HTMLTextAreaElement>(null);
  /** Undefined until the input has been used, so that the first screen has no help on it. */
  const caret = useSignal<number | undefined>();
  const text = draft.text.value;
  const { fields = [], warnings = [], error, isDocument } = reading.value ?? {};
  const at = caret.value;
  const active = at === undefined ? undefined : (fields.findLast(({ span }) => span[0] <= at) ?? fields[0]);
  const marks: Mark[] = [
    ...(active ? [{ span: active.span, kind: "active" } as const] : []),
    ...warnings.flatMap(({ span }): Mark[] => (span ? [{ span, kind: "warning" }] : [])),
    ...(error?.span && text.trim() ? [{ span: error.span, kind: "error" } as const] : []),
  ];

  function select({ span }: InspectedField): void {
    area.current?.focus();
    area.current?.setSelectionRange(...span);
    caret.value = span[0];
  }

  if (text.length > LONGEST_EDITED) {
    return (
      <>
        <LongText label="Schedule" text={text} />
        <div class="row">
          <Button onPress={() => change({ text: "" })}>Clear the text</Button>
          <small>It is too long to edit here.</small>
        </div>
      </>
    );
  }
  return (
    <>
      <MarkedInput
        text={text}
        marks={marks}
        area={area}
        onInput={(text) => change({ text })}
        onCaret={(index) => {
          caret.value = index;
        }}
      />
      <div class="fields" lang={draft.language.value}>
        {(isDocument || text.includes("\n") ? [] : fields).map((field, index) => (
          <button
            key={`${index} ${field.name}`}
            type="button"
            tabIndex={-1}
            aria-pressed={field === active}
            onClick={() => select(field)}
          >
            {field.label}
          </button>
        ))}
        <p id="field-help">
          {active ? (
            <FieldHelp field={active} />
          ) : (
            <span lang="en">
              Type cron, plain English, an RRULE or JSON.{" "}
              <button type="button" class="link" popovertarget="menu-Open">
                See examples
              </button>
            </span>
          )}
        </p>
      </div>
    </>
  );
}
