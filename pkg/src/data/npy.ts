// NumPy's `.npy` format, versions 1 to 3, as `numpy.lib.format` describes it: a header that is a Python dictionary, then
// the elements. The fields of a structured array, or else the last axis, are the columns of a table.

import type { ScalarType, TypeLayout } from "../bindings/data.js";
import { reader, viewOf } from "./bytes.js";
import { counted, fitted, product, sizeOf } from "./numbers.js";
import { distinctFields, scalarOf } from "./slots.js";
import type { Table } from "./table.js";

/** A type code such as `<f4`, or a struct's fields. A field's name may come after a title. */
type Description = string | [name: string | [string, string], type: Description, shape?: number[]][];

interface Header {
  descr: Description;
  fortran_order: boolean;
  shape: number[];
}

const MAGIC = "\x93NUMPY";
const HEADER_ALIGNMENT = 64;
const MAX_HEADER_BYTES = 1 << 20;
const MAX_FIELDS = 1 << 16;

const CODES: Record<ScalarType, string> = {
  char: "i1",
  uchar: "u1",
  short: "i2",
  ushort: "u2",
  int: "i4",
  uint: "u4",
  long: "i8",
  ulong: "u8",
  half: "f2",
  float: "f4",
  double: "f8",
};
const TYPES = new Map(Object.entries(CODES).map(([type, code]) => [code, type as ScalarType])).set("b1", "uchar");

const damaged = (): Error => new Error("Its NumPy header is damaged.");

/** The header's Python differs from JSON only in its tokens. Python 2 wrote `L` after a long integer. */
function parseHeader(python: string): Header {
  const words: Record<string, string> = { "(": "[", ")": "]", True: "true", False: "false" };
  const json = python.replace(/'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|,(?=\s*[)\]}])|[()L]|True|False/g, (token) =>
    /^['"]/.test(token) ? JSON.stringify(token.slice(1, -1).replace(/\\(['"\\])/g, "$1")) : (words[token] ?? ""),
  );
  try {
    const header = JSON.parse(json) as Header;
    if (header.descr && typeof header.fortran_order === "boolean" && header.shape.every(isCount)) return header;
  } catch {
    // It is refused below, like a header that lacks a key.
  }
  throw damaged();
}

const isCount = (value: number): boolean => Number.isInteger(value) && value >= 0;

interface Field {
  name: string;
  offset: number;
  /** Absent for what is no number, such as text. */
  type?: ScalarType;
  littleEndian: boolean;
}

/** Adds the numbers of `description` to `fields`, and gives the offset after them. */
function addFields(description: Description, name: string, offset: number, fields: Field[]): number {
  if (fields.length > MAX_FIELDS) throw new Error(`Its records have more than ${counted(MAX_FIELDS, "number")}.`);
  if (typeof description !== "string") {
    if (!Array.isArray(description) || !description.length || !description.every(Array.isArray)) throw damaged();
    for (const [key, type, shape] of description) {
      const member = [name, Array.isArray(key) ? key[1] : key].filter(Boolean).join(".");
      const count = Array.isArray(shape) ? product(shape) : 1;
      if (count > MAX_FIELDS) throw new Error(`Its records have more than ${counted(MAX_FIELDS, "number")}.`);
      for (let index = 0; index < count; index++)
        offset = addFields(type, shape ? `${member}[${index}]` : member, offset, fields);
    }
    return offset;
  }
  const [, order, kind = "", size = ""] = /^([<>|=]?)(\w)(\d*)/.exec(description) ?? [];
  if (kind === "O")
    throw new Error("It holds Python objects, not numbers. Save `array.astype(numpy.float32)` instead.");
  const field = { name, offset, type: TYPES.get(kind + size), littleEndian: order !== ">" };
  if (kind === "c") {
    const part = `${order}f${Number(size) / 2}`;
    return addFields(
      [
        ["real", part],
        ["imag", part],
      ],
      name,
      offset,
      fields,
    );
  }
  // `V` is the padding of an aligned struct. `U` counts characters of four bytes.
  if (kind !== "V") fields.push(field);
  return offset + Number(size) * (kind === "U" ? 4 : 1);
}

/** Where the element with this index in C's order is, when the first axis varies fastest. */
function fortranIndex(index: number, shape: number[]): number {
  let place = 0;
  for (let axis = shape.length - 1; axis >= 0; axis--) {
    place = place * shape[axis]! + (index % shape[axis]!);
    index = Math.floor(index / shape[axis]!);
  }
  return place;
}

function splitFile(bytes: Uint8Array): [Header, Uint8Array] {
  const version = bytes[MAGIC.length] ?? 0;
  if (version > 3) throw new Error(`It is in version ${version} of NumPy's format, and only 1 to 3 are known.`);
  const start = version === 1 ? 10 : 12;
  if (bytes.length < start) throw damaged();
  const length = viewOf(bytes)[version === 1 ? "getUint16" : "getUint32"](8, true);
  if (length > MAX_HEADER_BYTES) throw damaged();
  const text = new TextDecoder(version === 3 ? "utf-8" : "latin1").decode(bytes.subarray(start, start + length));
  return [parseHeader(text), bytes.subarray(start + length)];
}

/** `type` is that of the array's first number. */
export function parseNpy(bytes: Uint8Array): Table & { type: ScalarType } {
  const [{ descr, fortran_order: isFortran, shape: axes }, body] = splitFile(bytes);
  const fields: Field[] = [];
  const itemSize = addFields(descr, "", 0, fields);
  const type = fields.find(({ type }) => type)?.type;
  if (!type) throw new Error(`Its type ${JSON.stringify(descr).slice(0, 40)} is no integer or float of up to 64 bits.`);
  const shape = axes.length ? axes : [1];
  if (!product(shape)) throw new Error("Its array is empty.");
  const size = product(shape) * itemSize;
  if (body.length < size)
    throw new Error(`It is cut short: it has ${counted(body.length, "byte")} of data, not ${size}.`);
  if (body.length > size) throw new Error("It has more after its first array. Save each array in a file of its own.");

  const isRecord = fields[0]?.name !== "";
  const width = isRecord || shape.length === 1 ? 1 : shape.at(-1)!;
  // The parts of a complex number are no headings to choose between: they alternate, as in a `float2`.
  const heading = ({ name }: Field): string => (typeof descr === "string" ? "" : name);
  const columns = isRecord
    ? fields.map((field) => ({ name: heading(field), isNumeric: field.type !== undefined }))
    : Array.from({ length: width }, () => ({ name: "", isNumeric: true }));
  const view = viewOf(body);
  const cells: Table["cells"] = (column, wanted) => {
    const field = fields[isRecord ? column : 0]!;
    if (!field.type) throw new Error(`Its field ${field.name} holds no numbers.`);
    const read = reader(view, field.type, field.littleEndian);
    return (row) => {
      const index = isRecord ? row : row * width + column;
      const stored = read((isFortran ? fortranIndex(index, shape) : index) * itemSize + field.offset);
      const value = fitted(stored, wanted);
      if (value === undefined) throw new Error(`${stored} at index ${index} is not a value of type ${wanted}.`);
      return value;
    };
  };
  return { columns, rowShape: isRecord || shape.length === 1 ? shape : shape.slice(0, -1), cells, type };
}

const tuple = (sizes: number[]): string => `(${sizes.join(", ")}${sizes.length === 1 ? "," : ""})`;

/** The Python for one field's type and axes. Structs are packed. */
function describe(type: TypeLayout, axes: number[] = []): [description: string, axes: number[]] {
  const { item, length = 0, lanes = 1, fields } = type;
  if (item) return describe(item, [...axes, length]);
  if (!fields) return [codeOf(scalarOf(type)), lanes > 1 ? [...axes, lanes] : axes];
  const members = distinctFields(fields)
    .filter(({ type }) => type.kind !== "opaque")
    .map(({ name, type }) => {
      const [description, axes] = describe(type);
      return `('${name}', ${description}${axes.length ? `, ${tuple(axes)}` : ""})`;
    });
  return [`[${members.join(", ")}]`, axes];
}

const codeOf = (type: ScalarType): string => `'${sizeOf(type) > 1 ? "<" : "|"}${CODES[type]}'`;

/** The bytes before the elements of an array of `shape`, whose elements are numbers or packed structs. */
export function npyHeader(element: ScalarType | TypeLayout, shape: number[]): Uint8Array {
  const [description, axes] = typeof element === "string" ? [codeOf(element), []] : describe(element);
  const text = `{'descr': ${description}, 'fortran_order': False, 'shape': ${tuple([...shape, ...axes])}, }`;
  const encoded = new TextEncoder().encode(text);
  // Version 1 is read by the most programs, but has only Latin-1 and a length of 16 bits.
  const version = encoded.length === text.length && text.length < 2 ** 16 - HEADER_ALIGNMENT ? 1 : 3;
  const start = version === 1 ? 10 : 12;
  const header = new Uint8Array(Math.ceil((start + encoded.length + 1) / HEADER_ALIGNMENT) * HEADER_ALIGNMENT).fill(
    0x20,
  );
  header.set([...Array.from(MAGIC, (letter) => letter.charCodeAt(0)), version, 0]);
  viewOf(header)[version === 1 ? "setUint16" : "setUint32"](8, header.length - start, true);
  header.set(encoded, start);
  header[header.length - 1] = 0x0a;
  return header;
}
