// A launch as the core reads it: JSON, with large arrays beside it so that they need no trip through text.

import type { ScalarType } from "../bindings/data.js";
import type { full } from "../bindings/exports.js";
import type { Launch } from "../bindings/launch.js";
import { invalidValue, messageOf } from "../errors.js";
import { toBytes, type Source } from "../files.js";
import { bytesOf } from "./object.js";

const ELEMENTS: Partial<Record<string, ScalarType>> = {
  Int8Array: "char",
  Uint8Array: "uchar",
  Uint8ClampedArray: "uchar",
  Int16Array: "short",
  Uint16Array: "ushort",
  Int32Array: "int",
  Uint32Array: "uint",
  BigInt64Array: "long",
  BigUint64Array: "ulong",
  Float16Array: "half",
  Float32Array: "float",
  Float64Array: "double",
};

/** The class of a built-in object, even one from another realm. */
const tagOf = (value: unknown): string => Object.prototype.toString.call(value).slice("[object ".length, -1);

const isBytes = (value: unknown): value is ArrayBuffer | ArrayBufferView =>
  ArrayBuffer.isView(value) || tagOf(value) === "ArrayBuffer";

/** The strings that stand for the numbers that JSON lacks. Any other value gives `undefined`. */
function spelling(value: unknown): string | undefined {
  if (Object.is(value, -0)) return "-0";
  const isUnwritable = typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value));
  return isUnwritable ? String(value) : undefined;
}

export function encodeLaunch(launch: Launch | Source): { json: Uint8Array; attachments: full.Attachment[] } {
  const attachments: full.Attachment[] = [];
  if (typeof launch === "string" || isBytes(launch)) return { json: toBytes(launch), attachments };

  function replace(this: Record<string, unknown>, key: string, converted: unknown): unknown {
    // `converted` has been through `toJSON`, which makes a Node Buffer into something else.
    const value = this[key];
    const element = ELEMENTS[tagOf(value)];
    if (key === "data" && isBytes(value)) {
      attachments.push({ bytes: bytesOf(value), element });
      return { attachment: attachments.length - 1 };
    }
    return element ? Array.from(value as ArrayLike<unknown>) : (spelling(value) ?? converted);
  }
  try {
    return { json: toBytes(JSON.stringify(launch ?? null, replace) ?? ""), attachments };
  } catch (error) {
    throw invalidValue(`bad launch: it is not plain data: ${messageOf(error)}`);
  }
}
