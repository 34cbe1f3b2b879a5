/** The element's nodes, in one language. */

import { zones } from "../entries/index.js";
import { field, node } from "./dom.js";
import { LABELS, type Labels } from "./labels.js";
import { Picker } from "./picker.js";
import type { Language, Report } from "./report.js";

export type Mode = "picker" | "text";

export class View {
  readonly labels: Labels;
  readonly root: HTMLFieldSetElement;
  readonly picker: Picker;
  readonly text: HTMLTextAreaElement;
  readonly zone: HTMLInputElement;
  readonly #modes: HTMLInputElement[];
  readonly #status = node("div", { part: "status", id: "status", role: "status" });
  readonly #runs = node("ol", { "aria-labelledby": "next" });

  constructor({ pack, tag }: Language) {
    const labels = LABELS[pack?.tag ?? "en"] ?? LABELS.en;
    const plain = { autocomplete: "off", autocapitalize: "off", spellcheck: "false" };
    const modes = (["picker", "text"] as const).map((value) => {
      const radio = node("input", { type: "radio", name: "mode", value });
      return { radio, label: node("label", { part: "toggle" }, radio, labels[value]) };
    });
    const suggestions = node("datalist", { id: "zones" });
    this.labels = labels;
    this.picker = new Picker(labels, tag);
    this.text = node("textarea", { ...plain, rows: "1", placeholder: labels.example });
    this.zone = node("input", { ...plain, list: "zones", placeholder: "UTC" });
    this.#modes = modes.map(({ radio }) => radio);
    for (const control of [this.text, this.zone, this.picker.first])
      control.setAttribute("aria-describedby", "status");
    // A page may hold many of these elements, and most zone lists are never opened.
    const suggest = () => suggestions.append(...zones().map((value) => node("option", { value })));
    this.zone.addEventListener("focus", suggest, { once: true });

    const controls = node(
      "div",
      { part: "controls" },
      this.picker.root,
      field("text", labels.schedule, this.text),
      field("zone", labels.zone, this.zone),
      node(
        "div",
        { part: "modes", role: "radiogroup", "aria-label": `${labels.picker} / ${labels.text}` },
        ...modes.map(({ label }) => label),
      ),
    );
    const runs = node(
      "div",
      { part: "runs" },
      node("p", { part: "label", id: "next" }, labels.next),
      this.#runs,
    );
    this.root = node("fieldset", { part: "root", lang: tag }, controls, suggestions, this.#status, runs);
  }

  get mode(): Mode {
    return this.picker.root.hidden ? "text" : "picker";
  }

  set mode(mode: Mode) {
    this.picker.root.hidden = mode !== "picker";
    (this.text.parentElement as HTMLElement).hidden = mode !== "text";
    for (const radio of this.#modes) radio.checked = radio.value === mode;
  }

  /** The control that stands for the whole schedule. */
  get main(): HTMLElement {
    return this.mode === "text" ? this.text : this.picker.first;
  }

  show({ status, runs }: Report, atFault: HTMLElement | undefined): void {
    // Screen readers speak whatever is put there, even if it is the same.
    const isSame = this.#status.textContent === status.map((line) => line.textContent).join("");
    if (!isSame) this.#status.replaceChildren(...status);
    this.#runs.replaceChildren(...runs);
    (this.#runs.parentElement as HTMLElement).hidden = runs.length === 0;
    this.root.querySelector("[aria-invalid]")?.removeAttribute("aria-invalid");
    atFault?.setAttribute("aria-invalid", "true");
  }
}
