// Lays numbers, vectors and structs out as the kernel's types have them. A number that does not fit is an error.

import { bytesOf, isCount, need, needKnownKeys, roundUp } from "./buffers.js";
import type { Argument, Call, Layout, Pack, Parameter } from "./description.js";

export interface NumberLayout extends Layout {
  /** As in the names of `DataView`'s methods. */
  type: "Int8" | "Uint8" | "Int16" | "Uint16" | "Int32" | "Uint32" | "BigInt64" | "BigUint64" | "Float32" | "Float64";
}

/** A vector, a matrix or an array. With no `length`, it is as long as its value. */
export interface ListLayout extends Layout {
  item: Layout;
  stride: number;
  length?: number;
  isVector?: true;
}

/** A field with no layout is a pointer, which is a parameter of its own. */
export interface StructLayout extends Layout {
  fields: { name: string; offset: number; layout?: Layout; isOptional?: true }[];
  align: number;
}

const pack: Pack<Layout> = (layout, ...rest) => layout.pack(layout as never, ...rest);

export const packNumber: Pack<NumberLayout> = ({ type }, value, view, at, path) => {
  const isWide = type.startsWith("Big");
  need(typeof value === "number" || typeof value === "bigint", `\`${path}\` must be a number`);
  need(
    !isWide || typeof value === "bigint" || Number.isSafeInteger(value),
    `\`${path}\` must be a bigint, not ${value}`,
  );
  const number = isWide ? BigInt(value) : Number(value);
  view[`set${type}`](at, number as never, true);
  const stored = view[`get${type}`](at, true);
  const fits = type.startsWith("Float") ? Number.isFinite(stored) === Number.isFinite(number) : stored === number;
  need(fits, `\`${path}\` is ${value}, which does not fit its type, ${type}`);
};

export const packBool: Pack<Layout> = (_, value, view, at, path) => {
  need(typeof value === "boolean", `\`${path}\` must be true or false`);
  view.setUint8(at, Number(value));
};

const HALF = { infinity: 0x7c00, nan: 0x7e00, sign: 0x8000, fractionBits: 10, leastExponent: -14 };

export const packHalf: Pack<Layout> = (_, value, view, at, path) => {
  need(typeof value === "number", `\`${path}\` must be a number`);
  let bits = Number.isNaN(value) ? HALF.nan : HALF.infinity;
  if (Number.isFinite(value)) {
    const exponent = Math.max(HALF.leastExponent, Math.floor(Math.log2(Math.abs(value))));
    const exact = Math.abs(value) / 2 ** (exponent - HALF.fractionBits);
    // A tie goes to the even neighbour. The leading bit carries into the exponent.
    const significand = exact % 2 === 0.5 ? Math.floor(exact) : Math.round(exact);
    bits = ((exponent - HALF.leastExponent) << HALF.fractionBits) + significand;
    need(bits < HALF.infinity, `\`${path}\` is ${value}, which does not fit its type, Float16`);
  }
  view.setUint16(at, bits | (value < 0 || Object.is(value, -0) ? HALF.sign : 0), true);
};

/** One struct stands for an open-ended array of one. */
function itemsOf({ length, isVector }: ListLayout, value: unknown): unknown[] {
  if (Array.isArray(value) || ArrayBuffer.isView(value)) return value as unknown[];
  return Array.from({ length: isVector ? length! : 1 }, () => value);
}

export const packList: Pack<ListLayout> = (layout, value, view, at, path) => {
  const items = itemsOf(layout, value);
  const { item, stride, length = items.length } = layout;
  need(items.length === length, `\`${path}\` must be an array of ${length}`);
  for (let index = 0; index < length; index++) pack(item, items[index], view, at + index * stride, `${path}[${index}]`);
};

/** Of the members of a union, one is given. */
export const packStruct: Pack<StructLayout> = ({ fields }, value, view, at, path) => {
  const names = fields.map(({ name }) => name);
  needKnownKeys(value, names, `\`${path}\``);
  const given = fields.filter(({ name }) => value[name] !== undefined);
  for (const field of fields) {
    const { name, offset, layout, isOptional } = field;
    if (!layout) continue;
    const rival = given.find(
      (it) => it !== field && it.offset < offset + layout.size && offset < it.offset + (it.layout?.size ?? 0),
    );
    if (given.includes(field)) {
      need(!rival, `\`${name}\` and \`${rival?.name}\` of \`${path}\` share their bytes; give one`);
      pack(layout, value[name], view, at + offset, `${path}.${name}`);
    } else need(rival ?? isOptional, `\`${path}.${name}\` is missing`);
  }
};

/** The bytes of a value, which its type does not tell if that ends in an open-ended array. */
function sizeOf(layout: Layout, value: unknown): number {
  const { stride, length, fields, align = 1 } = layout as Partial<ListLayout & StructLayout>;
  if (stride && length === undefined) return stride * itemsOf(layout as ListLayout, value).length;
  const last = fields?.at(-1);
  const end = last?.layout ? last.offset + sizeOf(last.layout, (value as Record<string, unknown>)?.[last.name]) : 0;
  return Math.max(layout.size, roundUp(end, align));
}

export function packed(layout: Layout, value: unknown, path: string): DataView {
  const view = new DataView(new ArrayBuffer(sizeOf(layout, value)));
  pack(layout, value, view, 0, path);
  return view;
}

export interface ValueParameter extends Parameter {
  size: number;
  /** Absent for a type that has no numbers to set. */
  layout?: Layout;
}

export function readValue({ name, size, layout }: ValueParameter, given: unknown): Argument {
  const view = layout && !(given instanceof DataView) ? packed(layout, given, name) : given;
  need(view instanceof DataView && view.byteLength === size, `\`${name}\` must be a DataView of ${size} bytes`);
  return { bytes: bytesOf(view) };
}

export interface LocalParameter extends Parameter {
  stride: number;
}

export function readLocal({ name, stride }: LocalParameter, given: unknown): Argument {
  const { length = NaN, local = length * stride } = Object(given) as { local?: number; length?: number };
  const isSize = isCount(local) && local > 0 && Object.keys(given as object).length === 1 && !Array.isArray(given);
  need(isSize, `\`${name}\` must be { local: BYTES } or { length: ELEMENTS }, above 0`);
  return { size: local };
}

/** CUDA's `extern __shared__`, with the size from the build options. */
export interface SharedParameter extends Parameter {
  bytes?: number;
}

export function readShared({ name, bytes }: SharedParameter, _: unknown, { options }: Call): Argument {
  const { shared = bytes } = options;
  need(isCount(shared), `give the bytes of \`extern __shared__ ${name}\` as the option \`shared\``);
  // WGSL has no empty arrays.
  return { size: shared || 1 };
}
