import * as kalends from "kalends";
import { answer } from "./answer.js";

console.log(JSON.stringify(answer(kalends)));
