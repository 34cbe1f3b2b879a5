import type { JSX } from "preact";
import { openFiles } from "./files.ts";

export function FileChooser(props: { label: string; accept?: string; onChosen?(): void }): JSX.Element {
  return (
    <label class="drop">
      {props.label}
      <input
        type="file"
        accept={props.accept}
        multiple
        onChange={({ currentTarget }) => {
          openFiles(currentTarget.files);
          currentTarget.value = "";
          props.onChosen?.();
        }}
      />
    </label>
  );
}
