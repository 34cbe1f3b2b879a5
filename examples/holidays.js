// Kalends ships no holiday data: any library becomes a calendar through a function from a year to its dates.
// npm install date-holidays

import Holidays from "date-holidays";
import { Calendar, Schedule } from "kalends";

const england = new Holidays("GB", "ENG");
const bankHolidays = (year) =>
  england
    .getHolidays(year)
    .filter((holiday) => holiday.type === "public")
    .map((holiday) => holiday.date.slice(0, 10));

const closed = new Calendar("weekends").union(bankHolidays);

// The last working day of the month at 17:00 in London. 31 May 2027 is a bank holiday.
const monthEnd = new Schedule("0 17 L * *", {
  timezone: "Europe/London",
  reschedule: { skip: closed, by: "preceding" },
});
for (const run of monthEnd.preview(3, "2027-04-01")) console.log(run.local);
// → 2027-04-30T17:00:00+01:00
// → 2027-05-28T17:00:00+01:00
// → 2027-06-30T17:00:00+01:00

// Two working days after Christmas Eve.
console.log(new Calendar("all").difference(closed).add("2026-12-24", 2)); // → 2026-12-30
