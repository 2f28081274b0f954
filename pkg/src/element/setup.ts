// What the user has chosen, and how that becomes the options of `inspect` and a range.

import type { Expectation, InspectOptions, KernelReport, LaunchArgument } from "../index.js";
import { product, trimmed, type Range } from "./range.js";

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
  /** By argument index. An argument that no longer fits the signature is replaced by its default. */
  args?: Record<number, LaunchArgument>;
  /** The outputs that solve an exercise. */
  expect?: Expectation;
}

/** Work-items along each axis of a default range, by its number of dimensions. */
const DEFAULT_SIDES = [1024, 64, 16];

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
  return { device, kernel, options, includes, fileName, language, local: setup.local, localArgs, ...overrides };
}

/** The local size that the report assumes. For a range of two or more dimensions, 256 becomes the tile 16 × 16. */
function usualLocal({ launch: { local }, dimensions }: KernelReport, global?: number[]): number[] {
  const [items = 1] = local;
  const height = 2 ** Math.floor(Math.log2(items) / 2);
  const isTiled = local.length === 1 && (global?.length ?? dimensions) > 1 && items % height === 0;
  return isTiled ? [items / height, height] : local;
}

/** The NDRange, with both sizes in as many dimensions as either needs. */
export function rangeOf(setup: Setup, kernel: KernelReport): Range {
  const given = setup.local ?? usualLocal(kernel, setup.global);
  // WGSL's ids always have three components, so only the work-group's shape tells how many dimensions it uses.
  const dimensions = kernel.argLayouts.some(({ binding }) => binding) ? 1 : kernel.dimensions;
  const used = Math.max(trimmed(given).length, setup.global?.length ?? dimensions);
  const local = Array.from({ length: used }, (_, axis) => given[axis] ?? 1);
  // A square, so that an argument which is a matrix's side fits both axes.
  const side = Math.max(DEFAULT_SIDES[used - 1] ?? 1, ...(used === 2 ? local : []));
  const global = local.map((size, axis) => (setup.global ? (setup.global[axis] ?? 1) : Math.ceil(side / size) * size));
  return { global, local };
}

/** Whether the source leaves the local size to the host. */
export function isResizable(kernel: KernelReport): boolean {
  const required = kernel.info.CL_KERNEL_COMPILE_WORK_GROUP_SIZE?.value;
  return !(Array.isArray(required) && required[0]);
}
