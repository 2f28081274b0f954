// A device of Dawn's with WebGPU's default limits and no features, and kernels as the plugin's modules give them.

import { describeKernels } from "clscope";
import { tsImport } from "tsx/esm/api";
import { create, globals } from "webgpu";

// The paths of tsconfig.json would lead it to the package's source, and not to its build.
const importing = { parentURL: import.meta.url, tsconfig: false };
export const { compareWithRun, importFunctions } = await tsImport("../../../scripts/lib/as-function.ts", importing);

export const { GPUBufferUsage: USAGE, GPUTextureUsage: TEXTURE_USAGE } = globals;
// Exported so that it is not collected, which would stop Dawn.
export const gpu = create([]);
export const device = await (await gpu.requestAdapter()).requestDevice();

export const functionsOf = async (source, options = {}) => importFunctions(await describeKernels(source, options));

export function bufferOf(array, usage = USAGE.STORAGE | USAGE.COPY_SRC | USAGE.COPY_DST) {
  const buffer = device.createBuffer({ size: array.byteLength, usage, mappedAtCreation: true });
  new array.constructor(buffer.getMappedRange()).set(array);
  buffer.unmap();
  return buffer;
}

/** `copy` fills a buffer of `size` bytes. */
export async function readWith(size, Elements, copy) {
  const staging = device.createBuffer({ size, usage: USAGE.MAP_READ | USAGE.COPY_DST });
  const encoder = device.createCommandEncoder();
  copy(encoder, staging);
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(globals.GPUMapMode.READ);
  return [...new Elements(staging.getMappedRange())];
}

export const read = (buffer, Elements = Float32Array) =>
  readWith(buffer.size, Elements, (encoder, staging) => encoder.copyBufferToBuffer(buffer, 0, staging, 0, buffer.size));

export const iota = (length, Elements = Float32Array) => Elements.from({ length }, (_, index) => index);
