// The launch that a setup stands for: the user's arguments, and defaults from the signature for the rest.

import type { ArgumentLayout, ImageArgument, KernelReport, Launch, LaunchArgument } from "../index.js";
import { product, type Range } from "./range.js";
import { localBytes, rangeOf, type Setup } from "./setup.js";

const DEFAULT_IMAGE_SIDE = 16;
const IMAGE_AXES = { "1d": 1, "1d-buffer": 1, "1d-array": 2, "2d": 2, "2d-array": 3, "3d": 3 };

/** The name that a launch has for a by-value argument's type, or `undefined` for a struct. */
function scalarName({ element, lanes = 1 }: ArgumentLayout): string | undefined {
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
