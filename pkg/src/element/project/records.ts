// Plain data that is never changed in place. Keys are users' names, so `constructor` or `__proto__` may be one.

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;

export const own = <T>(record: Record<string, T> | undefined, key: string): T | undefined =>
  record && Object.hasOwn(record, key) ? record[key] : undefined;

/** `record` with each entry replaced by what `change` gives. An entry whose new value is `undefined` is left out. */
export function mapEntries<T, U>(
  record: Record<string, T> | undefined,
  change: (key: string, value: T) => [string, U | undefined],
): Record<string, U> {
  const entries = Object.entries(record ?? {}).map(([key, value]) => change(key, value));
  return Object.fromEntries(entries.filter((entry): entry is [string, U] => entry[1] !== undefined));
}

/** `record` with `value` at `key`, or without `key` if `value` is `undefined`. */
export const withEntry = <T>(record: Record<string, T> | undefined, key: string, value?: T): Record<string, T> =>
  mapEntries({ ...record, [key]: value }, (...entry) => entry);

/** Whether two values hold the same data. A field that is `undefined` counts as absent. */
export function isSame(a: unknown, b: unknown): boolean {
  if (Object.is(a, b)) return true;
  if (isRecord(a) && isRecord(b)) return Object.keys({ ...a, ...b }).every((key) => isSame(own(a, key), own(b, key)));
  if (a instanceof ArrayBuffer && b instanceof ArrayBuffer) return isSame(new Uint8Array(a), new Uint8Array(b));
  if (!isList(a) || !isList(b)) return false;
  return a.constructor === b.constructor && a.length === b.length && a.every((item, index) => isSame(item, b[index]));
}

const isList = (value: unknown): value is unknown[] =>
  Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value);

/** A short stand-in for a file's content, to tell later whether it has changed: its length and its FNV-1a hash. */
export function digest(content: string | Uint8Array): string {
  // The editor turns CRLF into LF, which changes no program.
  const bytes = typeof content === "string" ? new TextEncoder().encode(content.replace(/\r\n?/g, "\n")) : content;
  return `${bytes.length}:${bytes.reduce((hash, byte) => Math.imul(hash ^ byte, 0x01000193), 0x811c9dc5)}`;
}
