// A launch may name data files, in an argument, in a struct's field or in `expect`. A project holds their bytes too.

import { namesFile } from "../../data/file-value.js";
import { isRecord, mapEntries } from "./records.js";

/** `value`, with the bytes that `find` gives for each file that it names. `find` is told which are still without. */
export function withDataFiles<T>(value: T, find: (file: string, isMissing: boolean) => Uint8Array | undefined): T {
  if (namesFile(value)) {
    const bytes = find(value.file, !value.bytes);
    return bytes ? { ...value, bytes } : value;
  }
  if (Array.isArray(value) && value.some(isRecord)) {
    const items = value.map((item: unknown) => withDataFiles(item, find));
    return items.every((item, index) => item === value[index]) ? value : (items as T);
  }
  if (!isRecord(value)) return value;
  const changed = mapEntries(value, (key, part) => [key, withDataFiles(part, find)]);
  return Object.keys(changed).every((key) => changed[key] === value[key]) ? value : (changed as T);
}
