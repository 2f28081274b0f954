// Remembers what WebGPU's objects were made from, since they do not tell. Apps reuse their descriptors, so all is copied.

import { COMPUTE_STAGE, TEXTURE } from "./flags.js";
import { define, intercept, observe } from "./intercept.js";

export interface Pipeline {
  source: string;
  entryPoint?: string;
  constants: Record<string, number>;
  moduleLabel: string;
  /** Absent if the layout was made before the capture began. */
  groups?: "auto" | (GroupLayout | undefined)[];
}

export interface GroupLayout {
  /** Present if the layout is the automatic one of this pipeline. */
  owner?: Pipeline;
  /** By binding. Absent for an automatic layout. */
  entries?: Map<number, { isDynamic: boolean; isForCompute: boolean; isReadOnly: boolean }>;
}

export interface BufferRange {
  kind: "buffer";
  buffer: GPUBuffer;
  offset: number;
  size: number;
}

export interface View {
  kind: "view";
  texture: GPUTexture;
  descriptor: GPUTextureViewDescriptor;
}

export interface VideoFrameTexture {
  kind: "external";
  texture: GPUExternalTexture;
  size: [number, number];
}

export interface Sampler {
  kind: "sampler";
  descriptor: GPUSamplerDescriptor;
}

export type Resource = BufferRange | View | VideoFrameTexture | Sampler;

export interface BindGroup {
  layout?: GroupLayout;
  /** In order of binding, which is the order of dynamic offsets. A resource is absent if it is older than the capture. */
  entries: { binding: number; resource?: Resource }[];
}

export const pipelines = new WeakMap<GPUComputePipeline, Pipeline>();
export const bindGroups = new WeakMap<GPUBindGroup, BindGroup>();
const sources = new WeakMap<GPUShaderModule, string>();
const groupLayouts = new WeakMap<GPUBindGroupLayout, GroupLayout | undefined>();
const pipelineLayouts = new WeakMap<GPUPipelineLayout, (GroupLayout | undefined)[]>();
const resources = new WeakMap<object, Resource>();
const watchedPrototypes = new WeakSet<object>();

function resourceOf(given: GPUBindingResource): Resource | undefined {
  if ("createView" in given) return { kind: "view", texture: given, descriptor: {} };
  if ("mapAsync" in given) return resourceOf({ buffer: given });
  if (!("buffer" in given)) return resources.get(given);
  const { buffer, offset = 0, size = buffer.size - offset } = given;
  return { kind: "buffer", buffer, offset: Math.trunc(offset), size: Math.trunc(size) };
}

function layoutOf({ entries }: GPUBindGroupLayoutDescriptor): GroupLayout {
  const facts = Array.from(entries, ({ binding, visibility, buffer, storageTexture }) => {
    const isWritable = storageTexture ? storageTexture.access !== "read-only" : buffer?.type === "storage";
    const isForCompute = !!(visibility & COMPUTE_STAGE);
    return [Number(binding), { isDynamic: !!buffer?.hasDynamicOffset, isForCompute, isReadOnly: !isWritable }] as const;
  });
  return { entries: new Map(facts) };
}

/** Reads the descriptor now, and gives the function that takes the pipeline once it is there. */
function expectPipeline(descriptor: GPUComputePipelineDescriptor): (made: GPUComputePipeline) => void {
  const { layout, compute } = descriptor;
  const source = sources.get(compute.module);
  if (source === undefined) return () => {};
  const constants = Object.entries(compute.constants ?? {}).map(([key, value]) => [key, Number(value)] as const);
  const groups = layout === "auto" ? layout : pipelineLayouts.get(layout);
  const pipeline: Pipeline = {
    source,
    entryPoint: compute.entryPoint,
    constants: Object.fromEntries(constants),
    moduleLabel: compute.module.label,
    groups,
  };
  return (made) => {
    pipelines.set(made, pipeline);
    observe(made, "getBindGroupLayout", (group, index) => {
      groupLayouts.set(group, groups === "auto" ? { owner: pipeline } : groups?.[index]);
    });
  };
}

/** A canvas makes textures too, so views are watched on the class and not on each texture. */
function watchViews(device: GPUDevice): void {
  const sample = device.createTexture({ size: [1], format: "r8unorm", usage: TEXTURE.TEXTURE_BINDING });
  const prototype = Object.getPrototypeOf(sample) as GPUTexture;
  sample.destroy();
  if (watchedPrototypes.has(prototype)) return;
  watchedPrototypes.add(prototype);
  const original = prototype.createView;
  define(prototype, "createView", function (this: GPUTexture, ...args: [GPUTextureViewDescriptor?]) {
    const view = original.apply(this, args);
    resources.set(view, { kind: "view", texture: this, descriptor: { ...args[0] } });
    return view;
  });
}

export function watchObjects(device: GPUDevice): void {
  watchViews(device);
  observe(device, "createShaderModule", (module, { code }) => sources.set(module, String(code)));
  observe(device, "createBindGroupLayout", (layout, descriptor) => groupLayouts.set(layout, layoutOf(descriptor)));
  observe(device, "createPipelineLayout", (layout, { bindGroupLayouts }) => {
    const groups = Array.from(bindGroupLayouts, (group) => (group ? (groupLayouts.get(group) ?? {}) : undefined));
    pipelineLayouts.set(layout, groups);
  });
  observe(device, "createComputePipeline", (pipeline, descriptor) => expectPipeline(descriptor)(pipeline));
  intercept(device, "createComputePipelineAsync", (create) => (descriptor) => {
    const made = create(descriptor);
    // A descriptor that cannot be read rejects `made`. The new promise leaves that for the app to handle or not.
    const expected = new Promise<(made: GPUComputePipeline) => void>((resolve) => resolve(expectPipeline(descriptor)));
    return Promise.all([made, expected.catch(() => undefined)]).then(([pipeline, remember]) => {
      remember?.(pipeline);
      return pipeline;
    });
  });
  observe(device, "createBindGroup", (group, { layout, entries }) => {
    const read = Array.from(entries, (entry) => ({
      binding: Number(entry.binding),
      resource: resourceOf(entry.resource),
    }));
    bindGroups.set(group, { layout: groupLayouts.get(layout), entries: read.sort((a, b) => a.binding - b.binding) });
  });
  observe(device, "createSampler", (sampler, descriptor) => {
    resources.set(sampler, { kind: "sampler", descriptor: { ...descriptor } });
  });
  // Not every browser has external textures.
  if (!device.importExternalTexture) return;
  observe(device, "importExternalTexture", (texture, { source }) => {
    const size: [number, number] =
      "videoWidth" in source ? [source.videoWidth, source.videoHeight] : [source.displayWidth, source.displayHeight];
    resources.set(texture, { kind: "external", texture, size });
  });
}
