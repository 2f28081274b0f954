// A buffer's contents from a file of text or of bare values.

import type { ScalarType, TypedArray } from "../../index.js";
import type { Engine } from "../engine.js";
import { bytes } from "../format.js";
import { parseCsv } from "./csv.js";
import { ARRAYS } from "./values.js";

const MAX_DATA_BYTES = 64 << 20;
const TEXT_FILE = /\.(csv|tsv|txt)$/i;
const BINARY_FILE = /\.(bin|raw)$/i;
const SNIFFED_BYTES = 1024;
// eslint-disable-next-line no-control-regex
const CONTROL_CHARACTER = /[\0-\x08\x0e-\x1f]/;
const ASCII_LINE = /^[\t -~]+$/m;

/** Formats whose headers would pass for values, by how their files start. */
const CONTAINERS: [RegExp, string][] = [
  [/^\x93NUMPY/, "It is in NumPy's format. Write the array with its `tofile` method."],
  [/^(PK\x03\x04|\xd0\xcf\x11\xe0)/, "It is a spreadsheet or an archive. Save the table as CSV."], // eslint-disable-line no-control-regex
  [/^(\x89PNG|\xff\xd8\xff[\xe0\xe1]|GIF8[79]a)/, "It is a compressed image. Save its pixels as bare values."],
];

/** The value of an IEEE binary16. Node 20 has no `Float16Array`. */
function halfValue(bits: number): number {
  const [sign, exponent, fraction] = [bits >> 15 ? -1 : 1, (bits >> 10) & 31, (bits & 1023) / 1024];
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? (1 + fraction) * 2 ** (exponent - 15) : fraction * 2 ** -14);
}

function fromBinary(content: ArrayBuffer, type: ScalarType): TypedArray {
  const size = type === "half" ? 2 : ARRAYS[type].BYTES_PER_ELEMENT;
  if (content.byteLength % size)
    throw new Error(`Its ${content.byteLength} bytes are not a whole number of ${type} values.`);
  return type === "half" ? Float32Array.from(new Uint16Array(content), halfValue) : new ARRAYS[type](content);
}

function fromText(text: string, type: ScalarType): TypedArray {
  const values = parseCsv(text, type);
  if (type === "long" || type === "ulong") return new ARRAYS[type](values.map(BigInt));
  return new ARRAYS[type](values.map(Number));
}

/** Whether `head`, the start of a file, reads as a table. Its headings may be in any script, but its rows are ASCII. */
async function isPlainText(head: ArrayBuffer, engine: Engine): Promise<boolean> {
  const text = await engine.decodeSource(head).catch((error: Error) => {
    if (error.name === "CL_INVALID_VALUE") return "";
    throw error;
  });
  return ASCII_LINE.test(text) && !CONTROL_CHARACTER.test(text);
}

/** The values in a table, or in little-endian binary. A file whose name does not tell is a table if it is plain text. */
export async function readValues(file: File, type: ScalarType, engine: Engine): Promise<TypedArray> {
  if (file.size > MAX_DATA_BYTES) throw new Error(`It is larger than the limit of ${bytes(MAX_DATA_BYTES)}.`);
  if (!file.size) throw new Error("It is empty.");
  const content = await file.arrayBuffer();
  if (BINARY_FILE.test(file.name)) return fromBinary(content, type);
  const head = content.slice(0, SNIFFED_BYTES);
  const start = String.fromCharCode(...new Uint8Array(head));
  const [, refusal] = CONTAINERS.find(([pattern]) => pattern.test(start)) ?? [];
  if (refusal) throw new Error(refusal);
  const isTable = TEXT_FILE.test(file.name) || (await isPlainText(head, engine));
  return isTable ? fromText(await engine.decodeSource(content), type) : fromBinary(content, type);
}
