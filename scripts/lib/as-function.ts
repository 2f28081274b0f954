// Runs a launch twice on WebGPU, with `run` and through the module that the plugin makes of its source, and compares them.

import { getFloat16, setFloat16 } from "@petamoriken/float16";
import { CLError, describeKernels, run } from "clscope";
import type { KernelFunction, NamedContents, NamedLaunch, NamedResult, RunOptions, TypeLayout } from "clscope";
import type { FunctionFile, FunctionParameter } from "../../pkg/src/bindings/functions.js";
import { namesOf } from "../../pkg/src/function/describe.js";
import { moduleOf } from "../../pkg/src/plugin/module.js";

const RUNTIME = new URL("../../pkg/dist/function.js", import.meta.url).href;

/** A function and `run` are different shaders, whose floats the adapter may round differently. */
const TOLERANCE = 1e-4;

export type Verdict = "identical" | "close" | "differs" | "refused" | "notRun";

type Spec = Record<string, unknown>;
type Slot = [element: string, offset: number];

const VIEW_TYPES: Record<string, string> = {
  ...{ bool: "Uint8", char: "Int8", uchar: "Uint8", short: "Int16", ushort: "Uint16", int: "Int32", uint: "Uint32" },
  ...{ long: "BigInt64", ulong: "BigUint64", half: "Float16", float: "Float32", double: "Float64" },
};
const sizeOf = (element: string): number => Number(/\d+/.exec(VIEW_TYPES[element]!)) / 8;

/** The functions of a file, from the plugin's module. */
export async function importFunctions(file: FunctionFile): Promise<Record<string, KernelFunction>> {
  const code = Buffer.from(moduleOf(file, RUNTIME)).toString("base64");
  return (await import(`data:text/javascript;base64,${code}`)) as Record<string, KernelFunction>;
}

/** Adds the places of a type's numbers. An open-ended array goes on until there are `count`. Gives the type's end. */
function addSlots(type: TypeLayout, at: number, count: number, slots: Slot[]): number {
  const { element, lanes = 0, item, length, stride = 0, fields = [], size, align } = type;
  let end = at + size;
  for (let lane = 0; element && lane < lanes; lane++) slots.push([element, at + lane * sizeOf(element)]);
  for (let index = 0; item && (length === undefined ? slots.length < count : index < length); index++) {
    const before = slots.length;
    addSlots(item, at + index * stride, count, slots);
    if (slots.length === before) break;
    end = Math.max(end, at + (index + 1) * stride);
  }
  for (const field of fields) end = Math.max(end, addSlots(field.type, at + field.offset, count, slots));
  return at + Math.ceil((end - at) / align) * align;
}

function numbersOf(data: unknown): unknown[] {
  if (ArrayBuffer.isView(data)) return Array.from(data as Int8Array);
  return typeof data === "object" ? Object.values(data!).flatMap(numbersOf) : [data];
}

/** A buffer of a result as memory, laid out here and not by the run time under test. */
class Laid {
  readonly slots: Slot[] = [];
  readonly view: DataView;

  /** `stated` is the type that the launch states, which may differ from the kernel's. */
  constructor({ data }: NamedContents, type: TypeLayout, stated?: string) {
    const numbers = numbersOf(data);
    const end = stated ? numbers.length * sizeOf(stated) : addSlots(type, 0, numbers.length, this.slots);
    if (stated) numbers.forEach((_, index) => this.slots.push([stated, index * sizeOf(stated)]));
    if (this.slots.length !== numbers.length) throw new RangeError(`cannot lay out ${type.name}`);
    this.view = new DataView(new ArrayBuffer(end));
    this.slots.forEach(([element, at], index) => {
      const number = element === "bool" ? Number(numbers[index]) : (numbers[index] as number);
      if (element === "half") setFloat16(this.view, at, number, true);
      else this.view[`set${VIEW_TYPES[element] as "Int32"}`](at, number, true);
    });
  }

  compare({ data }: NamedContents): [Verdict, string?] {
    let verdict: Verdict = "identical";
    for (const [index, number] of numbersOf(data).entries()) {
      const [element, at] = this.slots[index]!;
      const expected = (element === "bool" ? Number(number) : number) as number;
      const actual =
        element === "half"
          ? getFloat16(this.view, at, true)
          : this.view[`get${VIEW_TYPES[element] as "Int32"}`](at, true);
      if (Object.is(actual, expected)) continue;
      const isFloat = VIEW_TYPES[element]!.startsWith("Float");
      if (!isFloat || !(Math.abs(actual - expected) <= TOLERANCE * Math.max(1, Math.abs(expected)))) {
        return ["differs", `number ${index} is ${actual}, not ${expected}`];
      }
      verdict = "close";
    }
    return [verdict];
  }
}

/** JSON has strings for 64-bit integers, NaN and the infinities. */
function plain(value: unknown): unknown {
  if (typeof value === "string") return /^-?\d+$/.test(value) ? BigInt(value) : Number(value);
  if (typeof value !== "object" || value === null) return value;
  return Array.isArray(value)
    ? value.map(plain)
    : Object.fromEntries(Object.entries(value).map(([key, it]) => [key, plain(it)]));
}

const CHANNELS: Record<string, [element: string, format: string]> = {
  ...{ UNORM_INT8: ["uchar", "8unorm"], UNORM_INT16: ["ushort", "16unorm"], SNORM_INT8: ["char", "8snorm"] },
  ...{ UNSIGNED_INT8: ["uchar", "8uint"], UNSIGNED_INT16: ["ushort", "16uint"], UNSIGNED_INT32: ["uint", "32uint"] },
  ...{ SIGNED_INT8: ["char", "8sint"], SIGNED_INT16: ["short", "16sint"], SIGNED_INT32: ["int", "32sint"] },
  ...{ HALF_FLOAT: ["half", "16float"], FLOAT: ["float", "32float"] },
};

/** The arguments of a call that does what `launch` does, and the memory of each by its key in a result. */
function argumentsOf(
  launch: NamedLaunch,
  parameters: FunctionParameter[],
  inputs: NamedResult,
  device: GPUDevice,
  isWgsl: boolean,
) {
  const [args, memories]: [Spec, Map<string, Laid>] = [{}, new Map<string, Laid>()];
  const given = { ...(launch.variables as Spec), ...(launch.args as Spec) };
  for (const [index, { name, kind, layout, role, typeName }] of parameters.entries()) {
    const key = Array.isArray(launch.args) && role.kind === "argument" ? String(index) : name;
    const spec = Object(given[key]) as Spec;
    const contents = inputs.args[key] ?? inputs.buffers?.[key];
    const remember = (stated?: string): DataView =>
      memories.set(key, new Laid(contents!, layout, stated)).get(key)!.view;
    let value = plain(
      role.kind === "argument" && ("scalar" in spec || Array.isArray(launch.args)) ? (spec.value ?? spec) : given[key],
    );
    if (role.kind === "shared") continue;
    if ("sameAs" in spec) value = args[parameters[spec.sameAs as number]?.name ?? (spec.sameAs as string)];
    else if (kind === "buffer" && contents) value = remember(spec.buffer as string | undefined);
    else if (typeof spec.bytes === "string")
      value = new DataView(Uint8Array.from(Buffer.from(spec.bytes, "hex")).buffer);
    else if (kind === "image") {
      const [width, height, depthOrArrayLayers] = spec.size as number[];
      const [element, format] = CHANNELS[(spec.type as string | undefined) ?? "FLOAT"]!;
      const own =
        /^texture_storage\w*<(\w+)/.exec(typeName)?.[1] ??
        `${((spec.order as string | undefined) ?? "RGBA").toLowerCase()}${format}`;
      value = { data: remember(element), width, height, depthOrArrayLayers, format: own };
    } else if (kind === "sampler") {
      const settings = (spec.sampler ?? spec) as { filter?: GPUFilterMode };
      value = isWgsl ? device.createSampler({ minFilter: settings.filter, magFilter: settings.filter }) : settings;
    }
    const path = name.match(/[^.[\]]+/g)!;
    path.slice(0, -1).reduce((outer, step) => outer[step] as Spec, args)[path.at(-1)!] = value;
  }
  return { args, memories };
}

/** `refused` is an error of the function's, and `notRun` a launch that `run` or this comparison cannot take. */
export async function compareWithRun(
  launch: NamedLaunch,
  device: GPUDevice,
  options: RunOptions,
): Promise<[Verdict, string?]> {
  const { source = "", fileName, language, includes, instantiate, global, local, grid, block, offset, shared } = launch;
  const overrides = Object.entries(launch.overrides ?? {}).map(([name, value]) => ` -D ${name}=${value}`);
  const build = { fileName, language, includes, instantiate, options: (launch.options ?? "") + overrides.join("") };
  const message = (error: unknown): string => (error as Error).message;
  let expected: NamedResult, inputs: NamedResult, file: FunctionFile;
  try {
    expected = await run({ ...launch, expect: undefined, repeat: 1 }, options);
    inputs = await run({ ...launch, expect: undefined, repeat: 0 }, { ...options, device: "simulator" });
  } catch (error) {
    if (error instanceof CLError) return ["notRun", message(error)];
    throw error;
  }
  try {
    file = await describeKernels(source, { ...build, kernel: launch.kernel, readFile: options.readFile });
  } catch (error) {
    return ["refused", message(error)];
  }
  let prepared;
  try {
    prepared = argumentsOf(launch, file.kernels[0]!.parameters, inputs, device, file.language === "wgsl");
  } catch (error) {
    return ["notRun", message(error)];
  }

  let printed = "";
  const sizes = { ...(grid ? { grid, block } : { global: global!, local }), offset, shared };
  const call = (await importFunctions(file))[namesOf(file)[0]![0]!]!;
  try {
    await call(device, prepared.args, { ...sizes, onPrintf: (text) => (printed += text) });
  } catch (error) {
    return ["refused", message(error)];
  } finally {
    call[Symbol.dispose]();
  }
  const lines = (text: string): string => text.split("\n").sort().join("\n");
  if (lines(printed) !== lines(expected.printf))
    return ["differs", `it printed ${JSON.stringify(printed.slice(0, 200))}`];
  let verdict: Verdict = "identical";
  for (const [key, memory] of prepared.memories) {
    const [own, detail] = memory.compare((expected.args[key] ?? expected.buffers?.[key])!);
    if (own === "differs") return [own, `${key}: ${detail}`];
    if (own === "close") verdict = own;
  }
  return [verdict];
}
