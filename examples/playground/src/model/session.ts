/** Joins the history to the browser: its address, its Back button and its storage. */

import { effect, signal, untracked } from "@preact/signals";
import { ask } from "../queries/client.ts";
import { BLANK, type Draft } from "./draft.ts";
import {
  amended,
  currentDraft,
  draftOf,
  followedBy,
  type Steps,
  steps,
  stepsMade,
  travel,
} from "./history.ts";
import { readFragment, TOO_LONG, writeFragment } from "./link.ts";
import { attempt, type Problem } from "./result.ts";
import { recipe, viewerZone } from "./state.ts";
import { listWorks, Work } from "./storage.ts";

/** Browsers limit how often a page may rewrite its address. A reload does not depend on it. */
const ADDRESS_DELAY = 300;
const TAB_KEY = "kalends-playground";

/** What the page keeps in each entry of the browser's history. Back undoes, and Forward redoes. */
interface Entry {
  work: string;
  position: number;
}

/** Why a link or file could not be opened. */
export const openingProblem = signal<Problem | undefined>();
/** The user's own work is one undo behind the link or file on show. */
export const isVisiting = signal(false);

let work: Work;
let position = 0;

export async function startSession(): Promise<void> {
  const entry: Entry | null = history.state;
  const fragment = location.hash;
  const reloaded = entry && (await Work.open(entry.work));
  const own = reloaded || (await lastWork(fragment !== ""));
  position = entry?.position ?? 0;
  steps.value = own?.[1] ?? { drafts: [{ ...BLANK, text: "0 9 * * 1-5", timezone: viewerZone }], at: 0 };
  use(own?.[0] ?? new Work());
  if (fragment && !reloaded) openLink(fragment, own !== undefined);

  effect(() => work.save(steps.value));
  effect(() => {
    if (stepsMade.value > 0) untracked(onStep);
  });
  effect(() => {
    currentDraft.value;
    const timer = setTimeout(writeAddress, ADDRESS_DELAY);
    return () => clearTimeout(timer);
  });
  writeAddress();
  addEventListener("popstate", onTraversal);
  addEventListener("beforeunload", (event) => work.isAtRisk && event.preventDefault());
}

/** This tab's work, or else the latest that the user has changed. */
async function lastWork(isBehindLink: boolean): Promise<[Work, Steps] | undefined> {
  const id = attempt(() => sessionStorage.getItem(TAB_KEY)).value;
  const works = await listWorks();
  const mine = works.filter((other) => other.isEdited);
  const wanted = isBehindLink ? (mine.find((other) => other.id === id) ?? mine[0])?.id : (id ?? mine[0]?.id);
  return wanted ? Work.open(wanted) : undefined;
}

function use(next: Work): void {
  work?.close();
  work = next;
  attempt(() => sessionStorage.setItem(TAB_KEY, work.id));
}

/** Shows a draft from elsewhere as a new work, so that the user's own stays as it is. */
function visit(draft: Draft, hasOwn: boolean): void {
  use(new Work());
  steps.value = hasOwn ? followedBy(steps.value, draft) : { drafts: [draft], at: 0 };
  isVisiting.value = hasOwn;
  openingProblem.value = undefined;
}

export function visitFile(draft: Draft): void {
  visit(draft, true);
  pushEntry();
}

export async function resume(id: string): Promise<void> {
  const opened = id === work.id ? undefined : await Work.open(id);
  if (!opened) return;
  use(opened[0]);
  steps.value = opened[1];
  isVisiting.value = false;
}

export const isOpen = (id: string): boolean => id === work.id;

async function openLink(fragment: string, hasOwn: boolean): Promise<void> {
  const { value, error } = attempt(() => readFragment(fragment));
  if (error) {
    openingProblem.value = { message: "this link could not be opened", hint: error.message };
    return;
  }
  visit(value.draft, hasOwn);
  if (!value.jobFor) return;
  const { value: period = 3_600_000 } = await ask("period", recipe.value, Date.now());
  if (draftOf(steps.value).job === value.draft.job)
    steps.value = amended(steps.value, { job: value.jobFor(period) });
}

function onStep(): void {
  [work.isEdited, isVisiting.value, openingProblem.value] = [true, false, undefined];
  pushEntry();
}

function pushEntry(): void {
  attempt(() => {
    history.pushState({ work: work.id, position: position + 1 } satisfies Entry, "");
    position++;
  });
}

function onTraversal(): void {
  const entry: Entry | null = history.state;
  if (entry) {
    travel(entry.position - position);
    position = entry.position;
  } else if (location.hash !== fragmentNow()) {
    position++;
    if (location.hash) openLink(location.hash, true);
  }
  writeAddress();
}

const fragmentNow = (): string => writeFragment(currentDraft.value) ?? TOO_LONG;

function writeAddress(): void {
  attempt(() => history.replaceState({ work: work.id, position } satisfies Entry, "", fragmentNow()));
}
