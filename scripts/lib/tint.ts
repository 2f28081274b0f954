// Tint, the WGSL compiler of Chrome, as a judge. Dawn's null back end needs no GPU and has every feature.

import { create, globals } from "webgpu";

/** A shader, and perhaps a compute pipeline to make of it. */
export interface Question {
  code: string;
  pipeline?: Omit<GPUProgrammableStage, "module">;
}

/** Tint's errors. There are none for a valid shader and pipeline. */
export interface Verdict {
  moduleError?: string;
  pipelineError?: string;
}

export async function tintDevice(): Promise<{ device: GPUDevice; gpu: GPU }> {
  Object.assign(globalThis, globals);
  const gpu = create(["backend=null"]);
  const adapter = await gpu.requestAdapter();
  if (!adapter) throw new Error("Dawn has no null back end");
  const requiredLimits: Record<string, number> = {};
  for (const name in adapter.limits) {
    const limit: unknown = adapter.limits[name as keyof GPUSupportedLimits];
    if (typeof limit === "number") requiredLimits[name] = limit;
  }
  const requiredFeatures = [...adapter.features] as GPUFeatureName[];
  return { device: await adapter.requestDevice({ requiredFeatures, requiredLimits }), gpu };
}

export async function tintVerdict(device: GPUDevice, { code, pipeline }: Question): Promise<Verdict> {
  const firstLines = (error: GPUError | null) => error?.message.split("\n", 2).join(" ").slice(0, 200);
  device.pushErrorScope("validation");
  const module = device.createShaderModule({ code });
  const moduleError = firstLines(await device.popErrorScope());
  if (moduleError !== undefined || !pipeline) return { moduleError };
  device.pushErrorScope("validation");
  device.createComputePipeline({ layout: "auto", compute: { module, ...pipeline } });
  return { pipelineError: firstLines(await device.popErrorScope()) };
}
