/** The draft, and every earlier and undone one. `change` is the only way to alter it, so anything can be undone. */

import { computed, type ReadonlySignal, signal } from "@preact/signals";
import { BLANK, type Draft, differences, type View } from "./draft.ts";

const MOST_STEPS = 200;
/** A pause in typing that is this long begins a new step. */
const PAUSE = 2000;

export interface Steps {
  readonly drafts: readonly Draft[];
  /** The index of the draft on show. */
  readonly at: number;
}

export const steps = signal<Steps>({ drafts: [BLANK], at: 0 });

/** Counts the steps that the user has made since the page loaded. */
export const stepsMade = signal(0);

export const draftOf = ({ drafts, at }: Steps): Draft => drafts[at] as Draft;
export const currentDraft = computed(() => draftOf(steps.value));

/** A signal for each key, so that a change recomputes only what reads that key. */
export const draft = Object.fromEntries(
  Object.keys(BLANK).map((key) => [key, computed(() => currentDraft.value[key as keyof Draft])]),
) as { readonly [Key in keyof Draft]: ReadonlySignal<Draft[Key]> };

export function followedBy({ drafts, at }: Steps, next: Draft): Steps {
  const kept = [...drafts.slice(0, at + 1), next].slice(-MOST_STEPS);
  return { drafts: kept, at: kept.length - 1 };
}

export function amended({ drafts, at }: Steps, changes: Partial<Draft>): Steps {
  return { drafts: drafts.with(at, { ...(drafts[at] as Draft), ...changes }), at };
}

/** The field whose keystroke is being handled, and the one whose keystroke made the last step. */
let typingIn: EventTarget | null = null;
let lastTyped: { field: EventTarget; time: number } | undefined;

export function change(changes: Partial<Draft>): void {
  const current = currentDraft.value;
  const next = { ...current, ...changes };
  if (Object.keys(differences(next, current)).length === 0) return;
  const continues = lastTyped?.field === typingIn && performance.now() - lastTyped.time < PAUSE;
  lastTyped = typingIn ? { field: typingIn, time: performance.now() } : undefined;
  if (continues) {
    steps.value = amended(steps.value, changes);
    return;
  }
  stepsMade.value++;
  steps.value = followedBy(steps.value, next);
}

/** Looking at another tab is no step. An undo returns to the tab on which the change was made. */
export function show(view: View): void {
  steps.value = amended(steps.value, { view });
}

/** Undoes, for a negative count, or redoes. */
export function travel(count: number): void {
  const { drafts, at } = steps.value;
  lastTyped = undefined;
  steps.value = { drafts, at: Math.max(0, Math.min(at + count, drafts.length - 1)) };
}

/** Makes a run of keystrokes in one field one step, and gives Ctrl+Z to the whole page. */
export function followKeys(): void {
  const onInput = ({ target, inputType = "" }: InputEvent): void => {
    // Date and time fields give no input type.
    const isKeystroke = /^(insertText|insertCompositionText|insertLineBreak|deleteContent.*)$/.test(
      inputType,
    );
    typingIn = isKeystroke || /date|time/.test((target as HTMLInputElement).type) ? target : null;
  };
  addEventListener("input", onInput as EventListener, { capture: true });
  addEventListener("input", () => (typingIn = null));
  addEventListener("focusout", () => (lastTyped = undefined));
  addEventListener("beforeinput", ({ target }) => {
    const { selectionStart, selectionEnd } = target as HTMLInputElement;
    if (selectionStart !== selectionEnd) lastTyped = undefined;
  });
  addEventListener("keydown", (event) => {
    const key = event.key?.toLowerCase();
    if (!(event.ctrlKey || event.metaKey) || event.altKey) return;
    if (key !== "z" && !(key === "y" && event.ctrlKey)) return;
    // Text that is not yet part of the draft has the browser's own undo.
    if ((event.target as Element).matches('[data-uncommitted="true"]')) return;
    event.preventDefault();
    travel(key === "y" || event.shiftKey ? 1 : -1);
  });
}
