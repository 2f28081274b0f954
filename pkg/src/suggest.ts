// Default arguments for a kernel.

import type { Launch } from "./bindings/launch.js";
import { resolveDevice } from "./device.js";
import type { Source } from "./files.js";
import { request, type InspectOptions } from "./inspect.js";
import type { LaunchArgument } from "./launch-arguments.js";
import { loadFullInspector } from "./wasm/modules.js";

/** A launch with all of its sizes and arguments. */
export type SuggestedLaunch = Launch & { source: string; global: number[]; local: number[] };

/**
 * What `{ default: true }` stands for in a launch over the range `global`, for each argument of one kernel. Buffers have
 * an element for each work-item, inputs count up from 0, and an integer is the range's width. It rejects with a
 * `CLError` if the source does not compile.
 */
export async function suggestArguments(
  source: Source,
  global: readonly number[],
  options: InspectOptions = {},
): Promise<LaunchArgument[]> {
  const [core, device] = await Promise.all([loadFullInspector(), resolveDevice(options.device, "webgpu-baseline")]);
  options.signal?.throwIfAborted();
  return core.wasm.suggest_arguments(...request(source, options), device, global);
}
