// Runs a long launch on the GPU a few work-groups at a time. WebGPU cannot stop a dispatch, and the system resets a GPU
// that is busy for seconds. Work-groups may run in any order, so the result is that of one dispatch.

import type { Launch, LaunchArgument, LaunchResult, RunOptions } from "../../index.js";
import type { Engine } from "../engine.js";
import { groupCounts, product, type Range } from "../range.js";

/** Fewer work-items leave a GPU partly idle, so a smaller slice would end no sooner. */
const LEAST_ITEMS = 16_384;
/** The first slice is this share of a large range. */
const FIRST_SHARE = 1 / 64;
const SLICE_MS = 250;
/** The next groups may have more to do than those that were timed. */
const MAX_GROWTH = 8;

export interface SlicedResult extends LaunchResult {
  /** How many dispatches `kernelMs` adds up, if the launch was sliced. */
  slices?: number;
}

/** A slice is a launch with an offset. This makes the work-item functions answer for the whole range. */
function prelude(range: Range, offset: number[]): string {
  const byAxis = (values: number[], beyond: number): string =>
    `(${values.map((value, axis) => `d == ${axis} ? ${value}u : `).join("")}${beyond}u)`;
  const functions = {
    get_global_size: byAxis(range.global, 1),
    get_num_groups: byAxis(groupCounts(range), 1),
    get_global_offset: byAxis(offset, 0),
    get_group_id: `get_group_id(d) + (get_global_offset(d) - ${byAxis(offset, 0)}) / get_local_size(d)`,
  };
  const id = (axis: number): string => `(get_global_id(${axis}) - get_global_offset(${axis}))`;
  return [
    ...Object.entries(functions).map(([name, value]) => `size_t clscope_${name}(uint d) { return ${value}; }`),
    ...Object.keys(functions).map((name) => `#define ${name} clscope_${name}`),
    `#define get_global_linear_id() ((${id(2)} * get_global_size(1) + ${id(1)}) * get_global_size(0) + ${id(0)})`,
    "#line 1\n",
  ].join("\n");
}

/** `args`, holding what a slice left in them. */
function carried(args: LaunchArgument[], result: LaunchResult): LaunchArgument[] {
  return args.map((argument, index) => {
    const data = result.args[index]?.data;
    if (!data) return argument;
    if ("image" in argument) {
      const { image, size, order, type } = argument;
      return { image, size, order, type, data };
    }
    if (!("buffer" in argument)) return argument;
    // As bytes, since a float may hold an integer's bits.
    return { buffer: argument.buffer, data: argument.buffer === "half" ? data : (data.buffer as ArrayBuffer) };
  });
}

/** Gives nothing once the launch proves short enough for one dispatch, whose time is the one to know. */
async function runSlices(
  engine: Engine,
  launch: Launch,
  range: Range,
  { signal, onProgress }: RunOptions,
): Promise<SlicedResult | undefined> {
  const groups = groupCounts(range);
  const layers = Math.max(...groups);
  const axis = groups.lastIndexOf(layers);
  const side = range.local[axis] ?? 1;
  const least = Math.ceil((LEAST_ITEMS * layers) / product(range.global));
  if (layers < 2 * least) return undefined;

  const origin = range.global.map((_, index) => launch.offset?.[index] ?? 0);
  const source = prelude(range, origin) + launch.source;
  const total = layers * (launch.repeat ?? 1);
  let [args, size] = [launch.args ?? [], Math.max(least, Math.ceil(layers * FIRST_SHARE))];
  let sum: SlicedResult | undefined;
  for (let done = 0; done < total;) {
    const first = done % layers;
    const count = Math.min(size, layers - first);
    const global = range.global.with(axis, count * side);
    const offset = origin.with(axis, (origin[axis] ?? 0) + first * side);
    const slice = { ...launch, source, global, offset, args, repeat: undefined };
    const result = await engine.run(slice, { device: "webgpu", signal }).catch((error: Error) => {
      // The program declares a work-item function itself, or has errors that are best shown without the prelude.
      if (error.name !== "CL_BUILD_PROGRAM_FAILURE") throw error;
    });
    if (!result) return undefined;
    const { printf = "", kernelMs = 0, slices = 0 } = sum ?? {};
    sum = { ...result, printf: printf + result.printf, kernelMs: kernelMs + result.kernelMs, slices: slices + 1 };
    done += count;
    if ((sum.kernelMs * total) / done < SLICE_MS) return undefined;
    onProgress?.(done / total);
    args = carried(args, result);
    size = Math.max(least, Math.floor(count * Math.min(MAX_GROWTH, SLICE_MS / result.kernelMs)));
  }
  return sum;
}

/** Runs `launch` on the live adapter. WGSL has no offset, and a size that the device chooses is unknown, so both run whole. */
export async function runOnGpu(engine: Engine, launch: Launch, options: RunOptions): Promise<SlicedResult> {
  const { global, local, language } = launch;
  const isEven = global && local && global.every((size, axis) => size % (local[axis] ?? 1) === 0);
  const sliced = isEven && language === "opencl" && (await runSlices(engine, launch, { global, local }, options));
  return sliced || engine.run(launch, { signal: options.signal, device: "webgpu" });
}
