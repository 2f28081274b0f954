// Lets a page download less, by saying what it will do.

import { findLiveDevice } from "./gpu/live.js";
import { plan } from "./wasm/modules.js";

/**
 * Says that the page will run, check or predict OpenCL C without WebGPU. Called before the first report, it nearly halves
 * the download. Any other call still works, and fetches what it lacks. With `unlessGpu`, it holds only if there is no adapter.
 */
export async function expectSimulation({ unlessGpu = false }: { unlessGpu?: boolean } = {}): Promise<void> {
  if (!unlessGpu || !(await findLiveDevice())) plan.simulates = true;
}
