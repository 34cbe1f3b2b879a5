import * as kalends from "kalends";
import { answer } from "../../answer.js";
import Client from "./client.js";

export default function Page() {
  return (
    <>
      <p>{JSON.stringify(answer(kalends))}</p>
      <Client />
    </>
  );
}
