import * as kalends from "kalends";
import { answer } from "../../../answer.js";

export const runtime = "edge";

export const GET = () => Response.json(answer(kalends));
