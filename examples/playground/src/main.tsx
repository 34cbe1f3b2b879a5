import { render } from "preact";
import { App } from "./App.tsx";
import { followCode } from "./calendars/code.ts";
import { followKeys } from "./model/history.ts";
import { startSession } from "./model/session.ts";
import { followDraft } from "./model/state.ts";
import { followDrops } from "./share/files.ts";

await startSession();
followDraft();
followCode();
followKeys();
followDrops();
render(<App />, document.getElementById("app") as HTMLElement);
