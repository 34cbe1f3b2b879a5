import type { Span } from "kalends";
import type { JSX, Ref } from "preact";
import { takingLongPastes } from "../ui/LongText.tsx";

export interface Mark {
  span: Span;
  kind: "active" | "warning" | "error";
}

interface Props {
  text: string;
  marks: Mark[];
  area: Ref<HTMLTextAreaElement>;
  onInput(text: string): void;
  onCaret(index: number): void;
}

/** In any other text, Enter is a habit and not a wish for another line. */
const TAKES_LINES = /^\s*(\{|DTSTART|RRULE|FREQ|BEGIN)|\n/i;

/** A text area cannot style its own text, so it lies, transparent, over a copy that carries the marks. */
export function MarkedInput({ text, marks, area, onInput, onCaret }: Props): JSX.Element {
  const track = (event: { currentTarget: HTMLTextAreaElement }): void =>
    onCaret(event.currentTarget.selectionStart);
  return (
    <div class={`marked-input ${text.length > 48 || text.includes("\n") ? "long" : ""}`}>
      <div aria-hidden="true">{pieces(`${text} `, marks)}</div>
      <textarea
        ref={area}
        id="schedule"
        rows={1}
        value={text}
        placeholder="every weekday at 9am"
        aria-describedby="field-help"
        aria-invalid={marks.some(({ kind }) => kind === "error")}
        spellcheck={false}
        autocapitalize="off"
        autocomplete="off"
        onInput={(event) => {
          onInput(event.currentTarget.value);
          track(event);
        }}
        onKeyDown={(event) =>
          event.key === "Enter" && !event.shiftKey && !TAKES_LINES.test(text) && event.preventDefault()
        }
        onPaste={takingLongPastes(onInput)}
        onFocus={track}
        onClick={track}
        onKeyUp={track}
        onSelect={track}
      />
    </div>
  );
}

/** Cuts the text wherever a mark starts or ends. An empty span, as for something missing, takes one character. */
function pieces(text: string, marks: Mark[]): JSX.Element[] {
  const spans = marks.map(({ span: [start, end], kind }) => ({ start, end: Math.max(end, start + 1), kind }));
  const cuts = [...new Set([0, ...spans.flatMap(({ start, end }) => [start, end])])].sort(
    (one, other) => one - other,
  );
  return cuts.map((cut, index) => (
    <span
      key={cut}
      class={spans.flatMap(({ start, end, kind }) => (start <= cut && cut < end ? kind : [])).join(" ")}
    >
      {text.slice(cut, cuts[index + 1])}
    </span>
  ));
}
