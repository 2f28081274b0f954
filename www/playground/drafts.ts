// The user's work in the browser's storage. Each piece of work is a draft of its own.
//
// Drafts are in IndexedDB, with their large data apart. It cannot be written to as a page closes, and may be full or
// turned off. Then a draft's text goes to localStorage, from where the next visit takes it over.
//
// A tab never writes to a draft that it has opened. It writes one with a new id, which replaces the opened one only if
// that is still as it was read. So two tabs cannot overwrite each other.

import type { GivenValue, Project } from "clscope/element";
import { openDB, type DBSchema, type IDBPTransaction } from "idb";
import * as z from "zod/mini";
import { joinData } from "./bulky-data.js";
import { projectFromText, STORED_VERSION } from "./stored.js";

const keyOf = (version: number, id: string): string => `clscope:draft:${version}:${id}`;

/** One state of a draft. */
export interface Stamp {
  id: string;
  savedAt: number;
}

/** What is known of a draft without reading its text. */
export interface Draft extends Stamp {
  /** Of the format of its text. */
  version: number;
  /** The compiled file's. */
  name: string;
  /** Whether the draft has anything of the user's. An untouched example or link is deleted when another opens. */
  precious: boolean;
  /** The keys of its large values. */
  data: string[];
  /** The draft that it was opened from. */
  replaces?: Stamp;
}

export interface DraftWithText extends Draft {
  text: string;
}

interface Schema extends DBSchema {
  drafts: { key: string; value: Draft };
  texts: { key: string; value: string };
  data: { key: string; value: GivenValue };
}
const STORES = ["drafts", "texts", "data"] as const;
type Transaction = IDBPTransaction<Schema, typeof STORES, "readwrite">;

/** Does `job` whole or not at all. A browser may close a connection at any time, so none is kept. */
async function transact<T>(job: (transaction: Transaction) => Promise<T>): Promise<T> {
  const database = await openDB<Schema>("clscope", 1, {
    upgrade: (created) => STORES.forEach((name) => created.createObjectStore(name)),
  });
  try {
    const transaction = database.transaction(STORES, "readwrite");
    return (await Promise.all([job(transaction), transaction.done]))[0];
  } finally {
    database.close();
  }
}

const Version1 = z.object({ savedAt: z.number(), precious: z.boolean(), setup: z.string() });
const StampShape = { id: z.string(), savedAt: z.number() };
const Version2 = z.object({
  ...StampShape,
  version: z.literal(STORED_VERSION),
  name: z.string(),
  precious: z.boolean(),
  data: z.array(z.string()),
  replaces: z.optional(z.object(StampShape)),
  text: z.string(),
});

function readLocal(key: string): DraftWithText | undefined {
  const [, version, id = ""] = /^clscope:draft:(\d+):(.*)/.exec(key) ?? [];
  if (!version) return undefined;
  try {
    const stored: unknown = JSON.parse(localStorage.getItem(key) ?? "");
    if (version !== "1") return Version2.parse(stored);
    const { savedAt, precious, setup: text } = Version1.parse(stored);
    return { id, savedAt, precious, text, version: 1, name: projectFromText(text, 1).main, data: [] };
  } catch {
    // A draft that cannot be read is not listed, but stays in storage.
    return undefined;
  }
}

/** `localStorage` throws if the user has blocked storage. */
function localKeys(): string[] {
  try {
    return Array.from({ length: localStorage.length }, (_, index) => localStorage.key(index) ?? "");
  } catch {
    return [];
  }
}

/** The drafts in localStorage: those of version 1, and those that IndexedDB has not taken. */
function localDrafts(id = "", versions = [1, STORED_VERSION]): DraftWithText[] {
  const isWanted = (key: string): boolean => versions.some((version) => key.startsWith(keyOf(version, id)));
  return localKeys()
    .filter(isWanted)
    .flatMap((key) => readLocal(key) ?? []);
}

function removeLocal({ id, savedAt }: Stamp): void {
  for (const draft of localDrafts(id))
    if (draft.id === id && draft.savedAt <= savedAt) localStorage.removeItem(keyOf(draft.version, id));
}

/** Removes a draft unless it has changed since `stamp`, and then all data that no draft has. */
async function remove(transaction: Transaction, stamp: Stamp | undefined): Promise<void> {
  const [drafts, data] = [transaction.objectStore("drafts"), transaction.objectStore("data")];
  const stored = stamp && (await drafts.get(stamp.id));
  const isSuperseded = stamp && localDrafts(stamp.id).some(({ savedAt }) => savedAt > stamp.savedAt);
  if (stamp && stored && stored.savedAt <= stamp.savedAt && !isSuperseded)
    await Promise.all([drafts.delete(stamp.id), transaction.objectStore("texts").delete(stamp.id)]);
  const all = [...(await drafts.getAll()), ...localDrafts("", [STORED_VERSION])];
  const used = new Set(all.flatMap((draft) => draft.data));
  for (const key of await data.getAllKeys()) if (!used.has(key)) await data.delete(key);
}

/** Stores a draft and those of `data` that are not stored yet. Rejects if there is no room. */
export async function storeDraft({ text, ...draft }: DraftWithText, data: Map<string, GivenValue>): Promise<void> {
  await transact(async (transaction) => {
    const [drafts, values] = [transaction.objectStore("drafts"), transaction.objectStore("data")];
    if (((await drafts.get(draft.id))?.savedAt ?? 0) > draft.savedAt) return;
    for (const [key, value] of data) if (!(await values.getKey(key))) await values.put(value, key);
    await transaction.objectStore("texts").put(text, draft.id);
    await drafts.put(draft, draft.id);
    await remove(transaction, draft.replaces);
  });
  for (const stamp of [draft, draft.replaces]) if (stamp) removeLocal(stamp);
}

/** Stores a draft's text at once. Throws if there is no room. */
export function storeTextNow(draft: DraftWithText): void {
  localStorage.setItem(keyOf(draft.version, draft.id), JSON.stringify(draft));
  if (draft.replaces) removeLocal(draft.replaces);
}

/** Moves what closing pages have left in localStorage to IndexedDB, as far as that has room. */
export async function takeOverDrafts(): Promise<void> {
  for (const draft of localDrafts("", [STORED_VERSION])) await storeDraft(draft, new Map()).catch(() => {});
}

/** The newest first. */
export async function listDrafts(): Promise<Draft[]> {
  const stored = await transact((transaction) => transaction.objectStore("drafts").getAll()).catch(() => []);
  const all = [...stored, ...localDrafts()].sort((a, b) => a.savedAt - b.savedAt);
  const newest = new Map(all.map((draft) => [draft.id, draft]));
  for (const { replaces } of all)
    if (replaces && newest.get(replaces.id)?.savedAt === replaces.savedAt) newest.delete(replaces.id);
  return [...newest.values()].sort((a, b) => b.savedAt - a.savedAt);
}

/** The newest state of the draft `id`. `lost` names the arguments whose data was not stored. */
export async function readDraft(id: string): Promise<{ draft: Draft; project: Project; lost: string[] }> {
  let found = localDrafts(id).find((draft) => draft.id === id);
  const data = new Map<string, GivenValue>();
  await transact(async (transaction) => {
    const draft = await transaction.objectStore("drafts").get(id);
    if (draft && draft.savedAt >= (found?.savedAt ?? 0))
      found = { ...draft, text: (await transaction.objectStore("texts").get(id)) ?? "" };
    for (const key of found?.data ?? []) data.set(key, (await transaction.objectStore("data").get(key)) ?? null);
  }).catch(() => {});
  if (!found) throw new Error("That draft is gone. Another tab may have changed or deleted it.");
  return { draft: found, ...joinData(projectFromText(found.text, found.version), data) };
}

/** Deletes a draft, unless another tab has changed it since. */
export async function deleteDraft(stamp: Stamp): Promise<void> {
  removeLocal(stamp);
  await transact((transaction) => remove(transaction, stamp)).catch(() => {});
}
