/**
 * Keeps each piece of work, with its history, in this browser.
 *
 * IndexedDB takes any size, but a write that a reload overtakes is lost. So whatever it has not yet confirmed
 * is also put in `localStorage`, which is small and immediate.
 */

import { signal } from "@preact/signals";
import { createStore, delMany, get, set, update } from "idb-keyval";
import { BLANK, type Draft, differences, toDraft } from "./draft.ts";
import { draftOf, followedBy, type Steps } from "./history.ts";
import { attempt } from "./result.ts";

/** How many are kept, of those that the user has changed and of links that were only looked at. */
const MOST_WORKS = { edited: 30, seen: 5 };

export interface Summary {
  id: string;
  title: string;
  time: number;
  isEdited: boolean;
}

const store = createStore("kalends-playground", "work");
const unconfirmedKey = (id: string): string => `kalends-playground ${id}`;

export const hasSaveFailed = signal(false);

/** The latest first. */
export async function listWorks(): Promise<Summary[]> {
  return (await get<Summary[]>("list", store)) ?? [];
}

export class Work {
  readonly id: string;
  /** The draft that IndexedDB is known to have. */
  #confirmed: Draft;
  /** Keys stay here until a write is confirmed, even if they are changed back: that write may yet land. */
  #unconfirmed: Partial<Draft> = {};
  #waiting: [Steps, isEdited: boolean] | undefined;
  #isWriting = false;
  /** Whether a reload at this moment would lose something. */
  isAtRisk = false;

  constructor(id = Math.random().toString(36).slice(2), confirmed = BLANK) {
    this.id = id;
    this.#confirmed = confirmed;
  }

  /** If another tab has that work open, this gives a copy, so that neither overwrites the other. */
  static async open(id: string): Promise<[Work, Steps] | undefined> {
    const stored = await get<Steps>(id, store).catch(() => undefined);
    const last = stored ? draftOf(stored) : BLANK;
    const unconfirmed = attempt(() => JSON.parse(localStorage.getItem(unconfirmedKey(id)) ?? "null")).value;
    // A later playground may have more keys than the one that stored this.
    const { value: steps } = attempt(() => {
      const known = { drafts: stored?.drafts.map(toDraft) ?? [], at: stored?.at ?? -1 };
      const latest = toDraft({ ...last, ...unconfirmed });
      const isNew = !stored || Object.keys(differences(latest, draftOf(known))).length > 0;
      return isNew ? followedBy(known, latest) : known;
    });
    if (!steps || !(stored || unconfirmed)) return undefined;
    const work = new Work(id, unconfirmed ? last : draftOf(steps));
    return [(await work.claim()) ? work : new Work(), steps];
  }

  /** Holds a lock for as long as the page lives. */
  claim(): Promise<boolean> {
    return new Promise((resolve) => {
      const hold = (lock: Lock | null): unknown => {
        resolve(lock !== null);
        return lock && new Promise(() => {});
      };
      // Pages that are not served securely have no locks, and work on a copy.
      if (!navigator.locks) resolve(false);
      else
        navigator.locks
          .request(unconfirmedKey(this.id), { ifAvailable: true }, hold)
          .catch(() => resolve(false));
    });
  }

  save(steps: Steps, isEdited: boolean): void {
    this.#note(draftOf(steps));
    this.#waiting = [steps, isEdited];
    if (!this.#isWriting) this.#write();
  }

  #note(draft: Draft): void {
    const keys = Object.keys({
      ...this.#unconfirmed,
      ...differences(draft, this.#confirmed),
    }) as (keyof Draft)[];
    this.#unconfirmed = Object.fromEntries(keys.map((key) => [key, draft[key]]));
    const key = unconfirmedKey(this.id);
    const { error } = attempt(() => {
      localStorage.removeItem(key);
      if (keys.length > 0) localStorage.setItem(key, JSON.stringify(this.#unconfirmed));
    });
    this.isAtRisk = keys.length > 0 && error !== undefined;
  }

  /** One write at a time, always of the latest steps. */
  async #write(): Promise<void> {
    this.#isWriting = true;
    try {
      for (let next = this.#waiting; next; next = this.#waiting) {
        const [steps, isEdited] = next;
        const title = draftOf(steps).text.slice(0, 80);
        await Promise.all([
          set(this.id, steps, store),
          enlist({ id: this.id, title, time: Date.now(), isEdited }),
        ]);
        this.#confirmed = draftOf(steps);
        if (this.#waiting === next) this.#waiting = undefined;
      }
      this.#unconfirmed = {};
      this.#note(this.#confirmed);
      hasSaveFailed.value = false;
    } catch {
      hasSaveFailed.value = this.isAtRisk;
    } finally {
      this.#isWriting = false;
    }
  }
}

/** Puts a work first in the list, and deletes those that fall off its end. */
async function enlist(summary: Summary): Promise<void> {
  let dropped: Summary[] = [];
  const reorder = (list: Summary[] = []): Summary[] => {
    const isEdited = summary.isEdited || list.some((other) => other.id === summary.id && other.isEdited);
    const all = [{ ...summary, isEdited }, ...list.filter(({ id }) => id !== summary.id)];
    dropped = [
      ...all.filter((work) => work.isEdited).slice(MOST_WORKS.edited),
      ...all.filter((work) => !work.isEdited).slice(MOST_WORKS.seen),
    ];
    return all.filter((work) => !dropped.includes(work));
  };
  await update("list", reorder, store);
  const ids = dropped.map(({ id }) => id);
  for (const id of ids) attempt(() => localStorage.removeItem(unconfirmedKey(id)));
  if (ids.length > 0) await delMany(ids, store);
}
