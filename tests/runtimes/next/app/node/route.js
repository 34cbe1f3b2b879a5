import * as kalends from "kalends/scheduler";
import { answer } from "../../../answer.js";

export const GET = () => Response.json(answer(kalends));
