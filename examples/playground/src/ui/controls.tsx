import { useSignal } from "@preact/signals";
import type { ComponentChildren, JSX } from "preact";
import { useId } from "preact/hooks";

interface ChoiceProps<Value extends string> {
  label: string;
  value: Value;
  options: readonly Value[];
  /** What to show for the options that do not speak for themselves. */
  names?: Partial<Record<Value, string>>;
  onChange(value: NoInfer<Value>): void;
}

function nameOf<Value extends string>(option: Value, names: ChoiceProps<Value>["names"] = {}): string {
  return (Object.hasOwn(names, option) && names[option]) || option;
}

export function Select<Value extends string>(
  props: ChoiceProps<Value> & { id?: string; disabled?: boolean },
): JSX.Element {
  const ownId = useId();
  const id = props.id ?? ownId;
  // A link can hold a value that is not on offer, and the control must not show another in its place.
  const options = [...new Set([...props.options, props.value])];
  return (
    <div class="control">
      <label for={id}>{props.label}</label>
      <select
        id={id}
        value={props.value}
        disabled={props.disabled}
        onChange={(event) => props.onChange(event.currentTarget.value as Value)}
      >
        {options.map((option) => (
          <option key={option} value={option}>
            {nameOf(option, props.names)}
          </option>
        ))}
      </select>
    </div>
  );
}

/** Radio buttons in a row. */
export function Segmented<Value extends string>(props: ChoiceProps<Value>): JSX.Element {
  const group = useId();
  return (
    <fieldset class="control">
      <legend>{props.label}</legend>
      <div class="segmented">
        {props.options.map((option) => (
          <label key={option}>
            <input
              type="radio"
              name={group}
              checked={option === props.value}
              onChange={() => props.onChange(option)}
            />
            {nameOf(option, props.names)}
          </label>
        ))}
      </div>
    </fieldset>
  );
}

interface FieldProps {
  label: string;
  value: string;
  type?: "text" | "date" | "time" | "datetime-local";
  id?: string;
  placeholder?: string;
  onInput(value: string): void;
}

export function Field({ label, type = "text", onInput, ...rest }: FieldProps): JSX.Element {
  return (
    <label class="control">
      {label}
      <input
        {...rest}
        type={type as "text"}
        max={{ date: "9998-12-31", "datetime-local": "9998-12-31T23:59" }[type as string]}
        spellcheck={false}
        autocapitalize="off"
        autocomplete="off"
        // A date that is half edited has no value, and must not be wiped.
        onInput={({ currentTarget }) => currentTarget.validity.badInput || onInput(currentTarget.value)}
      />
    </label>
  );
}

export function Checkbox(props: {
  label: string;
  checked: boolean;
  onChange(checked: boolean): void;
}): JSX.Element {
  return (
    <label class="checkbox">
      <input
        type="checkbox"
        checked={props.checked}
        onChange={(event) => props.onChange(event.currentTarget.checked)}
      />
      {props.label}
    </label>
  );
}

interface ButtonProps {
  class?: string;
  label?: string;
  disabled?: boolean;
  onPress(): void;
  children: ComponentChildren;
}

/** It ignores the second click of a double click, by which time something else may have taken its place. */
export function Button({
  class: classes = "button",
  label,
  disabled,
  onPress,
  children,
}: ButtonProps): JSX.Element {
  return (
    <button
      type="button"
      class={classes}
      aria-label={label}
      disabled={disabled}
      onClick={({ detail }) => detail > 1 || onPress()}
    >
      {children}
    </button>
  );
}

export function CloseButton(props: { label: string; onPress(): void }): JSX.Element {
  return (
    <Button class="close" {...props}>
      ×
    </Button>
  );
}

export function CopyButton(props: { text: string; children: ComponentChildren }): JSX.Element {
  const outcome = useSignal<string | undefined>();
  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(props.text);
      outcome.value = "Copied";
    } catch (error) {
      outcome.value = (error as Error).message;
    }
    setTimeout(() => {
      outcome.value = undefined;
    }, 2500);
  }
  return (
    <button type="button" class="button primary" aria-live="polite" onClick={copy}>
      {outcome.value ?? props.children}
    </button>
  );
}

interface StepperProps {
  /** What a step is, for the buttons' labels. */
  noun: string;
  hasPrevious: boolean;
  hasNext: boolean;
  onStep(by: number): void;
  children?: ComponentChildren;
}

export function Stepper({ noun, hasPrevious, hasNext, onStep, children }: StepperProps): JSX.Element {
  return (
    <div class="stepper">
      <button
        type="button"
        aria-label={`Previous ${noun}`}
        disabled={!hasPrevious}
        onClick={() => onStep(-1)}
      >
        ‹
      </button>
      {children}
      <button type="button" aria-label={`Next ${noun}`} disabled={!hasNext} onClick={() => onStep(1)}>
        ›
      </button>
    </div>
  );
}
