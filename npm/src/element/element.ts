import { KalendsError, type Locale, type Schedule, type ScheduleLike } from "../entries/index.js";
import { FormControl } from "./control.js";
import { type Calendars, Draft } from "./draft.js";
import { loadPack } from "./packs.js";
import { type Language, ofError, ofMessage, ofSchedule } from "./report.js";
import { STYLES } from "./styles.js";
import { type Mode, View } from "./view.js";

let sheet: CSSStyleSheet | undefined;

/**
 * `<kalends-schedule>`: a form control for a schedule, as text or by a picker. It fires `input` and `change`.
 *
 * @example
 * <kalends-schedule name="schedule" value="0 9 * * MON" required></kalends-schedule>
 */
export class ScheduleElement extends FormControl {
  /** @internal */
  static readonly observedAttributes = ["value", "timezone", "mode", "locale", "required"];

  readonly #shadow = this.attachShadow({ mode: "open", delegatesFocus: true });
  readonly #draft = new Draft();
  #locale: Locale | string | undefined;
  #language: Language = languageOf(undefined);
  #view = new View(this.#language);
  #value = "";
  #schedule: Schedule | null = null;
  /** The value that was set, which stands as it is until the first edit. */
  #given: string | undefined = "";
  /** As for an input, the attribute is only the default once the value has been set or edited. */
  #isDirty = false;
  #customMessage = "";

  constructor() {
    super();
    sheet ??= new CSSStyleSheet();
    if (sheet.cssRules.length === 0) sheet.replaceSync(STYLES);
    this.#shadow.adoptedStyleSheets = [sheet];
    this.#shadow.append(this.#view.root);
    this.internals.role = "group";
    this.#shadow.addEventListener("input", (event) => this.#onInput(event));
    this.#shadow.addEventListener("change", (event) => {
      if (!isMode(event.target)) this.dispatchEvent(new Event("change", { bubbles: true }));
    });
    this.#shadow.addEventListener("keydown", (event) => this.#onKey(event as KeyboardEvent));
    this.#load("");
  }

  /** The document as JSON; empty if there is none, or if an edit has made it invalid. It can be set to any schedule. */
  get value(): string {
    return this.#value;
  }

  set value(value: ScheduleLike | null | undefined) {
    const text = typeof value === "string" ? value : value ? JSON.stringify(value) : "";
    this.#isDirty = true;
    // Frameworks hand back what they were given, and that must not disturb the typing.
    if (text !== this.#value) this.#load(text);
  }

  /** The value as a schedule, if it is valid. */
  get schedule(): Schedule | null {
    return this.#schedule;
  }

  /** Named calendars, which the value refers to but does not hold. Working days leave out `holidays`. */
  get calendars(): Calendars {
    return this.#draft.calendars;
  }

  set calendars(calendars: Calendars | null | undefined) {
    this.#draft.calendars = calendars ?? {};
    if (this.#given === undefined) this.#update();
    else this.#load(this.#given);
  }

  /** A pack, or a tag such as `"pt-BR"`, whose pack is then loaded. */
  get locale(): Locale | string | undefined {
    return this.#locale;
  }

  set locale(locale: Locale | string | null | undefined) {
    if ((locale || undefined) === this.#locale) return;
    this.#locale = locale || undefined;
    if (typeof locale !== "string" || !locale) {
      this.#speak(languageOf((locale as Locale | null) || undefined));
      return;
    }
    const tag = locale.trim().replaceAll("_", "-");
    loadPack(tag).then((pack) => this.#locale === locale && this.#speak({ pack, tag }), reportError);
  }

  get mode(): Mode {
    return this.#view.mode;
  }

  set mode(mode: Mode | null | undefined) {
    if (mode) this.setAttribute("mode", mode);
    else this.removeAttribute("mode");
  }

  /** Makes the control invalid with this message, until it is called with empty text. */
  setCustomValidity(message: string): void {
    this.#customMessage = message;
    this.#update();
  }

  /** Takes up the properties that a page set before the element was defined. @internal */
  connectedCallback(): void {
    for (const name of ["calendars", "locale", "mode", "value", "name", "required", "disabled"]) {
      if (!Object.hasOwn(this, name)) continue;
      const early: unknown = Reflect.get(this, name);
      Reflect.deleteProperty(this, name);
      Reflect.set(this, name, early);
    }
  }

  /** @internal */
  attributeChangedCallback(name: string, _old: string | null, value: string | null): void {
    if (name === "locale") this.locale = value;
    else if (name === "mode") this.#fill(this.#firstMode);
    else if (name === "value" && !this.#isDirty) this.#load(value ?? "");
    else if (name === "timezone" && this.#given !== undefined) this.#load(this.#given);
    this.#update();
  }

  /** @internal */
  formResetCallback(): void {
    this.#isDirty = false;
    this.#load(this.getAttribute("value") ?? "");
  }

  /** @internal */
  formStateRestoreCallback(state: string): void {
    this.value = state;
  }

  /** @internal */
  formDisabledCallback(disabled: boolean): void {
    this.#view.root.disabled = disabled;
  }

  #load(value: string): void {
    this.#given = value;
    this.#draft.load(
      value,
      this.getAttribute("timezone") ?? Intl.DateTimeFormat().resolvedOptions().timeZone,
    );
    this.#fill(this.#firstMode);
    this.#update();
  }

  get #firstMode(): Mode {
    const mode = this.getAttribute("mode")?.trim().toLowerCase();
    if (mode === "text" || mode === "picker") return mode;
    return this.#draft.text && !this.#draft.choice ? "text" : "picker";
  }

  #fill(mode: Mode): void {
    const [view, { text, zone, choice }] = [this.#view, this.#draft];
    [view.mode, view.text.value, view.zone.value] = [mode, text, zone];
    view.picker.show(choice ?? (text.trim() ? "custom" : ""));
  }

  #speak(language: Language): void {
    const { mode, root } = this.#view;
    [this.#language, this.#view] = [language, new View(language)];
    this.#view.root.disabled = root.disabled;
    root.replaceWith(this.#view.root);
    this.#fill(mode);
    this.#update();
  }

  #onInput(event: Event): void {
    const [view, draft, target] = [this.#view, this.#draft, event.target as HTMLInputElement];
    event.stopPropagation();
    if (isMode(target)) {
      this.#fill(target.value as Mode);
      this.#update();
      return;
    }
    if (target === view.zone) {
      draft.zone = target.value;
    } else if (view.mode === "text") {
      draft.type(target.value);
      view.zone.value = draft.zone;
    } else {
      view.picker.arrange();
      draft.pick(view.picker.choice);
    }
    [this.#given, this.#isDirty] = [undefined, true];
    this.#update();
    this.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  }

  /** Enter submits the form, as it does in an input. With Shift it starts another line of a rule. */
  #onKey(event: KeyboardEvent): void {
    if (
      event.key !== "Enter" ||
      event.shiftKey ||
      event.isComposing ||
      event.target instanceof HTMLSelectElement
    )
      return;
    event.preventDefault();
    const isSubmit = (control: Element) => (control as HTMLButtonElement).type === "submit";
    const button = [...(this.form?.elements ?? [])].find(isSubmit) as HTMLButtonElement | undefined;
    if (button) button.click();
    else this.form?.requestSubmit();
  }

  #update(): void {
    const [view, language] = [this.#view, this.#language];
    const incomplete = view.mode === "picker" ? view.picker.incomplete : undefined;
    let report = ofMessage(incomplete?.validationMessage ?? "");
    let atFault: HTMLElement | undefined = incomplete;
    this.#schedule = null;
    try {
      const schedule = this.#draft.build();
      if (schedule) [report, this.#schedule] = [ofSchedule(schedule, language), schedule];
    } catch (error) {
      if (!(error instanceof KalendsError)) throw error;
      report = ofError(error, language);
      atFault = error.path === "timezone" && !this.#draft.fault ? view.zone : view.main;
    }
    const isDocument = this.#given?.trimStart().startsWith("{");
    const edited = this.#schedule ? JSON.stringify(this.#draft.document) : "";
    this.#value = isDocument ? (this.#given as string) : edited;
    this.internals.setFormValue(this.#value);

    const fault = atFault && report.status[0]?.textContent;
    const valueMissing = this.required && !this.#schedule && !fault;
    const flags = { badInput: Boolean(fault), customError: Boolean(this.#customMessage), valueMissing };
    const message = this.#customMessage || fault || view.labels.required;
    this.internals.setValidity(flags, message, atFault ?? view.main);
    report.status.unshift(...ofMessage(this.#customMessage).status);
    view.main.ariaRequired = String(this.required);
    view.show(report, atFault ?? (this.#customMessage ? view.main : undefined));
  }
}

function isMode(target: EventTarget | null): boolean {
  return (target as HTMLInputElement).name === "mode";
}

/** The reader's own region decides the order of dates and the clock, if it has this language. */
function languageOf(pack: Locale | undefined): Language {
  const language = pack?.tag ?? "en";
  return { pack, tag: navigator.languages.find((tag) => tag.startsWith(`${language}-`)) ?? language };
}
