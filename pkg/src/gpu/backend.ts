// Hands an existing GPUDevice to wgpu, which can only request devices and make buffers of its own.

import { toCLError } from "../objects/error.js";
import type { Core } from "../wasm/core.js";
import type { LiveDevice } from "./live.js";

/** `LiveBackend` of `src/web/gpu.rs`. Passing it to an export consumes it. */
export interface LiveBackend {
  free(): void;
}

/** The device, but for one thing: after `adopt(buffer)`, the next `createBuffer` gives that buffer. */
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

export async function openBackend(core: Core, { device, facts }: LiveDevice): Promise<LiveBackend> {
  const adapter = { requestDevice: () => Promise.resolve(adopting(device)) };
  const gpu = { requestAdapter: () => Promise.resolve(adapter) };
  try {
    return await core.call<Promise<LiveBackend>>("open_backend", gpu, { adapter: facts });
  } catch (thrown) {
    throw toCLError(thrown);
  }
}
