// The project keeps a data file as it came. This keeps what was read from it, until the choices or the argument's type change.

import { loadFile, type Load } from "../../data/arguments.js";
import { isRecord, namesFile, type DataFile } from "../../data/file-value.js";
import type { Loaded, Reading } from "../../data/read.js";

interface Entry {
  /** The choices and the type that the file was read for. */
  key: string;
  /** The guess that the reading depended on, if it asked for one. */
  guess?: string;
  reading: Reading;
  loaded: Promise<Loaded>;
}

/** By a file's bytes, and then by the name of the argument. */
const entries = new WeakMap<Uint8Array, Map<string, Entry>>();

/** What was learnt when `file` was last read for the argument or field `name`. */
export const lastReading = ({ bytes }: DataFile, name: string): Reading | undefined =>
  entries.get(bytes)?.get(name)?.reading;

export const loadOnce: Load = async ({ bytes, ...choices }, target) => {
  if (!bytes) throw new Error(`The launch names ${choices.file} for \`${target.name}\`. Load that file.`);
  const key = JSON.stringify([choices, target.layout.kind, target.layout.type]);
  const guessText = async (): Promise<string> => JSON.stringify((await target.guess()) ?? null);
  const byName = entries.get(bytes) ?? new Map<string, Entry>();
  entries.set(bytes, byName);
  const last = byName.get(target.name);
  if (last?.key === key && (last.guess === undefined || last.guess === (await guessText()))) {
    // A failure may have been the network's, so it is not kept.
    const loaded = await last.loaded.catch(() => undefined);
    if (loaded) return loaded;
  }
  const reading: Reading = { notes: [] };
  const guess: typeof target.guess = async () => {
    entry.guess = await guessText();
    return target.guess();
  };
  const entry: Entry = { key, reading, loaded: loadFile({ ...choices, bytes }, { ...target, guess }, reading) };
  byName.set(target.name, entry);
  // The choices stay on offer while the file is read again, so that a picker keeps the focus.
  if (last) Object.assign(reading, { ...last.reading, notes: reading.notes, used: undefined });
  return entry.loaded;
};

/** Whether an argument, or a field of it, was read from a picture. */
export function holdsPicture(value: unknown): boolean {
  if (namesFile(value)) return [...(entries.get(value.bytes!)?.values() ?? [])].some(({ reading }) => reading.size);
  return isRecord(value) && Object.values(value).some((field) => holdsPicture(field));
}
