// Times one launch at many local sizes on the live adapter.

import { messageOf } from "../../errors.js";
import type { KernelReport, RunOptions } from "../../index.js";
import type { Engine } from "../engine.js";
import { WARM_UP_MS, type Timing } from "../execution.js";
import { product } from "../range.js";
import { inspectOptions, type Setup } from "../setup.js";
import { completeLaunch } from "./complete.js";

/** Enough while it is still warm from the last size. */
const KEEP_WARM_MS = 100;
const LINES = [8, 16, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024].map((size) => [size]);
const TILES = [
  [4, 2],
  [4, 4],
  [8, 4],
  [8, 8],
  [16, 8],
  [16, 16],
  [32, 16],
  [32, 32],
];

/** Rising local sizes of at most `limit` work-items that divide `global`. */
function candidates(global: number[], limit: number): number[][] {
  return (global.length > 1 ? TILES : LINES)
    .map((local) => global.map((_, axis) => local[axis] ?? 1))
    .filter((local) => product(local) <= limit && local.every((size, axis) => (global[axis] ?? 1) % size === 0));
}

/** Yields each timing as it is made. */
export async function* sweep(
  engine: Engine,
  setup: Setup,
  kernel: KernelReport,
  { signal, onProgress }: RunOptions,
): AsyncGenerator<Timing> {
  const { global } = await completeLaunch(setup, kernel, engine);
  const gpu = (await engine.devices()).find(({ kind }) => kind === "live");
  const sizes = candidates(global, gpu?.limits.workGroupSize ?? 0);
  if (!sizes.length) throw new Error("No usual local size divides this global size. Round it to a multiple of 256.");
  let warmUpMs = WARM_UP_MS;
  for (const [index, local] of sizes.entries()) {
    const variant = { ...setup, kernel: kernel.name, global, local };
    const [predicted] = (await engine.inspect(setup.source, inspectOptions(variant))).kernels;
    const timing: Timing = { local, occupancy: predicted?.launch.error ? undefined : predicted?.occupancy?.fraction };
    try {
      const launch = await completeLaunch(variant, kernel, engine);
      timing.ms = (await engine.run(launch, { device: "webgpu", signal, warmUpMs })).kernelMs;
      warmUpMs = KEEP_WARM_MS;
    } catch (error) {
      timing.failure = messageOf(error);
    }
    signal?.throwIfAborted();
    onProgress?.((index + 1) / sizes.length);
    yield timing;
  }
}
