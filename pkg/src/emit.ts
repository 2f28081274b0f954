// A kernel as standalone WGSL.

import type { EmitResult } from "./bindings/data.js";
import { resolveDevice } from "./device.js";
import type { Source } from "./files.js";
import { request, type InspectOptions } from "./inspect.js";
import { loadFull, withCudaCompiler } from "./wasm/modules.js";

/**
 * Translates one kernel for `device`, which by default is `webgpu` or else `webgpu-baseline`. A device that is not
 * WebGPU's stands for `webgpu-baseline`. It rejects with a `CLError` that holds the diagnostics.
 */
export async function emit(source: Source, options: InspectOptions = {}): Promise<EmitResult> {
  const [core, device] = await Promise.all([loadFull(), resolveDevice(options.device, "webgpu-baseline")]);
  options.signal?.throwIfAborted();
  return withCudaCompiler(() => core.wasm.emit(...request(source, options), device));
}
