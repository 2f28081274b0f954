// Finds WebGPU, in a browser or through Node's `webgpu` package, and asks it for an adapter.

import { messageOf } from "../errors.js";
import { importNode, isNode } from "../node.js";

/** Dawn stops working when this is collected, so it is kept. */
let nodeGpu: Promise<GPU | string> | undefined;

async function loadDawn(): Promise<GPU | string> {
  try {
    // Dawn would round timestamps to 65 µs, as a browser does for untrusted pages. That is longer than many kernels.
    return (await importNode("webgpu")).create(["disable-dawn-features=timestamp_quantization"]);
  } catch (error) {
    return (error as { code?: string }).code === "ERR_MODULE_NOT_FOUND"
      ? "Node has no WebGPU of its own; install it with `npm install webgpu`"
      : `the \`webgpu\` package failed to load: ${messageOf(error)}`;
  }
}

function findGpu(): GPU | string | Promise<GPU | string> {
  const gpu = (globalThis.navigator as Navigator | undefined)?.gpu;
  if (gpu) return gpu;
  if (isNode()) return (nodeGpu ??= loadDawn());
  return globalThis.isSecureContext === false
    ? "WebGPU needs a secure page; open this one over HTTPS or on localhost"
    : "this browser has no WebGPU";
}

/** A new adapter, or the reason why there is none. */
export async function requestAdapter(): Promise<GPUAdapter | string> {
  const gpu = await findGpu();
  if (typeof gpu === "string") return gpu;
  try {
    const adapter = await gpu.requestAdapter({ powerPreference: "high-performance" });
    return adapter ?? "WebGPU found no adapter; the GPU or its driver is missing, unsupported or switched off";
  } catch (error) {
    return `WebGPU failed to start: ${messageOf(error)}`;
  }
}
