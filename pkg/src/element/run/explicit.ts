// A launch file may give a struct as bytes, or as a buffer of plain numbers. The form shows it field by field all the same.

import { reader, viewOf, writer } from "../../data/bytes.js";
import { isRecord } from "../../data/file-value.js";
import { ARRAYS, fitted, isWide, sizeOf } from "../../data/numbers.js";
import { distinctFields, scalarOf } from "../../data/slots.js";
import type { LaunchNumber, ScalarType, TypeLayout } from "../../index.js";

function valueIn(view: DataView, type: TypeLayout, offset: number): unknown {
  const { kind, item, length = 0, stride = 0, lanes = 1, fields = [] } = type;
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

/** `argument` as a value of `type`, which is no buffer, if it is in one of a launch's explicit forms. */
export function plainValue(argument: unknown, type: TypeLayout): unknown {
  if (!isRecord(argument) || type.kind === "array") return argument;
  if (typeof argument.scalar === "string" && !type.fields) return argument.value;
  const isOpenEnded = type.fields?.some((field) => field.type.kind === "array" && field.type.length === undefined);
  const bytes = isOpenEnded ? undefined : bytesOf(argument);
  if (!bytes) return argument;
  const whole = new Uint8Array(Math.max(type.size, bytes.length));
  whole.set(bytes);
  return valueIn(viewOf(whole), type, 0);
}
