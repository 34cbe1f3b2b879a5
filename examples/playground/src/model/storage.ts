/**
 * Keeps each piece of work, with its history, in this browser.
 *
 * IndexedDB takes any size, but a write that a reload overtakes is lost. So whatever it has not yet confirmed
 * is also noted in `localStorage`, which is small and immediate.
 */

import { signal } from "@preact/signals";
import { createStore, delMany, get, set, update } from "idb-keyval";
import { BLANK, type Draft, differences } from "./draft.ts";
import { draftOf, followedBy, type Steps } from "./history.ts";
import { attempt } from "./result.ts";

/** How many are kept, of those that the user has changed and of those that were only looked at. */
const MOST_WORKS = { edited: 30, seen: 5 };

export interface Summary {
  id: string;
  title: string;
  time: number;
  isEdited: boolean;
}

interface Note {
  keys: Partial<Draft>;
  isEdited: boolean;
}

const store = createStore("kalends-playground", "work");
const keyOf = (id: string): string => `kalends-playground ${id}`;
const noteOf = (id: string): Note | undefined =>
  attempt(() => JSON.parse(localStorage.getItem(keyOf(id)) ?? "")).value;

export const hasSaveFailed = signal(false);

/** A browser may refuse a page any storage. */
async function load<Value>(key: string): Promise<Value | undefined> {
  return attempt(() => get<Value>(key, store)).value?.catch(() => undefined);
}

/** The latest first. */
export async function listWorks(): Promise<Summary[]> {
  const list = await load<Summary[]>("list");
  return (list ?? []).map((work) => ({
    ...work,
    isEdited: work.isEdited || noteOf(work.id)?.isEdited === true,
  }));
}

export class Work {
  readonly id: string;
  isEdited = false;
  /** Whether a reload at this moment would lose something. */
  isAtRisk = false;
  /** The draft that IndexedDB is known to have. */
  #confirmed = BLANK;
  /** Keys stay here until a write is confirmed, even if they are changed back: that write may yet land. */
  #unconfirmed: Partial<Draft> = {};
  #waiting: Steps | undefined;
  #isWriting = false;
  readonly #closed = Promise.withResolvers<void>();
  /** Whether no other tab had it open. Pages that are not served securely have no locks, and cannot tell. */
  readonly #isAlone: Promise<boolean>;

  constructor(id = Math.random().toString(36).slice(2)) {
    this.id = id;
    this.#isAlone = new Promise((resolve) => {
      const hold = (lock: Lock | null): unknown => {
        resolve(lock !== null);
        return lock && this.#closed.promise;
      };
      const request = navigator.locks?.request(keyOf(id), { ifAvailable: true }, hold) ?? Promise.reject();
      request.catch(() => resolve(false));
    });
  }

  /** If another tab has that work open, this gives a copy, so that neither overwrites the other. */
  static async open(id: string): Promise<[Work, Steps] | undefined> {
    const packed = await load<Steps>(id);
    const note = noteOf(id);
    if (!packed && !note) return undefined;
    const stored = packed && withLongTexts(packed, String);
    const last = stored ? draftOf(stored) : BLANK;
    const latest = { ...last, ...note?.keys };
    const isBehind = !stored || Object.keys(differences(latest, last)).length > 0;
    const steps = isBehind ? followedBy(stored ?? { drafts: [], at: -1 }, latest) : stored;

    const work = new Work(id);
    if (!(await work.#isAlone)) return [new Work(), steps];
    [work.#confirmed, work.isEdited] = [last, note?.isEdited === true];
    return [work, steps];
  }

  close(): void {
    this.#closed.resolve();
  }

  save(steps: Steps): void {
    this.#note(draftOf(steps));
    this.#waiting = steps;
    if (!this.#isWriting) this.#write();
  }

  #note(draft: Draft): void {
    const keys = Object.keys({ ...this.#unconfirmed, ...differences(draft, this.#confirmed) });
    this.#unconfirmed = Object.fromEntries(keys.map((key) => [key, draft[key as keyof Draft]]));
    const note: Note = { keys: this.#unconfirmed, isEdited: this.isEdited };
    const { error } = attempt(() => {
      localStorage.removeItem(keyOf(this.id));
      if (keys.length > 0) localStorage.setItem(keyOf(this.id), JSON.stringify(note));
    });
    this.isAtRisk = this.isEdited && keys.length > 0 && error !== undefined;
  }

  /** One write at a time, always of the latest steps. */
  async #write(): Promise<void> {
    this.#isWriting = true;
    try {
      for (let steps = this.#waiting; steps; steps = this.#waiting) {
        const { id, isEdited } = this;
        const title = draftOf(steps).text.slice(0, 80);
        await Promise.all([
          set(id, withLongTexts(steps, boxing()), store),
          enlist({ id, title, time: Date.now(), isEdited }),
        ]);
        this.#confirmed = draftOf(steps);
        if (this.#waiting === steps) this.#waiting = undefined;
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

/** IndexedDB stores an object once however many steps share it, but a string each time. So long texts go as objects. */
function boxing(): (text: string) => string {
  const boxes = new Map<string, string>();
  return (text) => boxes.get(text) ?? (boxes.set(text, Object(text)).get(text) as string);
}

/** Converts the texts that may be whole files. Keys that a stored draft lacks get their defaults. */
function withLongTexts({ drafts, at }: Steps, convert: (text: string) => string): Steps {
  const converted = (draft: Draft): Draft => ({
    ...BLANK,
    ...draft,
    text: convert(draft.text),
    calendars: draft.calendars.map((one) => (one.kind === "ics" ? { ...one, ics: convert(one.ics) } : one)),
  });
  return { drafts: drafts.map(converted), at };
}

/** Puts a work first in the list, and deletes those that fall off its end. */
async function enlist(summary: Summary): Promise<void> {
  let dropped: Summary[] = [];
  const reorder = (list: Summary[] = []): Summary[] => {
    const isEdited = summary.isEdited || list.some((other) => other.id === summary.id && other.isEdited);
    const all = [{ ...summary, isEdited }, ...list.filter(({ id }) => id !== summary.id)];
    dropped = [
      ...all.filter((work) => work.isEdited).slice(MOST_WORKS.edited),
      ...all.filter((work) => !work.isEdited && !noteOf(work.id)?.isEdited).slice(MOST_WORKS.seen),
    ];
    return all.filter((work) => !dropped.includes(work));
  };
  await update("list", reorder, store);
  const ids = dropped.map(({ id }) => id);
  for (const id of ids) attempt(() => localStorage.removeItem(keyOf(id)));
  if (ids.length > 0) await delMany(ids, store);
}
