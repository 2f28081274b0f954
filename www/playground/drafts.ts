// The user's work in localStorage. Each program is a draft of its own, so opening another never overwrites one.

import type { Setup } from "clscope/element";
import { setupFromText, setupToText } from "./stored.js";

const PREFIX = "clscope:draft:1:";
/** In sessionStorage, so that each tab reloads its own draft. */
const CURRENT = "clscope:current";

export interface Draft {
  id: string;
  savedAt: number;
  /** Whether it holds text that is not an example's or a link's. */
  precious: boolean;
  setup: Setup;
}

function read(id: string): Draft | undefined {
  try {
    const { savedAt, precious, setup } = JSON.parse(localStorage.getItem(PREFIX + id) ?? "") as Omit<Draft, "setup"> & {
      setup: string;
    };
    return { id, savedAt, precious, setup: setupFromText(setup) };
  } catch {
    return undefined;
  }
}

/** The newest first. One that cannot be read is left where it is. */
export function listDrafts(): Draft[] {
  try {
    const ids = Object.keys(localStorage).flatMap((key) => (key.startsWith(PREFIX) ? key.slice(PREFIX.length) : []));
    return ids.flatMap((id) => read(id) ?? []).sort((a, b) => b.savedAt - a.savedAt);
  } catch {
    // The user has blocked storage.
    return [];
  }
}

/** The draft that this tab was on, or else the newest. */
export function lastDraft(): Draft | undefined {
  const drafts = listDrafts();
  return drafts.find(({ id }) => id === sessionStorage.getItem(CURRENT)) ?? drafts[0];
}

export function deleteDraft(id: string): void {
  localStorage.removeItem(PREFIX + id);
}

/** Stores `setup` over `previous`, or beside it if another tab has changed that meanwhile. Throws if storage is full. */
export function saveDraft(setup: Setup, precious: boolean, previous?: Draft): Draft {
  const savedAt = Date.now();
  const stored = previous && read(previous.id);
  const id =
    previous && stored?.savedAt === previous.savedAt
      ? previous.id
      : `${savedAt}-${Math.random().toString(36).slice(2, 8)}`;
  localStorage.setItem(PREFIX + id, JSON.stringify({ savedAt, precious, setup: setupToText(setup) }));
  sessionStorage.setItem(CURRENT, id);
  return { id, savedAt, precious, setup };
}
