// A setup as text, for links and drafts. What is read back may be anyone's, so its shape is checked before use.

import type { Setup } from "clscope/element";
import { fromBase64, toBase64 } from "./base64.js";

const ARRAYS = [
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

type Test = (value: unknown) => boolean;

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);
const isText: Test = (value) => typeof value === "string";
const isCount: Test = (value) => Number.isSafeInteger(value) && (value as number) >= 0;
const either =
  (...tests: Test[]): Test =>
  (value) =>
    tests.some((test) => test(value));
const recordOf =
  (test: Test): Test =>
  (value) =>
    isObject(value) && Object.values(value).every(test);
const axes =
  (least: number): Test =>
  (value) =>
    Array.isArray(value) &&
    value.length >= 1 &&
    value.length <= 3 &&
    value.every((size) => isCount(size) && size >= least);
/** An object whose fields, where present, pass their tests. */
const shape =
  (tests: Record<string, Test>): Test =>
  (value) =>
    isObject(value) && Object.entries(tests).every(([name, test]) => value[name] === undefined || test(value[name]));
const isList = either(Array.isArray, ArrayBuffer.isView);

const FIELDS: Record<keyof Setup, Test> = {
  source: either(isText, (value) => value instanceof Uint8Array),
  fileName: isText,
  language: (value) => value === "opencl" || value === "wgsl",
  includes: recordOf(isText),
  options: isText,
  kernel: isText,
  device: either(isText, isObject),
  subGroupSize: isCount,
  registers: shape({ vector: isCount, scalar: isCount }),
  ptxasLog: isText,
  global: axes(1),
  local: axes(1),
  offset: axes(0),
  repeat: isCount,
  localArgs: recordOf(shape({ bytes: isCount })),
  args: recordOf(
    shape({
      buffer: isText,
      scalar: isText,
      value: either(isText, isList, Number.isFinite),
      bytes: isText,
      length: isCount,
      data: isList,
      size: axes(1),
      sampler: isObject,
    }),
  ),
  expect: shape({ args: recordOf(isObject), printf: isText }),
};

export function setupToText(setup: Setup): string {
  return JSON.stringify(setup, (_, value: unknown) => {
    if (!ArrayBuffer.isView(value)) return value;
    return {
      $array: value.constructor.name,
      base64: toBase64(new Uint8Array(value.buffer, value.byteOffset, value.byteLength)),
    };
  });
}

/** Throws unless `text` is a setup. Fields that this version does not know are left out. */
export function setupFromText(text: string): Setup {
  const stored: unknown = JSON.parse(text, (_, value: unknown) => {
    const type = isObject(value) && ARRAYS.find(({ name }) => name === value.$array);
    return type ? new type(fromBase64(String(value.base64)).buffer) : value;
  });
  if (!isObject(stored) || stored.source === undefined || !stored.fileName) throw new Error("It has no source.");
  const faulty = Object.entries(FIELDS).find(([name, test]) => !shape({ [name]: test })(stored));
  if (faulty) throw new Error(`Its "${faulty[0]}" has a value of the wrong kind.`);
  return Object.fromEntries(Object.entries(stored).filter(([name]) => Object.hasOwn(FIELDS, name))) as unknown as Setup;
}
