// Sources and headers, as the bytes that the core decodes.

import { invalidValue } from "./errors.js";
import { importNode, isNode } from "./node.js";

/** Text, or the bytes of a file in UTF-8, UTF-16 or Latin-1. */
export type Source = string | ArrayBuffer | ArrayBufferView;

/** Gives the file at a path with forward slashes, or `undefined` if there is none. */
export type ReadFile = (path: string) => Source | undefined;

/** `what` names the value in the error for one of another type. */
export function toBytes(source: Source, what = "the source"): Uint8Array {
  if (typeof source === "string") return new TextEncoder().encode(source);
  if (ArrayBuffer.isView(source)) return new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
  // `instanceof` would miss a buffer from another realm, such as a frame.
  if (Object.prototype.toString.call(source) === "[object ArrayBuffer]") return new Uint8Array(source);
  throw invalidValue(`${what} must be a string or bytes, not ${source === null ? "null" : typeof source}`);
}

function normalize(path: string): string {
  const parts: string[] = [];
  for (const part of path.split(/[/\\]/)) {
    if (part === ".." && parts.length && parts.at(-1) !== "..") parts.pop();
    else if (part !== "." && part !== "") parts.push(part);
  }
  return parts.join("/");
}

/** Looks a header up in `includes`, and then asks `readFile`. */
export function includeReader(
  includes: Record<string, Source> | undefined,
  readFile?: ReadFile,
): (path: string) => Uint8Array | undefined {
  const entries = Object.entries(includes ?? {});
  // Text is encoded only when it is asked for, since a whole project's folder may be given.
  const checked = (path: string, file: Source): Source =>
    typeof file === "string" ? file : toBytes(file, `the header ${path}`);
  const given = new Map(entries.map(([path, file]) => [normalize(path), checked(path, file)]));
  return (path) => {
    const file = given.get(normalize(path)) ?? readFile?.(path);
    return file === undefined || file === null ? undefined : toBytes(file, `the header ${path}`);
  };
}

/** Reads regular files relative to the working directory. Outside Node there is nothing to read them with. */
export async function nodeReadFile(): Promise<ReadFile | undefined> {
  if (!isNode()) return undefined;
  const { readFileSync, statSync } = await importNode("node:fs");
  return (path) => {
    try {
      return statSync(path).isFile() ? readFileSync(path) : undefined;
    } catch {
      return undefined;
    }
  };
}
