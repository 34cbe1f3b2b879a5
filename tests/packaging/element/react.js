import de from "kalends/locales/de";
import { createElement as h, StrictMode, useState } from "react";
import { createRoot } from "react-dom/client";

const calendars = { holidays: (year) => [`${year}-01-05`] };

function Settings() {
  const [value, setValue] = useState('{"cron":"0 9 * * MON"}');
  const onInput = (event) => setValue(event.target.value);
  return h(
    "section",
    { "aria-label": "Settings" },
    h("kalends-schedule", { "aria-label": "Wann", mode: "text", locale: de, calendars, value, onInput }),
    h("output", null, value),
    h("button", { type: "button", onClick: () => setValue('{"cron":"0 18 * * *"}') }, "Evening"),
  );
}

createRoot(document.querySelector("#react")).render(h(StrictMode, null, h(Settings)));
