import type { Span } from "kalends";
import type { JSX, Ref } from "preact";

export interface Mark {
  span: Span;
  kind: "field" | "active" | "warning" | "error";
}

interface Props {
  text: string;
  marks: Mark[];
  area: Ref<HTMLTextAreaElement>;
  onInput(text: string): void;
  onCaret(index: number): void;
}

/** A text area cannot style its own text, so it lies, transparent, over a copy that carries the marks. */
export function MarkedInput({ text, marks, area, onInput, onCaret }: Props): JSX.Element {
  const track = (event: { currentTarget: HTMLTextAreaElement }): void =>
    onCaret(event.currentTarget.selectionStart);
  return (
    <div class={`marked-input ${text.length > 60 || text.includes("\n") ? "long" : ""}`}>
      <div aria-hidden="true">{pieces(`${text} `, marks)}</div>
      <textarea
        ref={area}
        id="schedule"
        rows={1}
        value={text}
        placeholder="Cron, RRULE, a duration or JSON"
        aria-describedby="field-help"
        aria-invalid={marks.some(({ kind }) => kind === "error")}
        spellcheck={false}
        autocapitalize="off"
        autocomplete="off"
        onInput={(event) => {
          onInput(event.currentTarget.value);
          track(event);
        }}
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
  const kinds = Array.from({ length: text.length }, () => "");
  for (const { span, kind } of marks) {
    for (let index = span[0]; index < Math.max(span[1], span[0] + 1); index++) kinds[index] += ` ${kind}`;
  }
  const starts = kinds.flatMap((kind, index) => (kind === kinds[index - 1] ? [] : [index]));
  return starts.map((start, index) => (
    <span key={start} class={kinds[start]}>
      {text.slice(start, starts[index + 1])}
    </span>
  ));
}
