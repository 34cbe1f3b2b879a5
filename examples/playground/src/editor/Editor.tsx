import { computed, useSignal } from "@preact/signals";
import type { InspectedField } from "kalends";
import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { attempt, type Problem } from "../model/result.ts";
import { built, draft, input, now, updateDraft } from "../model/state.ts";
import { Message } from "../ui/Message.tsx";
import { FieldHelp } from "./FieldHelp.tsx";
import { type Mark, MarkedInput } from "./MarkedInput.tsx";
import { Modifiers, Settings } from "./Settings.tsx";

const description = computed(() =>
  built.value.value?.schedule.describe({ clock: draft.clock.value === "12" ? 12 : 24 }),
);
const warnings = computed(() => attempt(() => built.value.value?.schedule.lint(now.value)).value ?? []);

/** The input, and what Kalends says of it as it is typed. */
export function Editor(): JSX.Element {
  const area = useRef<HTMLTextAreaElement>(null);
  const caret = useSignal(0);
  const { form, fields, document, locate, withFix } = input.value;
  const { error } = built.value;
  const active = fields.findLast(({ span }) => span[0] <= caret.value) ?? fields[0];

  const markOf = (problem: Problem | undefined, kind: Mark["kind"]): Mark[] => {
    const span = problem && locate(problem);
    return span ? [{ span, kind }] : [];
  };
  const marks = [
    ...fields.map((field): Mark => ({ span: field.span, kind: field === active ? "active" : "field" })),
    ...warnings.value.flatMap((warning) => markOf(warning, "warning")),
    ...markOf(error, "error"),
  ];

  function select({ span }: InspectedField): void {
    area.current?.focus();
    area.current?.setSelectionRange(...span);
    caret.value = span[0];
  }

  return (
    <section class="card editor" aria-label="Editor">
      <div class="editor-main">
        <div class="editor-heading">
          <label for="schedule">Schedule</label>
          {form && <span class="badge">{form}</span>}
        </div>
        <MarkedInput
          text={draft.text.value}
          marks={marks}
          area={area}
          onInput={(text) => updateDraft({ text })}
          onCaret={(index) => {
            caret.value = index;
          }}
        />
        <div class="fields">
          {(document ? [] : fields).map((field) => (
            <button
              key={field.span[0]}
              type="button"
              tabIndex={-1}
              aria-pressed={field === active}
              onClick={() => select(field)}
            >
              {field.name}
            </button>
          ))}
          <p id="field-help">{active && <FieldHelp field={active} />}</p>
        </div>
        <output class="description" aria-label="Description">
          {description.value}
        </output>
        <Modifiers />
        {error && <Message problem={error} />}
        {warnings.value.map(({ fix, ...warning }) => (
          <Message key={`${warning.path} ${warning.message}`} kind="warning" problem={warning}>
            {fix && (
              <button
                type="button"
                class="button"
                onClick={() => updateDraft({ text: withFix(warning, fix) })}
              >
                Use <code>{fix}</code>
              </button>
            )}
          </Message>
        ))}
      </div>
      <Settings />
    </section>
  );
}
