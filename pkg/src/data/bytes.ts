// Numbers of a kernel's types in bytes.

import { getFloat16, setFloat16 } from "@petamoriken/float16";
import type { ScalarType } from "../bindings/data.js";
import type { Value } from "./numbers.js";

/** What `DataView`'s methods call each type. Node 20 has none for `half`. */
const VIEW_NAMES = {
  char: "Int8",
  uchar: "Uint8",
  short: "Int16",
  ushort: "Uint16",
  int: "Int32",
  uint: "Uint32",
  long: "BigInt64",
  ulong: "BigUint64",
  float: "Float32",
  double: "Float64",
} as const;

export const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);

export function reader(view: DataView, type: ScalarType, littleEndian: boolean): (offset: number) => Value {
  if (type === "half") return (offset) => getFloat16(view, offset, littleEndian);
  const get: (offset: number, littleEndian: boolean) => Value = view[`get${VIEW_NAMES[type]}`].bind(view);
  return (offset) => get(offset, littleEndian);
}

/** It writes in little-endian order. 64-bit integers must be bigints, and all else numbers. */
export function writer(view: DataView, type: ScalarType): (offset: number, value: Value) => void {
  if (type === "half") return (offset, value) => setFloat16(view, offset, Number(value), true);
  const set: (offset: number, value: never, littleEndian: boolean) => void = view[`set${VIEW_NAMES[type]}`].bind(view);
  return (offset, value) => set(offset, value as never, true);
}
