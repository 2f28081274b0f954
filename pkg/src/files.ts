// Sources and headers, as the bytes that the core decodes.

import type { small } from "./bindings/exports.js";
import { invalidValue } from "./errors.js";
import { importNode, isNode } from "./node.js";

/** Text, or the bytes of a file in UTF-8, or in UTF-16 with a byte order mark. */
export type Source = string | ArrayBuffer | ArrayBufferView;

/** Gives the file at a path with forward slashes, or `undefined` if there is none. */
export interface ReadFile {
  (path: string): Source | undefined;
  /**
   * Gives the paths of the files at any depth under `folder`, relative to it. `folder` is empty or ends with a slash.
   * Without this, a WGSL module is found only at the path that its name spells.
   */
  list?: (folder: string) => string[];
}

/** How many files and folders are looked at under one folder by default. */
const MAX_LISTED = 50_000;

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

/** @internal Looks a header up in `includes`, and then asks `readFile`. */
export function includeReader(includes: Record<string, Source> | undefined, readFile?: ReadFile): small.ReadHeader {
  const entries = Object.entries(includes ?? {});
  // Text is encoded only when it is asked for, since a whole project's folder may be given.
  const checked = (path: string, file: Source): Source =>
    typeof file === "string" ? file : toBytes(file, `the header ${path}`);
  const given = new Map(entries.map(([path, file]) => [normalize(path), checked(path, file)]));
  const read = (path: string): Uint8Array | undefined => {
    const file = given.get(normalize(path)) ?? readFile?.(path);
    return file === undefined || file === null ? undefined : toBytes(file, `the header ${path}`);
  };
  read.list = (folder: string): string => {
    const prefix = normalize(`${folder}/*`).slice(0, -1);
    const own = [...given.keys()].filter((path) => path.startsWith(prefix)).map((path) => path.slice(prefix.length));
    return [...own, ...(readFile?.list?.(folder) ?? [])].join("\n");
  };
  return read;
}

/** Reads regular files relative to the working directory. Outside Node there is nothing to read them with. */
export async function nodeReadFile(): Promise<ReadFile | undefined> {
  return isNode() ? fileReader(await importNode("node:fs")) : undefined;
}

/** What {@link fileReader} uses of `node:fs`. */
export interface FileSystem {
  statSync(path: string): { isFile(): boolean };
  readFileSync(path: string): Uint8Array;
  readdirSync(path: string, options: { withFileTypes: true }): { name: string; isDirectory(): boolean }[];
}

/**
 * A `readFile` for the regular files of `node:fs`, by paths relative to `base`. Its `list` leaves out hidden folders,
 * `node_modules` and `target`, and goes no deeper once it has seen `maxListed` files and folders.
 */
export function fileReader(fs: FileSystem, base = ".", maxListed = MAX_LISTED): ReadFile {
  function attempt<Result>(path: string, action: (path: string) => Result): Result | undefined {
    try {
      return action(/^([/\\]|\w:)/.test(path) ? path : `${base}/${path}`);
    } catch {
      return undefined;
    }
  }
  const read: ReadFile = (path) =>
    attempt(path, (file) => (fs.statSync(file).isFile() ? fs.readFileSync(file) : undefined));
  read.list = (root) => {
    const [files, folders] = [[] as string[], [""]];
    for (const folder of folders) {
      if (files.length + folders.length > maxListed) break;
      for (const entry of attempt(root + folder, (path) => fs.readdirSync(path, { withFileTypes: true })) ?? []) {
        if (!entry.isDirectory()) files.push(folder + entry.name);
        else if (!/^(\.|node_modules$|target$)/.test(entry.name)) folders.push(`${folder}${entry.name}/`);
      }
    }
    return files;
  };
  return read;
}
