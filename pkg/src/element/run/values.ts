// The contents of buffers: read from CSV and binary files, written to them, and shown as text.

import type { LaunchResult, ScalarType, TypedArray } from "../../index.js";
import { bytes } from "../format.js";

const ARRAYS = {
  char: Int8Array,
  uchar: Uint8Array,
  short: Int16Array,
  ushort: Uint16Array,
  int: Int32Array,
  uint: Uint32Array,
  long: BigInt64Array,
  ulong: BigUint64Array,
  // Launches take and give `half` as numbers.
  half: Float32Array,
  float: Float32Array,
  double: Float64Array,
};

export const ELEMENT_NAMES = Object.keys(ARRAYS) as ScalarType[];

const MAX_DATA_BYTES = 64 << 20;
const TEXT_FILE = /\.(csv|tsv|txt)$/i;

/** What buffer argument `index` held after a launch. */
export const valuesOf = (result: LaunchResult, index: number): TypedArray | undefined => result.args[index]?.data;

/** The shortest text that reads back as element `index`. */
export function valueText(values: TypedArray, index: number): string {
  const value = values[index];
  if (typeof value !== "number" || !(values instanceof Float32Array)) return String(value ?? "");
  for (let digits = 6; digits < 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return String(short);
  }
  return String(Number(value.toPrecision(9)));
}

const isFloat = (type: string): boolean => /^(half|float|double)/.test(type);

/** One value of `type` as a launch takes it, or `undefined` if `text` is none. */
export function parseValue(text: string, type: ScalarType): number | string | undefined {
  if (isFloat(type)) {
    if (/^nan$/i.test(text)) return "NaN";
    if (/^[-+]?inf(inity)?$/i.test(text)) return text.startsWith("-") ? "-Infinity" : "Infinity";
    return /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?f?$/i.test(text) ? parseFloat(text) : undefined;
  }
  const digits = /^([-+]?\d+|0x[\da-f]+)(\.0*)?$/i.exec(text)?.[1];
  if (!digits) return undefined;
  const [value, bits] = [BigInt(digits), 8 * ARRAYS[type].BYTES_PER_ELEMENT];
  if (value !== (type.startsWith("u") ? BigInt.asUintN(bits, value) : BigInt.asIntN(bits, value))) return undefined;
  return bits === 64 ? String(value) : Number(value);
}

/**
 * Splits the lines of `text` into fields. Semicolons and tabs, which spreadsheets use where the comma is the decimal mark, come before
 * commas and spaces.
 */
function fieldReader(text: string): (line: string) => string[] {
  const decimalCommas = /[;\t]/.test(text) && !/,\s/.test(text);
  return (line) =>
    (line.match(decimalCommas ? /"[^"]*"|[^\s;]+/g : /"[^"]*"|[^\s,;]+/g) ?? []).map((field) => {
      const bare = field.replace(/^"|"$/g, "").trim();
      return decimalCommas ? bare.replace(",", ".") : bare;
    });
}

/** Reads a table of numbers row by row. A first line without any is taken for headings. */
export function parseCsv(text: string, type: ScalarType): TypedArray {
  const texts = text.replace(/^sep=.(?=[\r\n])/i, "").split(/\r\n?|\n/);
  const lines = texts.map(fieldReader(text));
  const first = lines.findIndex((fields) => fields.length);
  if (lines[first]?.every((field) => parseValue(field.replace(",", "."), "double") === undefined)) lines[first] = [];
  // Passing over an empty cell would move every value after it.
  const gap = texts.findIndex((line, index) => lines[index]?.length && /(^|[,;]) *[,;][\s,;]*[^\s,;]/.test(line));
  if (gap >= 0) throw new Error(`Line ${gap + 1} has an empty cell.`);
  const values = lines.flatMap((fields, line) =>
    fields.map((field) => {
      const value = parseValue(field, type);
      if (value === undefined)
        throw new Error(`"${field.slice(0, 40)}" on line ${line + 1} is not a value of type ${type}.`);
      return value;
    }),
  );
  if (type === "long" || type === "ulong") return new ARRAYS[type](values.map(BigInt));
  return new ARRAYS[type](values.map(Number));
}

function halfValue(bits: number): number {
  const [sign, exponent, fraction] = [bits >> 15 ? -1 : 1, (bits >> 10) & 31, (bits & 1023) / 1024];
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? (1 + fraction) * 2 ** (exponent - 15) : fraction * 2 ** -14);
}

function parseBinary(content: ArrayBuffer, type: ScalarType): TypedArray {
  const size = type === "half" ? 2 : ARRAYS[type].BYTES_PER_ELEMENT;
  if (content.byteLength % size)
    throw new Error(`Its ${content.byteLength} bytes are not a whole number of ${type} values.`);
  return type === "half" ? Float32Array.from(new Uint16Array(content), halfValue) : new ARRAYS[type](content);
}

function decodeText(content: ArrayBuffer): string {
  const mark = new Uint8Array(content).subarray(0, 2).join();
  return new TextDecoder(mark === "255,254" ? "utf-16le" : mark === "254,255" ? "utf-16be" : "utf-8").decode(content);
}

/** The values in a `.csv`, `.tsv` or `.txt` file, or in any other as little-endian binary. */
export async function readValues(file: File, type: ScalarType): Promise<TypedArray> {
  if (file.size > MAX_DATA_BYTES) throw new Error(`It is larger than the limit of ${bytes(MAX_DATA_BYTES)}.`);
  const content = await file.arrayBuffer();
  const values = TEXT_FILE.test(file.name) ? parseCsv(decodeText(content), type) : parseBinary(content, type);
  if (!values.length) throw new Error("It holds no values.");
  return values;
}

export const toCsv = (values: TypedArray): string =>
  Array.from({ length: values.length }, (_, index) => `${valueText(values, index)}\n`).join("");

/** The least and the greatest of the finite values from `start` to `end`. Without any, the first is the greater. */
export function extremes(values: TypedArray, start = 0, end = values.length): [number, number] {
  let [least, most] = [Infinity, -Infinity];
  for (let index = start; index < end; index++) {
    const value = Number(values[index]);
    if (!Number.isFinite(value)) continue;
    if (value < least) least = value;
    if (value > most) most = value;
  }
  return [least, most];
}
