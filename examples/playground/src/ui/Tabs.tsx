import type { ComponentChildren, JSX } from "preact";

interface Props<Tab extends string> {
  titles: Record<Tab, string>;
  current: Tab;
  onChange(tab: Tab): void;
  children: ComponentChildren;
}

export function Tabs<Tab extends string>({ titles, current, onChange, children }: Props<Tab>): JSX.Element {
  const tabs = Object.keys(titles) as Tab[];
  function onKeyDown(event: KeyboardEvent): void {
    const at = tabs.indexOf(current);
    const index = { ArrowLeft: at - 1, ArrowRight: (at + 1) % tabs.length, Home: 0, End: -1 }[event.key];
    if (index === undefined) return;
    event.preventDefault();
    const tab = tabs.at(index) as Tab;
    onChange(tab);
    document.getElementById(`tab-${tab}`)?.focus();
  }
  return (
    <>
      <div class="tabs" role="tablist" aria-label="Views" onKeyDown={onKeyDown}>
        {tabs.map((tab) => (
          <button
            key={tab}
            id={`tab-${tab}`}
            type="button"
            role="tab"
            aria-selected={tab === current}
            tabIndex={tab === current ? 0 : -1}
            onClick={() => onChange(tab)}
          >
            {titles[tab]}
          </button>
        ))}
      </div>
      <div role="tabpanel" aria-labelledby={`tab-${current}`}>
        {children}
      </div>
    </>
  );
}
