import type { JSX } from "preact";
import { counted } from "./format.ts";

/** Laying out more than this at each keystroke would hold the page up. */
export const LONGEST_EDITED = 100_000;
const SHOWN = 4000;

/** Text to read, of which only the start is shown if it is long. */
export function LongText({ text, label }: { text: string; label: string }): JSX.Element {
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and so must take the keyboard */}
      <section class="listing" aria-label={label} tabIndex={0}>
        <pre>{text.slice(0, SHOWN)}</pre>
      </section>
      {text.length > SHOWN && <small>And {counted(text.length - SHOWN, "more character")}.</small>}
    </>
  );
}

/** Hands a very long paste straight to `onInput`, before the browser tries to lay it out. */
export function takingLongPastes(onInput: (text: string) => void): (event: ClipboardEvent) => void {
  return (event) => {
    const pasted = event.clipboardData?.getData("text") ?? "";
    if (pasted.length <= LONGEST_EDITED) return;
    event.preventDefault();
    const { value, selectionStart, selectionEnd } = event.target as HTMLTextAreaElement;
    onInput(value.slice(0, selectionStart) + pasted + value.slice(selectionEnd));
  };
}
