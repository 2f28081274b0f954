// A result as a file: CSV, `.npy`, PNG or bare values.

import Papa from "papaparse";
import type { WriteDataOptions, WrittenData } from "./options.js";
import { viewOf, writer } from "./bytes.js";
import type { Pixels } from "./file-value.js";
import { npyHeader } from "./npy.js";
import { counted, isFloat, product, sizeOf, valueText, type Value } from "./numbers.js";
import { looksPacked, NUMBERS_IN_PIXEL, pictureOf } from "./picture.js";
import { encodePng } from "./png.js";
import { rowsOf, type Contents, type Rows } from "./rows.js";
import { shapeOfResult } from "./shape.js";

/** How many rows go into one piece of text. A string has a limit, and a file has none. */
const ROWS_IN_PIECE = 4096;

function joined(pieces: Uint8Array[]): Uint8Array {
  const bytes = new Uint8Array(pieces.reduce((length, piece) => length + piece.length, 0));
  pieces.reduce((offset, piece) => (bytes.set(piece, offset), offset + piece.length), 0);
  return bytes;
}

/** A matrix keeps its rows. Otherwise each item has a row, under the names of its numbers. */
function toCsv({ count, slots, at }: Rows, shape: number[]): Uint8Array {
  const width = slots.length > 1 ? slots.length : shape.length > 1 ? shape.at(-1)! : 1;
  const names = slots.length > 1 ? Papa.unparse([slots.map(({ name }) => name)], { escapeFormulae: true }) : "";
  // Excel reads UTF-8 only after a byte order mark.
  const pieces = [names && `${/[^ -~]/.test(names) ? "\ufeff" : ""}${names}\n`];
  const total = count * slots.length;
  for (let start = 0; start < total; start += ROWS_IN_PIECE * width) {
    const cells = Array.from({ length: Math.min(ROWS_IN_PIECE * width, total - start) }, (_, offset) => {
      const [item, slot] = [Math.floor((start + offset) / slots.length), (start + offset) % slots.length];
      const { type } = slots[slot]!;
      const text = valueText(at(item, slot), type);
      // A line such as `1,5` could be read back as one number.
      return (
        (!names && width === 2 && isFloat(type) ? text.replace(/^-?\d+$/, "$&.0") : text) +
        ((offset + 1) % width ? "," : "\n")
      );
    });
    pieces.push(cells.join(""));
  }
  return joined(pieces.map((piece) => new TextEncoder().encode(piece)));
}

function toBytes({ count, slots, at }: Rows, offsets: number[], stride: number): Uint8Array {
  const bytes = new Uint8Array(count * stride);
  for (const [slot, { type }] of slots.entries()) {
    const write: (offset: number, value: Value) => void = writer(viewOf(bytes), type);
    for (let item = 0; item < count; item++) write(item * stride + offsets[slot]!, at(item, slot));
  }
  return bytes;
}

function toNpy(rows: Rows, shape: number[]): Uint8Array {
  const { slots, item, isStruct } = rows;
  let size = 0;
  const offsets = slots.map(({ type }) => (size += sizeOf(type)) - sizeOf(type));
  const records = slots.length > 1 ? shape.slice(0, -1) : shape;
  return joined([isStruct ? npyHeader(item, records) : npyHeader(slots[0]!.type, shape), toBytes(rows, offsets, size)]);
}

function toPng(rows: Rows, shape: number[], pixels: Pixels | undefined, notes: string[]): Uint8Array {
  const [height = 0, width, channels = 1, ...more] = shape;
  if (!width) throw new Error("Nothing tells its width and height. Give its shape.");
  const values = rows.numbers();
  if (!values) throw new Error("Its fields differ in type, so they are no pixels.");
  pixels ??= channels === 1 ? (looksPacked(values) ? "packed" : "grey") : channels === 3 ? "rgb" : "rgba";
  if (more.length || channels !== NUMBERS_IN_PIXEL[pixels])
    throw new Error(
      `Its shape is ${shape.join(" × ")}, but a pixel as "${pixels}" is ${counted(NUMBERS_IN_PIXEL[pixels], "number")}.`,
    );
  const picture = pictureOf(values, width, height, pixels, notes);
  if (picture.channels === 4 && picture.data.every((level, index) => index % 4 < 3 || !level))
    notes.push("Its alpha is 0 throughout, so a viewer will show nothing.");
  return encodePng(picture);
}

/** A result's own `shape` has rows and columns if it is an image's. That of vectors only adds their lanes. */
function shapeOf(
  contents: Contents,
  rows: Rows,
  { format, name = "", type, launch = {}, shape }: WriteDataOptions,
): number[] {
  const lanes = rows.slots.length;
  const total = rows.count * lanes;
  if (shape) {
    const rest = total / product(shape);
    const isWhole = rest === lanes || (lanes === 1 && format === "png" && (rest === 3 || rest === 4));
    if (isWhole) return rest > 1 ? [...shape, rest] : [...shape];
    if (rest === 1 && !rows.isStruct) return [...shape];
    throw new Error(`It has ${counted(total, "number")}, which do not make the shape ${shape.join(" × ")}.`);
  }
  if (!type && contents.shape)
    return contents.shape.at(-1) === 1 && contents.shape.length > 2 ? contents.shape.slice(0, -1) : [...contents.shape];
  return (
    shapeOfResult(rows.count, lanes, launch, name, format === "png") ??
    (lanes > 1 && format !== "png" ? [rows.count, lanes] : [rows.count])
  );
}

/** Throws an `Error` whose message calls the result "it". */
export function writeContents(contents: Contents, saving: WriteDataOptions): WrittenData {
  const rows = rowsOf(contents, saving.type);
  const shape = shapeOf(contents, rows, saving);
  const notes: string[] = rows.others.length
    ? [`The file holds its array, without ${rows.others.map(([name]) => name).join(", ")}.`]
    : [];
  const writers: Record<WriteDataOptions["format"], () => Uint8Array> = {
    csv: () => toCsv(rows, shape),
    npy: () => toNpy(rows, shape),
    png: () => toPng(rows, shape, saving.pixels, notes),
    bin: () =>
      toBytes(
        rows,
        rows.slots.map(({ offset }) => offset),
        rows.stride,
      ),
  };
  if (!Object.hasOwn(writers, saving.format))
    throw new Error(`The format must be one of ${Object.keys(writers).join(", ")}.`);
  return { bytes: writers[saving.format](), shape, notes };
}
