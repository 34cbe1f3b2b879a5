import type { ComponentChildren, JSX } from "preact";
import { useRef, useState } from "preact/hooks";

interface Props {
  name: string;
  class: string;
  /** It is drawn only while the menu is open. */
  children(close: () => void): ComponentChildren;
}

/** A button and the panel that it opens. The browser closes it on Escape, or on a click elsewhere. */
export function Menu({ name, class: classes, children }: Props): JSX.Element {
  const id = `menu-${name}`;
  const panel = useRef<HTMLElement>(null);
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button type="button" class={classes} popovertarget={id}>
        {name}
      </button>
      <section
        ref={panel}
        id={id}
        class="menu"
        aria-label={name}
        popover="auto"
        onBeforeToggle={({ newState }) => setOpen(newState === "open")}
      >
        {isOpen && children(() => panel.current?.hidePopover())}
      </section>
    </>
  );
}
