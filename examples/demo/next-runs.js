import { readFileSync } from "node:fs";
import { Schedule } from "kalends";

const entries = JSON.parse(readFileSync(new URL("schedules.json", import.meta.url), "utf8"));

for (const { title, schedule, after, count } of entries) {
  console.log(title);
  for (const { local, note } of new Schedule(schedule).preview(count, after)) {
    console.log(note ? `  ${local}  ${note}` : `  ${local}`);
  }
}
