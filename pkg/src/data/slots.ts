// The numbers in one item of a buffer, such as the lanes of a `float4` or the fields of a struct. Each is a column of a table.

import type { ScalarType, TypeLayout } from "../bindings/data.js";
import { sizeOf } from "./numbers.js";

/** One number in an item. */
export interface Slot {
  /** Such as `mass`, `at.x` or `weights[2]`. It is empty if the item is one number. */
  name: string;
  /** The keys that lead to it in the item's value. */
  path: (string | number)[];
  type: ScalarType;
  /** In bytes, from the item's start. */
  offset: number;
}

export const LANE_NAMES = ["x", "y", "z", "w"];

/** Names that mark a field as padding, which a file need not have. */
const PADDING = /^(_|(pad(ding)?|reserved|unused)_?\d*$)/i;

export const isPadding = ({ path }: Slot): boolean => path.some((key) => PADDING.test(String(key)));

export const scalarOf = ({ element = "uchar" }: TypeLayout): ScalarType => (element === "bool" ? "uchar" : element);

/** A union counts as its first member. Pointers and `void` have no slots. */
export function slotsOf(type: TypeLayout, { name, path, offset }: Omit<Slot, "type"> = TOP): Slot[] {
  const member = (key: string): string => (name ? `${name}.${key}` : key);
  const { kind, lanes = 1, item, length = 0, stride = 0, fields = [] } = type;
  if (kind === "scalar" || kind === "atomic") return [{ name, path, offset, type: scalarOf(type) }];
  if (kind === "vector")
    return Array.from({ length: lanes }, (_, lane) => ({
      name: member((lanes <= LANE_NAMES.length && LANE_NAMES[lane]) || `s${lane.toString(16)}`),
      path: [...path, lane],
      offset: offset + lane * sizeOf(scalarOf(type)),
      type: scalarOf(type),
    }));
  if (item)
    return Array.from({ length }, (_, index) =>
      slotsOf(item, { name: `${name}[${index}]`, path: [...path, index], offset: offset + index * stride }),
    ).flat();
  return distinctFields(fields).flatMap((field) =>
    slotsOf(field.type, { name: member(field.name), path: [...path, field.name], offset: offset + field.offset }),
  );
}

const TOP = { name: "", path: [], offset: 0 };

type Field = NonNullable<TypeLayout["fields"]>[number];

/** Leaves out each field that overlaps an earlier one, as the later members of a union do. */
export function distinctFields(fields: Field[]): Field[] {
  let end = 0;
  return fields.filter(({ offset, type }) => {
    if (offset < end) return false;
    end = offset + type.size;
    return true;
  });
}

/** The array that a file fills: `type` itself, or the one that ends a WGSL struct, which is then `field`. */
export function arrayIn(type: TypeLayout | undefined): { array: TypeLayout; field?: string } | undefined {
  if (type?.kind === "array") return { array: type };
  const last = type?.fields?.at(-1);
  const isTheData = last?.type.kind === "array" && (last.type.length === undefined || type?.fields?.length === 1);
  return isTheData ? { array: last.type, field: last.name } : undefined;
}

/** An array of plain numbers, for a buffer whose type the launch states. */
export function arrayOf(element: ScalarType): TypeLayout {
  const size = sizeOf(element);
  const item: TypeLayout = { name: element, kind: "scalar", size, align: size, element, lanes: 1 };
  return { name: `${element}*`, kind: "array", size: 0, align: size, item, stride: size };
}
