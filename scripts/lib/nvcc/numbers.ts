// The numbers in a kernel's argument, and the bytes that hold them on a GPU.

import type { TypeLayout } from "clscope";

export type Numeric = number | bigint;

/** One number in an item of a buffer, or in a value. */
export interface Slot {
  offset: number;
  element: string;
  /** The name of its type, which tells the floats that a launch gives as bits. */
  name: string;
}

/** A buffer's item, or a value. */
export interface Item {
  size: number;
  slots: Slot[];
}

const ARRAYS = {
  bool: Uint8Array,
  char: Int8Array,
  uchar: Uint8Array,
  short: Int16Array,
  ushort: Uint16Array,
  half: Uint16Array,
  int: Int32Array,
  uint: Uint32Array,
  float: Float32Array,
  double: Float64Array,
  long: BigInt64Array,
  ulong: BigUint64Array,
};

const arrayOf = (element: string) => ARRAYS[element as keyof typeof ARRAYS];

export function scalarItem(element: string): Item {
  return { size: arrayOf(element).BYTES_PER_ELEMENT, slots: [{ offset: 0, element, name: element }] };
}

export function itemOf(type: TypeLayout): Item {
  const slotsOf = (
    { name, element, lanes = 1, item, length = 0, stride = 0, fields = [] }: TypeLayout,
    offset: number,
  ): Slot[] => {
    const repeat = (count: number, each: (index: number) => Slot[]) =>
      Array.from({ length: count }, (_, index) => each(index)).flat();
    if (element) return repeat(lanes, (lane) => [{ offset: offset + lane * scalarItem(element).size, element, name }]);
    if (item) return repeat(length, (index) => slotsOf(item, offset + index * stride));
    return fields.flatMap((field) => slotsOf(field.type, offset + field.offset));
  };
  return { size: type.size, slots: slotsOf(type, 0) };
}

/** The numbers of a launch's value or of a result's `data`, in order. */
export function flatten(value: unknown): Numeric[] {
  if (ArrayBuffer.isView(value)) return Array.from(value as Float64Array);
  if (typeof value === "object" && value) return Object.values(value).flatMap(flatten);
  return [typeof value === "bigint" ? value : Number(value)];
}

/** The value of a float with this many bits of exponent and of fraction, and IEEE's infinities. */
export function narrowFloat(bits: number, exponentBits: number, fractionBits: number): number {
  const [most, unit] = [2 ** exponentBits - 1, 2 ** fractionBits];
  const [exponent, fraction] = [(bits >> fractionBits) & most, (bits % unit) / unit];
  const finite = (exponent ? 1 + fraction : 2 * fraction) * 2 ** (exponent - (most >> 1));
  const size = exponent < most ? finite : fraction ? NaN : Infinity;
  return bits >> (exponentBits + fractionBits) ? -size : size;
}

const HALVES = Array.from({ length: 1 << 16 }, (_, bits) => narrowFloat(bits, 5, 10));
const HALF_BITS = new Map(HALVES.map((value, bits) => [value, bits] as const).reverse());

/** A `half` must be exact. */
export function toBytes(numbers: readonly Numeric[], { size, slots }: Item): Buffer {
  const bytes = Buffer.alloc((numbers.length / slots.length) * size);
  numbers.forEach((number, index) => {
    const { offset, element } = slots[index % slots.length]!;
    const one = new (arrayOf(element))(1);
    one[0] = element === "half" ? HALF_BITS.get(Number(number))! : element.endsWith("long") ? BigInt(number) : number;
    bytes.set(new Uint8Array(one.buffer), Math.floor(index / slots.length) * size + offset);
  });
  return bytes;
}

export function fromBytes(bytes: Uint8Array, { size, slots }: Item): Numeric[] {
  const { buffer } = new Uint8Array(bytes);
  const read = (start: number, { offset, element }: Slot): Numeric => {
    const number = new (arrayOf(element))(buffer, start + offset, 1)[0]!;
    return element === "half" ? HALVES[Number(number)]! : number;
  };
  return Array.from({ length: bytes.length / size }, (_, index) =>
    slots.map((slot) => read(index * size, slot)),
  ).flat();
}
