import { render } from "preact";
import { App } from "./App.tsx";
import { followAddress } from "./model/address.ts";

followAddress();
render(<App />, document.getElementById("app") as HTMLElement);
