import * as kalends from "kalends";
import { Schedule } from "kalends/scheduler";
import { fromText } from "kalends/text";
import { answer } from "./answer.js";

// Users build schedules at the top level, where Workers restrict what code may do.
const shared =
  new Schedule(new kalends.Schedule("@daily")) instanceof kalends.Schedule &&
  fromText("daily").constructor === kalends.Schedule;

export default { fetch: () => Response.json({ ...answer(kalends), shared }) };
