// A project as JSON, for links and drafts. What is read back may be anyone's, so its shape is checked before use.
//
// Version 2 is a `Project`. Version 1 was a `Setup`, with arguments by index. In both, a typed array is written as
// `{ "$array": "Int32Array", "base64": "AQAAAA" }`.

import { projectOf, type Project, type Setup } from "clscope/element";
import { base64ToUint8Array, uint8ArrayToBase64 } from "uint8array-extras";
import * as z from "zod/mini";
import { launchNumber } from "./launch-number.js";

export const STORED_VERSION = 2;

const TYPED_ARRAYS = [
  Int8Array,
  Uint8Array,
  Uint8ClampedArray,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  BigInt64Array,
  BigUint64Array,
  Float32Array,
  Float64Array,
];

const text = z.string();
const count = z.int().check(z.gte(0));
const anyObject = z.looseObject({});
const content = z.union([text, z.instanceof(Uint8Array)]);
const byName = (value: z.ZodMiniType): z.ZodMiniType => z.record(text, value);
const someOf = (fields: Record<string, z.ZodMiniType>): z.ZodMiniType => z.partial(z.looseObject(fields));
const perAxis = (least: number): z.ZodMiniType =>
  z.array(z.int().check(z.gte(least))).check(z.minLength(1), z.maxLength(3));

const language = z.enum(["opencl", "wgsl", "cuda"]);
const Registers = z.looseObject({ vector: count, scalar: z.optional(count) });
const SIZES = { global: perAxis(1), local: perAxis(1), offset: perAxis(0), repeat: count };

const formula = z.union([z.number(), text]);
const Tuning = z.looseObject({
  tune: z.looseObject({
    parameters: byName(z.unknown()),
    restrictions: z.optional(z.array(text)),
  }),
  global: z.array(formula),
  local: z.optional(z.array(formula)),
  kernel: z.optional(text),
  args: z.optional(byName(z.unknown())),
  elements: count,
});

// The core checks arguments, expectations and profiles when it is given them.
const StoredSetup = z.extend(
  z.partial(
    z.object({
      ...SIZES,
      language,
      includes: byName(text),
      options: text,
      kernel: text,
      device: z.union([text, anyObject]),
      subGroupSize: count,
      registers: Registers,
      ptxasLog: text,
      localArgs: byName(z.looseObject({ bytes: count })),
      args: byName(z.unknown()),
      expect: z.unknown(),
      tuning: Tuning,
      elements: count,
      argv: text,
      memory: anyObject,
      stdin: text,
    } satisfies Record<Exclude<keyof Setup, "source" | "fileName">, z.ZodMiniType>),
  ),
  { source: content, fileName: text.check(z.minLength(1)) },
);

const INPUTS = { ...SIZES, memory: anyObject, args: byName(z.looseObject({ type: z.optional(text) })) };
const KernelChoices = someOf({
  ...INPUTS,
  parameters: z.array(z.object({ name: text, type: text })),
  registers: byName(Registers),
  exercise: z.looseObject({ inputs: someOf(INPUTS) }),
  elements: count,
  tuning: Tuning,
  watches: z.array(text),
  debugView: someOf({ workItem: perAxis(0), grid: text, memory: text }),
});
const Breakpoint = z.extend(
  z.partial(z.object({ condition: text, log: text, anyWorkItem: z.boolean(), isOff: z.boolean() })),
  { line: z.int().check(z.gte(1)) },
);
const Program = someOf({
  language,
  kernel: text,
  kernelNames: z.array(text),
  kernels: byName(KernelChoices),
  argv: text,
  stdin: text,
  expect: anyObject,
  logs: z.array(z.looseObject({ name: text, text, files: z.array(text), options: z.optional(text) })),
});
/** The parts of a report that views read from a pin. */
const PinnedKernel = z.looseObject({
  name: text,
  info: byName(anyObject),
  launch: z.looseObject({ local: perAxis(0) }),
  subGroups: z.looseObject({ size: anyObject, count: anyObject }),
  localMemory: anyObject,
  advice: z.array(anyObject),
  registers: z.nullable(z.looseObject({ vector: anyObject })),
  occupancy: z.nullable(z.looseObject({ limiters: z.array(text), curves: anyObject })),
});
const StoredProject = z.extend(
  z.partial(
    z.object({
      options: text,
      device: text,
      isDeviceChosen: z.boolean(),
      profiles: byName(anyObject),
      lanes: byName(count),
      programs: byName(Program),
      breakpoints: byName(z.array(Breakpoint)),
      pin: z.object({
        kernel: PinnedKernel,
        device: anyObject,
        time: z.optional(z.object({ ms: z.number(), elements: count })),
      }),
      brought: byName(z.object({ name: text, digest: text })),
      example: z.object({ id: text, path: text, source: text }),
    } satisfies Record<Exclude<keyof Project, "files" | "main">, z.ZodMiniType>),
  ),
  { files: byName(content), main: text.check(z.minLength(1)) },
);

function checked<T>(schema: z.ZodMiniType, value: unknown): T {
  const { error } = schema.safeParse(value);
  if (error) throw new Error(`Its "${String(error.issues[0]?.path[0])}" has a value of the wrong kind.`);
  return value as T;
}

/** Throws unless `value` is a setup. */
export const checkedSetup = (value: unknown): Setup => checked(StoredSetup, value);

export function projectToText(project: Project): string {
  return JSON.stringify(project, (_, value: unknown) => {
    const view = value instanceof ArrayBuffer ? new Uint8Array(value) : value;
    if (!ArrayBuffer.isView(view)) return launchNumber(value);
    const bytes = new Uint8Array(view.buffer as ArrayBuffer, view.byteOffset, view.byteLength);
    return { $array: (value as object).constructor.name, base64: uint8ArrayToBase64(bytes, { urlSafe: true }) };
  });
}

function reviveArray(_: string, value: unknown): unknown {
  const { $array, base64 } = Object(value) as Record<string, unknown>;
  if (typeof base64 !== "string") return value;
  // In Node the bytes may be part of a larger buffer.
  const buffer = (): ArrayBuffer => base64ToUint8Array(base64).slice().buffer;
  const type = TYPED_ARRAYS.find(({ name }) => name === $array);
  return type ? new type(buffer()) : $array === "ArrayBuffer" ? buffer() : value;
}

/** Throws unless `json` is a project in that version of the format. */
export function projectFromText(json: string, version: number): Project {
  const value: unknown = JSON.parse(json, reviveArray);
  const project = version === 1 ? projectOf(checkedSetup(value)) : checked<Project>(StoredProject, value);
  if (!Object.hasOwn(project.files, project.main)) throw new Error("It lacks the file to compile.");
  return project;
}
