// A data file as an argument's value, and its name. This module is small, so that a page can use it before any file comes.

import type { Base64 } from "../launch-arguments.js";

const MAX_FILE_BYTES = 256 << 20;
const DATA_NAME = /\.(csv|tsv|np[yz]|raw|xlsx|a?png|jpe?g|jfif|webp|gif|bmp|tiff?|avif|hei[cf])$/i;

/** A heading, a number from 1, or `"*"` for all the columns of numbers. */
export type ColumnChoice = string | number;

/** The numbers that a pixel becomes. `packed` is RGBA in one 32-bit integer, with red in its lowest byte. */
export type Pixels = "grey" | "rgb" | "rgba" | "packed";

/** A file, and the choices of how to read it. */
export interface DataFile {
  file: string;
  bytes: Uint8Array;
  column?: ColumnChoice | readonly ColumnChoice[];
  pixels?: Pixels;
}

export const isDataFile = (name: string): boolean => DATA_NAME.test(name);

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && Object.prototype.toString.call(value) === "[object Object]";

/** Whether an argument names a file. A struct may have a field called `file`, but it holds a number. */
export const namesFile = (value: unknown): value is Omit<DataFile, "bytes"> & Partial<DataFile> =>
  isRecord(value) && typeof value.file === "string" && !/^-?(\d+|NaN|Infinity)$/.test(value.file);

export const isBase64 = (value: unknown): value is Base64 =>
  isRecord(value) && typeof value.base64 === "string" && Object.keys(value).length === 1;

/** How many bytes it stands for. */
export const decodedSize = ({ base64 }: Base64): number =>
  Math.floor((base64.length - (base64.endsWith("==") ? 2 : base64.endsWith("=") ? 1 : 0)) * 0.75);

export function checkFileSize(size: number): void {
  if (size > MAX_FILE_BYTES) throw new Error(`It is larger than the limit of ${MAX_FILE_BYTES >> 20} MiB.`);
  if (!size) throw new Error("It is empty.");
}

/** The file is kept as it is, and read for the type that the argument has at each launch. */
export async function fileValue(file: File): Promise<DataFile> {
  checkFileSize(file.size);
  return { file: file.name, bytes: new Uint8Array(await file.arrayBuffer()) };
}
