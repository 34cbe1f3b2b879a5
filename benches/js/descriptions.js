// From cron text to its description, against cronstrue in one run.

import cronstrue from "cronstrue/i18n.js";
import { Schedule } from "kalends";
import de from "kalends/locales/de";
import ru from "kalends/locales/ru";
import { formatNanos, printTable, race } from "./measure.js";

const TEXTS = [
  "*/5 * * * *",
  "0 9 * * 1-5",
  "*/15 9-17 * * 1-5",
  "0 0 1,15 * *",
  "30 4 * 11 4#4",
  "0 0 L * *",
  "20 7,11-19 * * *",
  "0 9 15 3-7,10-12 *",
];
const SCHEDULES = TEXTS.map((text) => new Schedule(text));

const table = [["Language", "describe", "Build + describe", "cronstrue", "Ratio to build + describe"]];
for (const [tag, locale] of [["en"], ["de", de], ["ru", ru]]) {
  const times = race([
    (call) => SCHEDULES[call % TEXTS.length].describe({ locale }),
    (call) => new Schedule(TEXTS[call % TEXTS.length]).describe({ locale }),
    (call) => cronstrue.toString(TEXTS[call % TEXTS.length], { locale: tag, use24HourTimeFormat: true }),
  ]);
  table.push([tag, ...times.map(formatNanos), `${(times[2] / times[1]).toFixed(2)}x`]);
}
console.log(`Descriptions of ${TEXTS.length} expressions in turn, Node ${process.versions.node}\n`);
printTable(table);
