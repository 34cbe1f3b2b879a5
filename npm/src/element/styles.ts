/** Every colour is mixed from the page's text colour, so the element fits a light page and a dark one. */
export const STYLES = `
:host { display: block; }
:host([hidden]), [hidden] { display: none !important; }
* { box-sizing: border-box; }
fieldset { min-width: 0; margin: 0; padding: 0; border: 0; }
[part~=root] {
  --line: color-mix(in oklab, currentColor 50%, transparent);
  --accent: var(--kalends-accent, color-mix(in oklab, currentColor 40%, #1a66ff));
  --error: var(--kalends-error, color-mix(in oklab, currentColor 40%, #f01818));
  display: grid; gap: .625em; grid-template-columns: minmax(0, 1fr);
}
[part~=root]:disabled { opacity: .7; }
[part~=controls], [part~=picker] { display: flex; flex-wrap: wrap; gap: .625em; align-items: end; }
[part~=picker] { display: contents; }
[part~=field] { max-width: 100%; }
[part~=text-field] { flex: 3 1 16em; }
[part~=zone-field] { flex: 1 1 11em; max-width: 16em; }
[part~=minutes] { width: 8em; }
[part~=label] { display: block; padding: 0; margin-bottom: .25em; font-size: .875em; }
[part~=control], [part~=toggle] {
  min-height: 2.5em; padding: .4375em .625em; border: 1px solid var(--line); border-radius: .375em;
  background: transparent; color: inherit; font: inherit; line-height: 1.5;
}
[part~=control] { display: block; max-width: 100%; }
select[part~=control], input[part~=control] { height: 2.5em; }
[part~=text], [part~=zone] { width: 100%; }
textarea { resize: none; field-sizing: content; max-height: 12em; }
::placeholder { color: inherit; opacity: .7; }
option { background: Canvas; color: CanvasText; }
[aria-invalid=true] { border-color: var(--error); }
[part~=toggle] { position: relative; display: inline-block; min-width: 2.5em; text-align: center; cursor: pointer; }
[part~=toggle]:not(:last-child) { margin-inline-end: .125em; }
[part~=days-field] [part~=toggle] { padding-inline: .3125em; }
[part~=toggle] input { position: absolute; inset: 0; width: 100%; height: 100%; margin: 0; opacity: 0; cursor: inherit; }
[part~=toggle]:has(:checked) {
  border-color: var(--accent); box-shadow: inset 0 -.1875em var(--accent);
  background: color-mix(in oklab, var(--accent) 16%, transparent);
}
[part~=control]:focus-visible, [part~=toggle]:has(:focus-visible) { outline: 2px solid var(--accent); outline-offset: 1px; }
[part~=modes] { margin-inline-start: auto; }
p, ol { margin: 0; padding: 0; overflow-wrap: anywhere; }
ol { list-style: none; font-variant-numeric: tabular-nums; }
[part~=status] { display: grid; gap: .25em; }
[part~=status]:empty { margin-top: -.625em; }
[part~=description] { font-weight: 600; }
[part~=error] { color: var(--error); }
[part~=warning] { padding-inline-start: .5em; border-inline-start: .1875em solid #c98a00; }
[part~=hint], [part~=warning], [part~=runs] { font-size: .875em; }
[part~=runs] [part~=label] { font-size: inherit; font-weight: 600; margin: 0; }
[part~=excerpt] { font-family: ui-monospace, monospace; white-space: pre-wrap; }
mark { background: none; color: var(--error); text-decoration: underline wavy; text-underline-offset: .25em; }
@media (forced-colors: active) { [part~=toggle]:has(:checked) { border: 3px solid Highlight; } }
`;
