/** Keeps the draft and the address bar in step, so that a reload or a bookmark loses nothing. */

import { effect, signal } from "@preact/signals";
import { LONGEST_FRAGMENT, readFragment, writeFragment } from "./link.ts";
import { attempt, type Problem } from "./result.ts";
import { currentDraft, updateDraft } from "./state.ts";

/** Browsers limit how often a page may rewrite its address. */
const WRITE_DELAY = 400;

export const linkProblem = signal<Problem | undefined>();

export function followAddress(): void {
  open(location.hash);
  addEventListener("hashchange", ({ newURL }) => open(new URL(newURL).hash));
  const opened = currentDraft.value;
  effect(() => {
    if (currentDraft.value === opened) return;
    const timer = setTimeout(() => {
      linkProblem.value = undefined;
      history.replaceState(null, "", attempt(shareLink).value ?? location.pathname);
    }, WRITE_DELAY);
    return () => clearTimeout(timer);
  });
}

/** @throws Error if the draft does not fit in a link. */
export function shareLink(): string {
  const fragment = writeFragment(currentDraft.value);
  if (fragment.length > LONGEST_FRAGMENT) throw new Error("Too large for a link: use Export");
  return new URL(fragment, location.href).href;
}

function open(fragment: string): void {
  if (!fragment) return;
  const { value, error } = attempt(() => readFragment(fragment));
  if (value) updateDraft(value);
  linkProblem.value = error && { message: "this link could not be opened", hint: error.message };
}
