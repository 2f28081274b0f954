// The user's work in localStorage. Each program is a draft of its own, so opening another never overwrites one.

import type { Setup } from "clscope/element";
import * as z from "zod/mini";
import { setupFromText, setupToText } from "./stored.js";

const KEY_PREFIX = "clscope:draft:1:";
/** In sessionStorage, so that each tab reloads its own draft. */
const CURRENT_DRAFT_KEY = "clscope:current";

export interface Draft {
  id: string;
  savedAt: number;
  /** Whether the draft has the user's own files or edits. An untouched example or link is deleted when another opens. */
  precious: boolean;
  setup: Setup;
}

/** A draft in storage, where its id is in its key. */
const StoredDraft = z.object({ savedAt: z.number(), precious: z.boolean(), setup: z.string() });

function read(id: string): Draft | undefined {
  try {
    const { savedAt, precious, setup } = StoredDraft.parse(JSON.parse(localStorage.getItem(KEY_PREFIX + id) ?? ""));
    return { id, savedAt, precious, setup: setupFromText(setup) };
  } catch {
    return undefined;
  }
}

/** The newest first. A draft that cannot be read is not listed, but stays in storage. */
export function listDrafts(): Draft[] {
  try {
    const ids = Object.keys(localStorage).flatMap((key) =>
      key.startsWith(KEY_PREFIX) ? key.slice(KEY_PREFIX.length) : [],
    );
    return ids.flatMap((id) => read(id) ?? []).sort((a, b) => b.savedAt - a.savedAt);
  } catch {
    // The user has blocked storage.
    return [];
  }
}

/** The draft that this tab was on, or else the newest. */
export function lastDraft(): Draft | undefined {
  const drafts = listDrafts();
  return drafts.find(({ id }) => id === sessionStorage.getItem(CURRENT_DRAFT_KEY)) ?? drafts[0];
}

export function deleteDraft(id: string): void {
  localStorage.removeItem(KEY_PREFIX + id);
}

/** Stores `setup` over `previous`, or beside it if another tab has changed that meanwhile. Throws if storage is full. */
export function saveDraft(setup: Setup, precious: boolean, previous?: Draft): Draft {
  const savedAt = Date.now();
  const canOverwrite = previous && read(previous.id)?.savedAt === previous.savedAt;
  const id = canOverwrite ? previous.id : `${savedAt}-${Math.random().toString(36).slice(2, 8)}`;
  localStorage.setItem(KEY_PREFIX + id, JSON.stringify({ savedAt, precious, setup: setupToText(setup) }));
  sessionStorage.setItem(CURRENT_DRAFT_KEY, id);
  return { id, savedAt, precious, setup };
}
