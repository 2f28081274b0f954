// What the user has chosen, and how that becomes the options of `inspect` and a launch.

import type { ArgumentLayout, ImageArgument, InspectOptions, KernelReport, Launch, LaunchArgument } from "../index.js";
import { product, trimmed } from "./format.js";
import type { Expectation } from "./run/expectation.js";

/** The size of a `__local` argument. With `perItem` it follows the local size. */
export interface LocalArgument {
  bytes: number;
  perItem: boolean;
}

/** A source and the choices made about it. Whatever is left out has a default. */
export interface Setup extends Omit<InspectOptions, "includes" | "localArgs" | "readFile" | "signal"> {
  /** Text, or the bytes of a code object. */
  source: string | Uint8Array;
  fileName: string;
  /** The other files, by path. */
  includes?: Record<string, string>;
  global?: number[];
  offset?: number[];
  /** How many times a launch runs the kernel. */
  repeat?: number;
  /** By argument index. */
  localArgs?: Record<number, LocalArgument>;
  /** By argument index. One that no longer fits the signature is passed over. */
  args?: Record<number, LaunchArgument>;
  /** The outputs that solve an exercise. */
  expect?: Expectation;
}

/** Work-items along each axis of a default range, by its number of dimensions. */
const DEFAULT_SIDES = [1024, 64, 16];
const DEFAULT_IMAGE_SIDE = 16;
const IMAGE_AXES = { "1d": 1, "1d-buffer": 1, "1d-array": 2, "2d": 2, "2d-array": 3, "3d": 3 };

const localBytes = ({ bytes, perItem }: LocalArgument, local: number[]): number =>
  perItem ? bytes * product(local) : bytes;

/** `local` is the size to assume for per-item arguments if the setup gives none. */
export function inspectOptions(setup: Setup, local: number[] = []): InspectOptions {
  const { kernel, options, includes, fileName, language, registers, subGroupSize, ptxasLog } = setup;
  // The default is the live adapter too, but still gives a report to a reader who has none.
  const device = setup.device === "webgpu" ? undefined : setup.device;
  const localArgs = Object.fromEntries(
    Object.entries(setup.localArgs ?? {}).map(([index, size]) => [index, localBytes(size, setup.local ?? local)]),
  );
  const overrides = { registers, subGroupSize, ptxasLog };
  return { device, kernel, options, includes, fileName, language, local: setup.local, localArgs, ...overrides };
}

export interface Range {
  global: number[];
  local: number[];
}

/** The device's usual size is a count of work-items, which a kernel with more dimensions gets as a tile. */
function usualLocal({ launch: { local }, dimensions }: KernelReport, global?: number[]): number[] {
  const [items = 1] = local;
  const height = 2 ** Math.floor(Math.log2(items) / 2);
  const isTiled = local.length === 1 && (global?.length ?? dimensions) > 1 && items % height === 0;
  return isTiled ? [items / height, height] : local;
}

/** The NDRange, with both sizes in as many dimensions as either needs. */
export function rangeOf(setup: Setup, kernel: KernelReport): Range {
  const given = setup.local ?? usualLocal(kernel, setup.global);
  // WGSL's ids have three components whatever the range, so only its group's shape tells.
  const dimensions = kernel.argLayouts.some(({ binding }) => binding) ? 1 : kernel.dimensions;
  const used = Math.max(trimmed(given).length, setup.global?.length ?? dimensions);
  const local = Array.from({ length: used }, (_, axis) => given[axis] ?? 1);
  // A square, so that an argument which is a matrix's side fits both axes.
  const side = Math.max(DEFAULT_SIDES[used - 1] ?? 1, ...(used === 2 ? local : []));
  const global = local.map((size, axis) => (setup.global ? (setup.global[axis] ?? 1) : Math.ceil(side / size) * size));
  return { global, local };
}

/** Work-groups along each axis. */
export function groupCounts({ global, local }: Range): number[] {
  return global.map((size, axis) => Math.ceil(size / (local[axis] ?? 1)));
}

/** The id in `range` that is nearest to `group`. */
export function chosenGroup(group: number[], range: Range): number[] {
  return groupCounts(range).map((groups, axis) => Math.min(group[axis] ?? 0, groups - 1));
}

/** The name that a launch has for a by-value argument's type, or `undefined` for a struct. */
export function scalarName({ element, lanes = 1 }: ArgumentLayout): string | undefined {
  return element && element !== "bool" ? `${element}${lanes > 1 ? lanes : ""}` : undefined;
}

/** An argument that lets most kernels do something visible: inputs count up, and sizes are the range's. */
function defaultArgument(
  layout: ArgumentLayout,
  type: string,
  isInput: boolean,
  { global, local }: Range,
): LaunchArgument {
  const { kind, element, lanes = 1 } = layout;
  const size = layout.size || 4;
  const scalar = scalarName(layout);
  const fill = isInput ? "iota" : "zero";
  switch (kind) {
    case "local":
      return { local: size * product(local) };
    case "buffer": {
      const count = Math.max(product(global), Math.ceil((layout.binding?.minSize ?? 0) / size));
      if (!element || element === "bool") return { buffer: "uchar", length: size * count, fill: "zero" };
      return { buffer: element, length: (lanes === 3 ? 4 : lanes) * count, fill };
    }
    case "value": {
      if (!scalar) return { bytes: "00".repeat(size) };
      const largest = scalar.includes("char") ? 2 ** 7 - 1 : scalar.includes("short") ? 2 ** 15 - 1 : 2 ** 31 - 1;
      const value = /float|double|half/.test(scalar) ? 0.5 : Math.min(global[0] ?? 1, largest);
      return { scalar, value: lanes > 1 ? Array<number>(lanes).fill(value) : value };
    }
    case "image": {
      const image = (/^image(\w+)_t$/.exec(type)?.[1] ?? "2d").replace("_", "-") as ImageArgument["image"];
      const sides = Array.from({ length: IMAGE_AXES[image] ?? 2 }, (_, axis) => global[axis] ?? DEFAULT_IMAGE_SIDE);
      return { image, size: sides, order: "RGBA", type: "UNORM_INT8", fill: isInput ? "random" : "zero" };
    }
    case "sampler":
      return { sampler: { normalized: false, addressing: "clamp-to-edge", filter: "nearest" } };
  }
}

function fits(argument: LaunchArgument, layout: ArgumentLayout): boolean {
  // A binding of WGSL takes a value as well as a buffer.
  if (layout.binding && layout.kind === "buffer" && ("scalar" in argument || "bytes" in argument)) return true;
  if ("scalar" in argument) return layout.kind === "value" && argument.scalar === scalarName(layout);
  if ("bytes" in argument) return layout.kind !== "local" && argument.bytes.length === 2 * (layout.size ?? 0);
  if ("image" in argument) return layout.kind === "image";
  if ("sampler" in argument) return layout.kind === "sampler";
  return layout.kind === "buffer";
}

/** Whether the kernel cannot write through argument `index`. */
export function isReadOnly(kernel: KernelReport, index: number): boolean {
  const info = kernel.args[index];
  if (info?.CL_KERNEL_ARG_ACCESS_QUALIFIER === "CL_KERNEL_ARG_ACCESS_READ_ONLY") return true;
  return info?.CL_KERNEL_ARG_TYPE_QUALIFIER.includes("CL_KERNEL_ARG_TYPE_CONST") ?? false;
}

/** The names of the arguments for which the user's value does not fit the signature. */
export function misfits({ args }: Setup, kernel: KernelReport): string[] {
  return kernel.argLayouts.flatMap((layout, index) => {
    const given = args?.[index];
    return given && !fits(given, layout) ? (kernel.args[index]?.CL_KERNEL_ARG_NAME ?? []) : [];
  });
}

/** The user's arguments, and defaults for the rest. */
export function argumentsOf(setup: Setup, kernel: KernelReport): LaunchArgument[] {
  const range = rangeOf(setup, kernel);
  // Without `const` to tell inputs from outputs, any buffer may be an input.
  const marksInputs = kernel.argLayouts.some(({ kind }, index) => kind === "buffer" && isReadOnly(kernel, index));
  return kernel.argLayouts.map((layout, index) => {
    const [given, size] = [setup.args?.[index], setup.localArgs?.[index]];
    if (layout.kind === "local" && size) return { local: localBytes(size, range.local) };
    if (given !== undefined && fits(given, layout)) return given;
    const { CL_KERNEL_ARG_TYPE_NAME: type = "", CL_KERNEL_ARG_ADDRESS_QUALIFIER: space } = kernel.args[index] ?? {};
    // A uniform of WGSL is one value, as a by-value argument is.
    const isUniform = layout.binding && space === "CL_KERNEL_ARG_ADDRESS_CONSTANT" && !/^(array|mat\d)/.test(type);
    return defaultArgument(
      isUniform ? { ...layout, kind: "value" } : layout,
      type,
      !marksInputs || isReadOnly(kernel, index),
      range,
    );
  });
}

export function launchOf(setup: Setup, kernel: KernelReport): Launch {
  const { source, fileName, options, includes, language, offset, repeat } = setup;
  if (typeof source !== "string") throw new Error("A code object holds machine code: it can be inspected, not run.");
  const program = { source, fileName, options, includes, language, kernel: kernel.name };
  const { global, local } = rangeOf(setup, kernel);
  // A size that nobody asked for must not make the launch fail. Without one, the device chooses.
  const isUsable = setup.local ?? global.every((size, axis) => size % (local[axis] ?? 1) === 0);
  return {
    version: 1,
    ...program,
    global,
    local: isUsable ? local : undefined,
    offset,
    repeat,
    args: argumentsOf(setup, kernel),
  };
}
