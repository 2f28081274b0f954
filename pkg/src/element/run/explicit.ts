// A launch file may give a struct as bytes, or as a buffer of plain numbers. The form shows it field by field all the same.

import { base64ToUint8Array } from "uint8array-extras";
import { reader, viewOf, writer } from "../../data/bytes.js";
import { decodedSize, isBase64, isRecord } from "../../data/file-value.js";
import { ARRAYS, fitted, isWide, sizeOf } from "../../data/numbers.js";
import { distinctFields, scalarOf } from "../../data/slots.js";
import type { Base64, LaunchNumber, ScalarType, TypeLayout } from "../../index.js";

/** More bytes than this stay as they are, and cannot be edited. */
const MAX_DECODED_BYTES = 64 << 10;

/** An array with no length has the rest of the bytes. */
function valueIn(view: DataView, type: TypeLayout, offset: number): unknown {
  const { kind, item, stride = 1, lanes = 1, fields = [] } = type;
  const { length = Math.floor((view.byteLength - offset) / stride) } = type;
  const element = scalarOf(type);
  const number = (lane: number): unknown => reader(view, element, true)(offset + lane * sizeOf(element));
  if (kind === "scalar" || kind === "atomic") return number(0);
  if (kind === "vector") return Array.from({ length: lanes }, (_, lane) => number(lane));
  if (item) return Array.from({ length }, (_, index) => valueIn(view, item, offset + index * stride));
  return Object.fromEntries(
    distinctFields(fields).map((field) => [field.name, valueIn(view, field.type, offset + field.offset)]),
  );
}

function bytesOfNumbers(element: string, numbers: ArrayLike<LaunchNumber>): Uint8Array | undefined {
  if (!Object.hasOwn(ARRAYS, element)) return undefined;
  const type = element as ScalarType;
  const bytes = new Uint8Array(numbers.length * sizeOf(type));
  const write = writer(viewOf(bytes), type);
  for (const [index, number] of Array.from(numbers).entries()) {
    const isLong = isWide(type) && /^-?\d+$/.test(String(number));
    const value = fitted(isLong ? BigInt(number) : Number(number), type);
    if (value === undefined) return undefined;
    write(index * sizeOf(type), value);
  }
  return bytes;
}

function bytesOf({ bytes, scalar, value, buffer, data }: Record<string, unknown>): Uint8Array | undefined {
  if (typeof bytes === "string") return Uint8Array.from(bytes.match(/../g) ?? [], (byte) => parseInt(byte, 16));
  if (typeof buffer === "string" && data && !(data instanceof ArrayBuffer))
    return bytesOfNumbers(buffer, data as LaunchNumber[]);
  if (typeof scalar !== "string") return undefined;
  const [, element = "", lanes] = /^(\D+)(\d*)$/.exec(scalar) ?? [];
  const numbers = typeof value === "object" ? value : Array(Number(lanes || 1)).fill(value);
  return bytesOfNumbers(element, numbers as LaunchNumber[]);
}

function decodedValue(given: Base64, type: TypeLayout): unknown {
  const size = decodedSize(given);
  const isReadable = size <= MAX_DECODED_BYTES && size >= type.size && (type.item ?? type).kind !== "opaque";
  // A launch reports text that is not base64.
  if (!isReadable || !/^[A-Za-z\d+/]*={0,2}$/.test(given.base64) || given.base64.length % 4) return undefined;
  return valueIn(viewOf(base64ToUint8Array(given.base64)), type, 0);
}

/** `argument` as a value of `type`, if it is in one of a launch's explicit forms. A buffer is so only as `base64`. */
export function plainValue(argument: unknown, type: TypeLayout): unknown {
  if (isBase64(argument)) return decodedValue(argument, type) ?? argument;
  if (!isRecord(argument) || type.kind === "array") return argument;
  if (typeof argument.scalar === "string" && !type.fields) return argument.value;
  const isOpenEnded = type.fields?.some((field) => field.type.kind === "array" && field.type.length === undefined);
  const bytes = isOpenEnded ? undefined : bytesOf(argument);
  if (!bytes) return argument;
  const whole = new Uint8Array(Math.max(type.size, bytes.length));
  whole.set(bytes);
  return valueIn(viewOf(whole), type, 0);
}
