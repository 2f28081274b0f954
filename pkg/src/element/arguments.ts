// The launch that a setup stands for. An argument that the user has not chosen is left to the core's defaults.

import type { ArgumentLayout, KernelReport, Launch, LaunchArgument } from "../index.js";
import { localBytes, rangeOf, type Setup } from "./setup.js";

/** The name that a launch has for a by-value argument's type, or `undefined` for a struct. */
function scalarName({ element, lanes = 1 }: ArgumentLayout): string | undefined {
  return element && element !== "bool" ? `${element}${lanes > 1 ? lanes : ""}` : undefined;
}

/** Whether the user's choice still has the right form for the argument, which an edit may have changed. */
function fits(argument: LaunchArgument, layout: ArgumentLayout): boolean {
  if ("default" in argument) return true;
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

/** The user's choice for each argument, or `{ default: true }` where there is none that fits. */
export function argumentsOf(setup: Setup, kernel: KernelReport): LaunchArgument[] {
  const { local } = rangeOf(setup, kernel);
  return kernel.argLayouts.map((layout, index) => {
    const [given, size] = [setup.args?.[index], setup.localArgs?.[index]];
    if (layout.kind === "local" && size) return { local: localBytes(size, local) };
    return given !== undefined && fits(given, layout) ? given : { default: true };
  });
}

/** The launch that runs `kernel` as `setup` says, for `run` or `check`. */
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
