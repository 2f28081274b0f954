// A launch as the core reads it: JSON, with large arrays beside it so that they need no trip through text.

import type { ScalarType } from "../bindings/data.js";
import type { full } from "../bindings/exports.js";
import { isBase64 } from "../data/file-value.js";
import { invalidValue, messageOf } from "../errors.js";
import { toBytes } from "../files.js";
import type { Base64 } from "../launch-arguments.js";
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

export const isBytes = (value: unknown): value is ArrayBuffer | ArrayBufferView =>
  typeof value === "object" && (ArrayBuffer.isView(value) || tagOf(value) === "ArrayBuffer");

/** The strings that stand for the numbers that JSON lacks. Any other value gives `undefined`. */
function spelling(value: unknown): string | undefined {
  if (Object.is(value, -0)) return "-0";
  const isUnwritable = typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value));
  return isUnwritable ? String(value) : undefined;
}

/** The core limits the length of JSON, and not that of attachments. */
const MAX_INLINE_BASE64 = 1 << 20;

function decoded({ base64 }: Base64): Uint8Array {
  const letters = atob(base64);
  const bytes = new Uint8Array(letters.length);
  // `Uint8Array.from` takes ten times as long.
  for (let index = 0; index < bytes.length; index++) bytes[index] = letters.charCodeAt(index);
  return bytes;
}

export interface EncodedLaunch {
  json: Uint8Array;
  expect?: Uint8Array;
  attachments: full.Attachment[];
  /** What each attachment was made from. */
  arrays: unknown[];
}

/** `expect` is the option that replaces the launch's own. Both name their typed arrays in `attachments`. */
export function encodeLaunch(launch: unknown, expect: unknown): EncodedLaunch {
  const [attachments, arrays] = [[] as full.Attachment[], [] as unknown[]];
  const steps = (launch as { steps?: unknown } | null | undefined)?.steps;
  /** The objects whose typed arrays are sizes, which the core reads from the JSON itself. */
  const sized = new Set([launch, steps].flat());

  function replace(this: Record<string, unknown>, key: string, converted: unknown): unknown {
    // `converted` has been through `toJSON`, which makes a Node Buffer into something else.
    const value = this[key];
    if (isBase64(value) && value.base64.length > MAX_INLINE_BASE64) return attach(value, decoded(value));
    if (!isBytes(value)) return spelling(value) ?? converted;
    const element = ELEMENTS[tagOf(value)];
    if (sized.has(this)) return element ? Array.from(value as Float64Array, Number) : converted;
    return attach(value, bytesOf(value), element);
  }
  function attach(value: unknown, bytes: Uint8Array, element?: ScalarType): unknown {
    arrays.push(value);
    return { "#attachment": attachments.push({ bytes, element }) - 1 };
  }
  function encode(value: unknown): Uint8Array {
    try {
      return toBytes(JSON.stringify(value ?? null, replace) ?? "");
    } catch (error) {
      throw invalidValue(`bad launch: it is not plain data: ${messageOf(error)}`);
    }
  }
  return {
    json: typeof launch === "string" || isBytes(launch) ? toBytes(launch) : encode(launch),
    expect: expect === undefined || expect === null ? undefined : encode(expect),
    attachments,
    arrays,
  };
}

/** A launch that the core has written, with the `arrays` of the one that it was given. */
export function decodeLaunch(json: string, arrays: unknown[]): unknown {
  return JSON.parse(
    json,
    (_, value: { "#attachment"?: number } | null) => arrays[value?.["#attachment"] ?? -1] ?? value,
  );
}
