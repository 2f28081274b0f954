// How the tools that need Node spell a path and read a file's text.

import { sep } from "node:path";
import type { Source } from "clscope";

export const forwardSlashes = (path: string): string => path.replaceAll(sep, "/");

/** Windows PowerShell saves UTF-16. A byte order mark is dropped. */
export function textOf(file: Source): string {
  if (typeof file === "string") return file.replace(/^\uFEFF/, "");
  const bytes = ArrayBuffer.isView(file)
    ? Buffer.from(file.buffer, file.byteOffset, file.byteLength)
    : Buffer.from(file);
  return new TextDecoder(bytes[0] === 0xff ? "utf-16le" : bytes[0] === 0xfe ? "utf-16be" : "utf-8").decode(bytes);
}
