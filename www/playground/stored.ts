// A setup as JSON, for links and drafts. What is read back may be anyone's, so its shape is checked before use.
//
// A typed array is written as `{ "$array": "Int32Array", "base64": "AQAAAA" }`.

import type { Setup } from "clscope/element";
import { base64ToUint8Array, uint8ArrayToBase64 } from "uint8array-extras";
import * as z from "zod/mini";
import { launchNumber } from "./launch-number.js";

const TYPED_ARRAYS = [
  Int8Array,
  Uint8Array,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  BigInt64Array,
  BigUint64Array,
  Float32Array,
  Float64Array,
];

const StoredArray = z.object({ $array: z.string(), base64: z.string() });

const text = z.string();
const count = z.int().check(z.gte(0));
const anyObject = z.looseObject({});
const list = z.custom((value) => Array.isArray(value) || ArrayBuffer.isView(value));
const perAxis = (least: number): z.ZodMiniType =>
  z.array(z.int().check(z.gte(least))).check(z.minLength(1), z.maxLength(3));

/** Only the fields that views read. The core checks all of an argument when it is launched. */
const Argument = z.partial(
  z.looseObject({
    buffer: text,
    scalar: text,
    value: z.union([text, list, z.number()]),
    bytes: text,
    length: count,
    data: list,
    size: perAxis(1),
    sampler: anyObject,
  }),
);

const CHOICES = {
  language: z.enum(["opencl", "wgsl"]),
  includes: z.record(text, text),
  options: text,
  kernel: text,
  device: z.union([text, anyObject]),
  subGroupSize: count,
  registers: z.partial(z.looseObject({ vector: count, scalar: count })),
  ptxasLog: text,
  global: perAxis(1),
  local: perAxis(1),
  offset: perAxis(0),
  repeat: count,
  localArgs: z.record(text, z.partial(z.looseObject({ bytes: count }))),
  args: z.record(text, Argument),
  expect: z.partial(z.looseObject({ args: z.record(text, anyObject), printf: text })),
} satisfies Record<Exclude<keyof Setup, "source" | "fileName">, z.ZodMiniType>;

const StoredSetup = z.extend(z.partial(z.object(CHOICES)), {
  source: z.union([text, z.instanceof(Uint8Array)]),
  fileName: text.check(z.minLength(1)),
});

/** Throws unless `value` is a setup. Fields that this version does not know are left out. */
export function checkedSetup(value: unknown): Setup {
  const { data, error } = StoredSetup.safeParse(value);
  if (error) throw new Error(`Its "${String(error.issues[0]?.path[0])}" has a value of the wrong kind.`);
  return data as Setup;
}

export function setupToText(setup: Setup): string {
  return JSON.stringify(setup, (_, value: unknown) => {
    if (!ArrayBuffer.isView(value)) return launchNumber(value);
    const bytes = new Uint8Array(value.buffer as ArrayBuffer, value.byteOffset, value.byteLength);
    return { $array: value.constructor.name, base64: uint8ArrayToBase64(bytes, { urlSafe: true }) };
  });
}

function reviveArray(_: string, value: unknown): unknown {
  const stored = typeof value === "object" ? StoredArray.safeParse(value).data : undefined;
  const type = TYPED_ARRAYS.find(({ name }) => name === stored?.$array);
  return stored && type ? new type(base64ToUint8Array(stored.base64).buffer) : value;
}

/** Throws unless `json` is a setup. */
export function setupFromText(json: string): Setup {
  return checkedSetup(JSON.parse(json, reviveArray));
}
