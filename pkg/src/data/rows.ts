// A result as a table: a row for each item of the buffer, and a column for each number in an item.

import type { TypeLayout } from "../bindings/data.js";
import type { TypedArray } from "../launch-arguments.js";
import { ARRAYS, isWide, typeOf, type Value } from "./numbers.js";
import { arrayIn, arrayOf, slotsOf, type Slot } from "./slots.js";

/** A buffer or image after a launch. Structs are objects, and all else is a typed array with no padding. */
export interface Contents {
  data: unknown;
  shape?: readonly number[];
}

export interface Rows {
  count: number;
  item: TypeLayout;
  /** The bytes from one item to the next in the kernel's memory. */
  stride: number;
  slots: Slot[];
  isStruct: boolean;
  /** The fields of a WGSL struct beside the array that has the rows. */
  others: [name: string, value: unknown][];
  at(this: void, item: number, slot: number): Value;
  /** All the numbers, row by row, if they have one type. */
  numbers(): TypedArray | undefined;
}

const valueAt = (value: unknown, { path }: Slot): unknown =>
  path.reduce((part, key) => (part as Record<string | number, unknown> | undefined)?.[key], value);

/** `type` is that of the argument. An image has none. */
export function rowsOf({ data }: Contents, type?: TypeLayout): Rows {
  const { array, field } = arrayIn(type) ?? {};
  if (ArrayBuffer.isView(data)) {
    const numbers = data as TypedArray;
    const typed = array?.item ?? type;
    const own = typed ? slotsOf(typed) : [];
    // A launch that states a buffer's type gets it back in that type, with any padding.
    const isOwn =
      own.length > 0 && numbers.length % own.length === 0 && own.every(({ type }) => numbers instanceof ARRAYS[type]);
    const item = typed && isOwn ? typed : arrayOf(typeOf(numbers)).item!;
    const slots = slotsOf(item);
    const stride = (item === array?.item && array.stride) || item.size;
    const at: Rows["at"] = (index, slot) => numbers[index * slots.length + slot]!;
    return {
      count: numbers.length / slots.length,
      item,
      stride,
      slots,
      isStruct: false,
      others: [],
      at,
      numbers: () => numbers,
    };
  }

  if (!type) throw new Error("Its structs need their type.");
  const whole = data as Record<string, unknown>;
  const others = field ? Object.entries(whole).filter(([name]) => name !== field) : [];
  const list = field ? whole[field] : data;
  if (field && ArrayBuffer.isView(list)) return { ...rowsOf({ data: list }, array), others };
  const items = (array ? list : [data]) as unknown[];
  const item = array?.item ?? type;
  const slots = slotsOf(item);
  const at: Rows["at"] = (index, slot) => {
    const value = (valueAt(items[index], slots[slot]!) ?? 0) as Value | boolean;
    return isWide(slots[slot]!.type) ? BigInt(value) : Number(value);
  };
  const numbers = (): TypedArray | undefined => {
    if (!slots[0] || slots.some(({ type }) => type !== slots[0]!.type)) return undefined;
    const all = new ARRAYS[slots[0].type](items.length * slots.length);
    for (let index = 0; index < all.length; index++)
      (all as unknown as Value[])[index] = at(Math.floor(index / slots.length), index % slots.length);
    return all;
  };
  const isStruct = slots.some(({ path }) => path.some((key) => typeof key === "string"));
  return { count: items.length, item, stride: array?.stride ?? item.size, slots, isStruct, others, at, numbers };
}
