// Hands an existing GPUDevice to wgpu, which can only request devices and make buffers of its own.

import type { full } from "../bindings/exports.js";
import { toCLError } from "../errors.js";
import type { Core, FullExports } from "../wasm/core.js";
import type { LiveDevice } from "./live.js";

/** A proxy for `device` with one more method: after `adopt(buffer)`, the next `createBuffer` gives that buffer. */
function adopting(device: GPUDevice): object {
  let next: GPUBuffer | undefined;
  const members: Record<PropertyKey, unknown> = {
    // Node's set of features has no `values`.
    features: new Set(device.features),
    adopt: (buffer: GPUBuffer) => void (next = buffer),
    createBuffer(descriptor: GPUBufferDescriptor): GPUBuffer {
      const buffer = next ?? device.createBuffer(descriptor);
      next = undefined;
      return buffer;
    },
  };
  const forward = (name: PropertyKey): unknown => {
    const member: unknown = Reflect.get(device, name);
    return typeof member === "function" ? member.bind(device) : member;
  };
  return new Proxy(members, { get: (_, name) => (members[name] ??= forward(name)) });
}

/** Makes the core's back end for a device. Passing the result to an export consumes it. */
export async function openBackend(
  core: Core<Pick<FullExports, "open_backend">>,
  { device, facts }: LiveDevice,
): Promise<full.LiveBackend> {
  const adapter = { requestDevice: () => Promise.resolve(adopting(device)) };
  const gpu = { requestAdapter: () => Promise.resolve(adapter) };
  try {
    return await core.wasm.open_backend(gpu, { adapter: facts });
  } catch (thrown) {
    throw toCLError(thrown);
  }
}
