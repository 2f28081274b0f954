// Turns what the core says of a kernel into the run time's description of it. No page that imports a kernel gets this.

import type { BindingEntry, Language, TypeLayout, UniformField } from "../bindings/data.js";
import type { FunctionFile, FunctionKernel, FunctionParameter, FunctionShader } from "../bindings/functions.js";
import type { ConstantsBinding, HandleBinding, ScratchBinding, UniformsBinding } from "./bindings.js";
import { roundUp } from "./buffers.js";
import type { Binding, Description, Layout, Parameter, Shader, Source } from "./description.js";
import type { ImageParameter } from "./images.js";
import * as runtime from "./index.js";
import type { BufferParameter, MemoryBinding } from "./memory.js";
import type { PrintfBinding } from "./printf.js";
import type {
  ListLayout,
  LocalParameter,
  NumberLayout,
  SharedParameter,
  StructLayout,
  ValueParameter,
} from "./values.js";

export { kernel } from "./kernel.js";

type Element = NonNullable<TypeLayout["element"]>;

const NUMBER_TYPES: Partial<Record<Element, NumberLayout["type"]>> = {
  ...{ char: "Int8", uchar: "Uint8", short: "Int16", ushort: "Uint16", int: "Int32", uint: "Uint32" },
  ...{ long: "BigInt64", ulong: "BigUint64", float: "Float32", double: "Float64" },
};

/** Where the arrays that hold a type's numbers are not just the one of its name. */
const ARRAYS: Partial<Record<Element, string[]>> = {
  bool: ["Uint8Array"],
  char: ["Int8Array", "Uint8Array"],
  uchar: ["Uint8Array", "Uint8ClampedArray"],
  half: ["Uint16Array", "Float16Array"],
};

/** As in a launch. */
const PADDING = /^[\d_]*(pad|padding|reserved|unused)[\d_]*$/i;

/** A flag that the generated code leaves out unless it is set. */
const flag = (isSet: unknown): true | undefined => (isSet ? true : undefined);

function elementsOf({ element, item, fields = [] }: TypeLayout): Element[] {
  return [...new Set(element ? [element] : item ? elementsOf(item) : fields.flatMap(({ type }) => elementsOf(type)))];
}

/** The classes of typed array that hold a type. Any does, if it has numbers of several types or none. */
export function arraysOf(type: TypeLayout): string[] | undefined {
  const [only, other] = elementsOf(type);
  return only && !other ? (ARRAYS[only] ?? [`${NUMBER_TYPES[only]}Array`]) : undefined;
}

export const mayBeLeftOut = (name: string, type: TypeLayout): boolean =>
  PADDING.test(name) || type.length === 0 || type.fields?.length === 0;

/** `undefined` for a type that has no numbers to set. */
function layoutOf(type: TypeLayout): Layout | undefined {
  const { size, element, lanes = 1, item, length, stride = 0, fields, align } = type;
  if (fields) {
    const own = fields.map(({ name, offset, type }) => {
      return { name, offset, layout: layoutOf(type), isOptional: flag(mayBeLeftOut(name, type)) };
    });
    return { pack: runtime.packStruct, size, align, fields: own } satisfies StructLayout as Layout;
  }
  if (item) {
    const inner = layoutOf(item);
    return inner && ({ pack: runtime.packList, size, item: inner, stride, length } satisfies ListLayout as Layout);
  }
  if (!element) return undefined;
  const numberType = NUMBER_TYPES[element];
  const number = numberType
    ? { pack: runtime.packNumber, size: Number(/\d+/.exec(numberType)) / 8, type: numberType }
    : element === "half"
      ? { pack: runtime.packHalf, size: 2 }
      : { pack: runtime.packBool, size: 1 };
  if (type.kind !== "vector") return number;
  const vector: ListLayout = {
    pack: runtime.packList,
    size,
    item: number,
    stride: number.size,
    length: lanes,
    isVector: true,
  };
  return vector;
}

const argumentsOf = (entry: BindingEntry): number[] =>
  entry.kind === "buffer"
    ? entry.arguments
    : entry.kind === "packed"
      ? entry.parts.flatMap((part) => part.arguments)
      : [];

export function isWritten({ shader: { shader, asWritten } }: FunctionKernel, index: number): boolean {
  const isInBuffer = shader.bindings.entries.some((it) => it.access === "storage" && argumentsOf(it).includes(index));
  return isInBuffer || !!asWritten?.others.some(({ argument, written }) => argument === index && written);
}

/** The name of each parameter. A CUDA variable may have that of an argument, and an argument none. */
export function parameterNames({ parameters }: FunctionKernel): string[] {
  const names: string[] = [];
  for (const parameter of parameters) names.push(unique(parameter.name || "unnamed", names));
  return names;
}

function unique(wanted: string, taken: string[]): string {
  let name = wanted;
  for (let number = 2; taken.includes(name); number++) name = `${wanted}_${number}`;
  return name;
}

function parameterOf(kernel: FunctionKernel, index: number, name: string, isWgsl: boolean): Parameter {
  const { kind, role, layout: type, granule, dimension, typeName } = kernel.parameters[index]!;
  const [written, isAsWritten] = [flag(isWritten(kernel, index)), !!kernel.shader.asWritten];
  const checked = <Own extends Parameter>(parameter: Own): Parameter => parameter;
  switch (kind) {
    case "value":
      return checked<ValueParameter>({ name, read: runtime.readValue, size: type.size, layout: layoutOf(type) });
    case "local":
      return role.kind === "shared"
        ? checked<SharedParameter>({ name, read: runtime.readShared, bytes: role.bytes ?? undefined })
        : checked<LocalParameter>({ name, read: runtime.readLocal, stride: type.stride || 1 });
    case "sampler":
      return { name, read: isAsWritten ? runtime.readHandle : runtime.readSampler };
    case "image":
      return checked<ImageParameter>({
        ...{ name, read: isAsWritten ? runtime.readTexture : runtime.readImage, written },
        dimension: dimension as ImageParameter["dimension"],
        isStorage: flag(typeName.startsWith("texture_storage")),
      });
    case "buffer": {
      const { size, initial } = role.kind === "variable" ? role : { size: undefined, initial: null };
      // As in WebGPU, a binding of WGSL's holds its type, and is not empty.
      const leastSize = isWgsl ? type.size || 1 : size;
      return checked<BufferParameter>({
        ...{ name, read: runtime.readBuffer, written, granule, leastSize, arrays: arraysOf(type) },
        layout: written ? undefined : layoutOf(type),
        initial: initial && !written ? Array.from({ length: size }, (_, at) => initial[at] ?? 0) : undefined,
      });
    }
  }
}

/** `undefined` for a field that is always zero. */
function sourceOf(field: UniformField): Source | undefined {
  switch (field.kind) {
    case "argument":
      return [field.argument, "bytes"];
    case "partStart":
    case "bufferOffset":
      return [field.argument, "start"];
    case "bufferSize":
      return [field.argument, "size"];
    case "image":
      return [field.argument, field.property];
    case "globalOffset":
      return ["offset", field.dimension];
    case "groupCount":
      return ["groups", field.dimension];
    case "groupOffset":
      return ["firstGroup", field.dimension];
    case "workDimensions":
      return ["dimensions", 0];
    case "globalOffsetHigh":
    case "zero":
      return undefined;
  }
}

const uniforms = (at: Binding["at"], size: number, fields: UniformsBinding["fields"]): UniformsBinding => ({
  ...{ at, bind: runtime.bindUniforms },
  ...{ size, fields },
});

type AnyBinding = UniformsBinding | MemoryBinding | ConstantsBinding | ScratchBinding | PrintfBinding | HandleBinding;

function bindingOf(entry: BindingEntry, { prints }: FunctionShader): AnyBinding {
  const at: Binding["at"] = [entry.group, entry.binding];
  switch (entry.kind) {
    case "uniforms": {
      const fields = entry.fields.flatMap((field): UniformsBinding["fields"] => {
        const source = sourceOf(field);
        return source ? [[field.offset, ...source]] : [];
      });
      return uniforms(at, entry.size, fields);
    }
    case "buffer":
    case "packed":
      return {
        ...{ at, bind: runtime.bindMemory, arguments: argumentsOf(entry), elementBytes: entry.elementBytes },
        isUniform: flag(entry.access === "uniform"),
        keepsOverlaps: flag(entry.kind === "buffer" && entry.arguments.length > 1),
      };
    case "constants":
      return { at, bind: runtime.bindConstants, words: entry.words };
    case "scratch":
      return { at, bind: runtime.bindScratch, bytes: entry.bytes };
    case "printf": {
      // A page must not show the folders of the machine that built it.
      const calls = prints.map(({ format, operands, isFatal, place }) => {
        const where = place ? `${place.file.replace(/.*[/\\]/, "")}:${place.line}: ` : "";
        return { format, operands, failsAt: isFatal ? where : undefined };
      });
      return { at, bind: runtime.bindPrintf, calls };
    }
  }
}

/** The vectors of the uniform that a WGSL kernel gains for a call of several dispatches. */
const SPLIT_VECTORS = ["firstGroup", "firstItem", "groups"] as const;

function shaderOf(described: FunctionShader, parameters: FunctionParameter[]): Shader {
  const { wgsl, entryPoint, bindings } = described.shader;
  const overrides = bindings.overrides.map((it): [string, Source] => [
    it.name,
    it.kind === "localSize" ? ["local", it.dimension] : [it.argument, "size"],
  ]);
  const shader: Shader = {
    code: () => wgsl,
    entryPoint,
    features: bindings.features.length ? bindings.features : undefined,
    constants: Object.fromEntries(overrides),
    bindings: bindings.entries.map((entry) => bindingOf(entry, described)),
  };
  if (!described.asWritten) return shader;
  const { others, constants, split, splitBinding } = described.asWritten;
  for (const { argument, group, binding } of others) {
    const { kind, layout } = parameters[argument]!;
    const handle: HandleBinding = { at: [group, binding], bind: runtime.bindHandle, argument };
    shader.bindings.push(
      kind === "value" ? uniforms(handle.at, roundUp(layout.size, 16), [[0, argument, "bytes"]]) : handle,
    );
  }
  const fields = SPLIT_VECTORS.flatMap((vector, row) =>
    [0, 1, 2].map((axis): UniformsBinding["fields"][number] => [16 * row + 4 * axis, vector, axis]),
  );
  const binding = uniforms([0, splitBinding], 16 * SPLIT_VECTORS.length, fields);
  // A kernel that asks for no place in the grid never reads the uniform, and then its layout has none.
  const isRead = /\bclscope_part\./.test(split ?? "");
  return {
    ...shader,
    constants,
    split: split === null ? { binding } : isRead ? { code: () => split, binding } : undefined,
  };
}

export function describe(kernel: FunctionKernel, language: Language): Description {
  const { name, parameters, usualItems, overlapping, portable } = kernel;
  const names = parameterNames(kernel);
  return {
    name,
    parameters: names.map((name, index) => parameterOf(kernel, index, name, language === "wgsl")),
    keys: names.filter((_, index) => ["argument", "variable"].includes(parameters[index]!.role.kind)),
    requiredSize: kernel.requiredSize ?? undefined,
    sizeHint: kernel.sizeHint ?? undefined,
    usualItems,
    mostItems: kernel.mostItems ?? undefined,
    isWgsl: flag(language === "wgsl"),
    comparesPointers: flag(kernel.comparesPointers),
    shader: shaderOf(kernel.shader, parameters),
    overlapping: overlapping ? shaderOf(overlapping, parameters) : undefined,
    portable: portable ? shaderOf(portable, parameters) : undefined,
  };
}

/**
 * The names that each kernel is exported under, with the refused ones last. `ns::sum<float, 4>` is `ns_sum_float_4`,
 * and also `sum` if no other kernel is called that.
 */
export function namesOf({ kernels, refused }: FunctionFile): string[][] {
  const all = [...kernels, ...refused].map(({ name }) => name);
  const words = (name: string): string[] => name.replaceAll("-", "minus").match(/[\p{ID_Continue}$]+/gu) ?? [];
  const shortNames = all.map((name) => words(name.split("<")[0]!).at(-1)!);
  // An object with a `then` would be taken for a promise, and `default` is the text of a WGSL file.
  const taken = ["then", "default"];
  const names = all.map((name) => {
    taken.push(unique(words(name).join("_"), taken));
    return taken.slice(-1);
  });
  return names.map((own, index) => {
    const short = shortNames[index]!;
    const isFree = !taken.includes(short) && shortNames.indexOf(short) === shortNames.lastIndexOf(short);
    return isFree ? [...own, short] : own;
  });
}
