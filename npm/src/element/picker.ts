/** The picker's controls. */

import { type Choice, FIRST_CHOICE, LAST, REPEATS, WEEKDAYS } from "./choice.js";
import { field, node, select } from "./dom.js";
import type { Labels } from "./labels.js";

const counted = (count: number): number[] => Array.from({ length: count }, (_, index) => index + 1);

/** By month. February has a 29th, which is skipped in common years. */
const MONTH_LENGTHS = [31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];

export class Picker {
  readonly root: HTMLElement;
  readonly #controls: Record<"repeat" | "week" | "weekday" | "day" | "month" | "nth", HTMLSelectElement> &
    Record<"minutes" | "time", HTMLInputElement>;
  readonly #days: HTMLInputElement[];
  readonly #dayGroup: HTMLElement;

  constructor(labels: Labels, tag: string) {
    // 1 January 2024 was a Monday.
    const named = (options: Intl.DateTimeFormatOptions, month: number, day: number) =>
      new Date(2024, month - 1, day).toLocaleDateString(tag, options);
    const weeks = [labels.byDate, labels.first, labels.second, labels.third, labels.fourth];
    const controls = {
      repeat: select([
        ["", labels.none],
        ...REPEATS.map((name) => [name, labels[name]] as const),
        ["custom", labels.custom],
      ]),
      minutes: node("input", { type: "number", min: "1", max: "10080", required: "" }),
      month: select(counted(12).map((month) => [month, named({ month: "long" }, month, 1)])),
      week: select([...weeks.entries(), [LAST, labels.last]]),
      day: select([...counted(31).map((day) => [day, String(day)] as const), [LAST, labels.lastDay]]),
      weekday: select(WEEKDAYS.map((name, index) => [name, named({ weekday: "long" }, 1, index + 1)])),
      nth: select([
        [0, labels.everyWorking],
        [1, labels.firstWorking],
        [LAST, labels.lastWorking],
      ]),
      time: node("input", { type: "time", required: "" }),
    };
    this.#controls = controls;
    this.#days = WEEKDAYS.map((value, index) =>
      node("input", { type: "checkbox", value, "aria-label": named({ weekday: "long" }, 1, index + 1) }),
    );
    this.#dayGroup = node(
      "fieldset",
      { part: "field days-field" },
      node("legend", { part: "label" }, labels.days),
      ...this.#days.map((box, index) =>
        node("label", { part: "toggle" }, box, named({ weekday: "short" }, 1, index + 1)),
      ),
    );
    this.root = node(
      "div",
      { part: "picker" },
      field("repeat", labels.repeat, controls.repeat),
      field("minutes", labels.interval, controls.minutes),
      this.#dayGroup,
      field("month", labels.month, controls.month),
      field("week", labels.week, controls.week),
      field("day", labels.day, controls.day),
      field("weekday", labels.weekday, controls.weekday),
      field("nth", labels.nth, controls.nth),
      field("time", labels.time, controls.time),
    );
  }

  /** With no choice, it shows that the schedule is empty or is one that it cannot show. */
  show(choice: Choice | "" | "custom"): void {
    const { weekdays, ...values } = typeof choice === "string" ? { ...FIRST_CHOICE, repeat: choice } : choice;
    for (const [name, control] of Object.entries(this.#controls)) {
      control.value = String(values[name as keyof typeof values]);
    }
    for (const box of this.#days) box.checked = weekdays.includes(box.value);
    this.arrange();
  }

  /** Hides the controls that the present choice does not use. */
  arrange(): void {
    const { repeat, week, month, day } = this.#controls;
    const is = (...names: string[]) => names.includes(repeat.value);
    const isInMonth = is("monthly", "yearly");
    const shown: Record<string, boolean> = {
      repeat: true,
      minutes: is("minutes"),
      month: is("yearly"),
      week: isInMonth,
      day: isInMonth && week.value === "0",
      weekday: isInMonth && week.value !== "0",
      nth: is("working"),
      time: !is("", "custom", "minutes"),
    };
    for (const [name, control] of Object.entries(this.#controls)) {
      (control.parentElement as HTMLElement).hidden = !shown[name];
    }
    this.#dayGroup.hidden = !is("weekly");
    for (const option of repeat.options)
      option.hidden = option.disabled = option.value === "custom" && !is("custom");

    const length = (is("yearly") && MONTH_LENGTHS[Number(month.value) - 1]) || 31;
    for (const option of day.options) option.hidden = option.disabled = Number(option.value) > length;
    if (Number(day.value) > length) day.value = String(length);
  }

  /** The control that must be filled in before there is a choice. */
  get incomplete(): HTMLInputElement | undefined {
    const { minutes, time } = this.#controls;
    const [monday] = this.#days as [HTMLInputElement];
    monday.required = !this.#days.some((box) => box.checked);
    return [minutes, monday, time].find((control) => !control.closest("[hidden]") && !control.validity.valid);
  }

  get choice(): Choice | undefined {
    const { repeat, minutes, time, week, weekday, day, month, nth } = this.#controls;
    const chosen = REPEATS.find((name) => name === repeat.value);
    if (!chosen || this.incomplete) return undefined;
    return {
      repeat: chosen,
      minutes: minutes.valueAsNumber,
      time: time.value,
      weekdays: this.#days.filter((box) => box.checked).map((box) => box.value),
      week: Number(week.value),
      weekday: weekday.value,
      day: Number(day.value),
      month: Number(month.value),
      nth: Number(nth.value),
    };
  }

  get first(): HTMLElement {
    return this.#controls.repeat;
  }
}
