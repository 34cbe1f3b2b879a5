import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { change, currentDraft } from "../model/history.ts";
import { applyPreset, PRESETS } from "../model/presets.ts";
import { isOpen, resume } from "../model/session.ts";
import { listWorks, type Summary } from "../model/storage.ts";
import { Menu } from "../ui/Menu.tsx";
import { FileChooser } from "./FileChooser.tsx";

const WHEN = new Intl.DateTimeFormat("en-GB", {
  day: "numeric",
  month: "short",
  hour: "numeric",
  minute: "numeric",
});

export function OpenMenu(): JSX.Element {
  return (
    <Menu name="Open" class="button">
      {(close) => (
        <>
          <EarlierWork close={close} />
          <h2>Examples</h2>
          <ul class="choices" aria-label="Examples">
            {Object.entries(PRESETS).map(([name, preset]) => (
              <li key={name}>
                <button
                  type="button"
                  onClick={() => {
                    change(applyPreset(preset, currentDraft.value));
                    close();
                  }}
                >
                  {name}
                </button>
              </li>
            ))}
          </ul>
          <FileChooser label="Open a file" onChosen={close} />
        </>
      )}
    </Menu>
  );
}

function EarlierWork({ close }: { close(): void }): JSX.Element | null {
  const [works, setWorks] = useState<Summary[]>([]);
  useEffect(() => {
    listWorks().then((all) => setWorks(all.filter(({ id, isEdited }) => isEdited && !isOpen(id))));
  }, []);
  if (works.length === 0) return null;
  return (
    <>
      <h2>Your earlier work</h2>
      <ul class="choices works" aria-label="Your earlier work">
        {works.map(({ id, title, time }) => (
          <li key={id}>
            <button type="button" onClick={() => resume(id).then(close)}>
              <code>{title || "(empty)"}</code> <small>{WHEN.format(time)}</small>
            </button>
          </li>
        ))}
      </ul>
    </>
  );
}
