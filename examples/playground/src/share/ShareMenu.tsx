import type { JSX } from "preact";
import { currentDraft } from "../model/history.ts";
import { writeFile, writeFragment } from "../model/link.ts";
import { Button, CopyButton } from "../ui/controls.tsx";
import { Menu } from "../ui/Menu.tsx";
import { Message } from "../ui/Message.tsx";
import { download } from "./files.ts";

export function ShareMenu(): JSX.Element {
  return (
    <Menu name="Share" class="button primary">
      {() => <Sharing />}
    </Menu>
  );
}

function Sharing(): JSX.Element {
  const fragment = writeFragment(currentDraft.value);
  const link = fragment && new URL(fragment, location.href).href;
  return (
    <>
      {link ? (
        <label class="control">
          Link
          <input readOnly value={link} onFocus={({ currentTarget }) => currentTarget.select()} />
        </label>
      ) : (
        <Message
          kind="warning"
          problem={{
            message: "this is too long for a link",
            hint: "send it as a file, which Open reads back",
          }}
        />
      )}
      <div class="row">
        {link && <CopyButton text={link}>Copy link</CopyButton>}
        <Button
          class={link ? "button" : "button primary"}
          onPress={() => download("schedule.kalends.json", writeFile(currentDraft.value))}
        >
          Save as a file
        </Button>
      </div>
      <small>It holds the schedule, its calendars and every setting. Nothing goes to a server.</small>
    </>
  );
}
