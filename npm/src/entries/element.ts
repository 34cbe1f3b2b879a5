/** Importing this defines `<kalends-schedule>`. */

import { ScheduleElement } from "../element/element.js";

export { ScheduleElement };

declare global {
  interface HTMLElementTagNameMap {
    "kalends-schedule": ScheduleElement;
  }
}

if (globalThis.customElements && !customElements.get("kalends-schedule")) {
  customElements.define("kalends-schedule", ScheduleElement);
}
