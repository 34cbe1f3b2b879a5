/** Files in and out. */

import { addCalendar } from "../calendars/actions.ts";
import { change, currentDraft, show } from "../model/history.ts";
import { readFile } from "../model/link.ts";
import { withoutModifiers } from "../model/presets.ts";
import { openingProblem, visitFile } from "../model/session.ts";

const LARGEST_FILE = 64_000_000;

export function download(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Windows programs also save as UTF-16, which a byte-order mark announces. */
async function textOf(file: File): Promise<string> {
  if (file.size > LARGEST_FILE) throw new Error(`it is larger than ${LARGEST_FILE / 1e6} MB`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  const mark = bytes.subarray(0, 2).join();
  return new TextDecoder({ "255,254": "utf-16le", "254,255": "utf-16be" }[mark]).decode(bytes);
}

/** A file that the playground saved, an `.ics` file, which becomes a calendar, or the text of a schedule. */
async function open(file: File): Promise<void> {
  const text = await textOf(file);
  const saved = readFile(text);
  if (saved) {
    visitFile(saved);
  } else if (/\.ics$/i.test(file.name) || /^\s*BEGIN:VCALENDAR/i.test(text)) {
    const name = file.name.replace(/(?<=.)\.\w+$/, "");
    addCalendar({
      kind: "ics",
      name,
      ics: text,
      property: "summary",
      only: "",
      without: "",
      skipsInvalid: false,
    });
    show("calendars");
  } else if (text.includes("\0")) {
    throw new Error("it is not text");
  } else {
    change({ ...withoutModifiers(currentDraft.value), text: text.trim() });
  }
}

export async function openFiles(files: FileList | null | undefined): Promise<void> {
  for (const file of [...(files ?? [])]) {
    await open(file).catch(({ message }) => {
      openingProblem.value = { message: `the file ${file.name} could not be opened`, hint: message };
    });
  }
}

/** A file may be dropped anywhere. The browser would leave the page to show it. */
export function followDrops(): void {
  const hasFiles = (event: DragEvent): boolean => event.dataTransfer?.types.includes("Files") ?? false;
  addEventListener("dragover", (event) => hasFiles(event) && event.preventDefault());
  addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    openFiles(event.dataTransfer?.files);
  });
}
