import wasm from "kalends/kalends.wasm?module";
import * as kalends from "kalends/slim";
import { answer } from "../../../answer.js";

export const runtime = "edge";

export async function GET() {
  await kalends.init(wasm);
  return Response.json(answer(kalends));
}
