// A setup: the part of a project that is about one kernel on one device, and how that becomes the options of `inspect`.

import type { Expectation, InspectOptions, KernelReport } from "../index.js";
import type { GivenValue, Inputs, TuningChoices } from "./project/project.js";
import { product } from "./range.js";

/** The size of a `__local` argument. With `perItem` it follows the local size. */
export interface LocalArgument {
  bytes: number;
  perItem: boolean;
}

/** A source and the choices made about it. Whatever is left out is suggested. */
export interface Setup extends Omit<
  InspectOptions,
  "includes" | "instantiate" | "localArgs" | "readFile" | "shared" | "signal"
> {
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
  /** By name. `open` and `update` also take indices. */
  args?: Record<string, GivenValue>;
  /** A CUDA launch's `variables`, and those of its `buffers` that pointers inside other values lead to. */
  memory?: Inputs["memory"];
  /** For a file with a `main`. A session's setup leaves these two to its project, since no kernel depends on them. */
  argv?: string;
  stdin?: string;
  /** The outputs that solve an exercise. A session's setup has them only while the inputs are the exercise's. */
  expect?: Expectation;
  /** What a launch with `tune` searches. `open` and `update` take it, and a session's setup leaves it out. */
  tuning?: TuningChoices;
  /** The size that times are for, in elements of the largest buffer. It is taken and left out as `tuning` is. */
  elements?: number;
}

export const localBytes = ({ bytes, perItem }: LocalArgument, local: number[]): number =>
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
  // A kernel's name may be left from an earlier source, so it must not bring an instance back.
  const chosen = { kernel, instantiate: [] };
  return { device, ...chosen, options, includes, fileName, language, local: setup.local, localArgs, ...overrides };
}

/** Whether the source leaves the local size to the host. */
export function isResizable(kernel: KernelReport): boolean {
  const required = kernel.info.CL_KERNEL_COMPILE_WORK_GROUP_SIZE?.value;
  return !(Array.isArray(required) && required[0]);
}
