// An object that looks like a GPUDevice and runs compute passes on the simulator, through `run`.
//
// It validates nothing. What a launch cannot express, such as a render pass, throws `Inexpressible`.

import { inspect, run, type KernelReport, type LaunchArgument } from "clscope";
import { Inexpressible, SimulatedBuffer, SimulatedTexture, bytesOf, samplerArgument } from "./simulated-resources.js";
import type { BufferImage, TextureImage, View } from "./simulated-resources.js";

type Resource =
  | SimulatedBuffer
  | { buffer: SimulatedBuffer; offset?: number; size?: number }
  | SimulatedTexture
  | View
  | { sampler: GPUSamplerDescriptor };
type BindGroup = { binding: number; resource: Resource }[];
type Command = () => unknown;

interface Pipeline {
  source: string;
  entryPoint?: string;
  overrides?: Record<string, number>;
  kernel?: KernelReport;
}

/** An argument, and what to do with its contents after the launch. */
function bind(resource: Resource): [LaunchArgument, ((data: ArrayBufferView) => void)?] {
  if ("sampler" in resource) return [samplerArgument(resource.sampler)];
  if (resource instanceof SimulatedTexture) return bind(resource.createView());
  if ("texture" in resource) return resource.texture.bind(resource);
  if (resource instanceof SimulatedBuffer) return bind({ buffer: resource });
  const { buffer, offset = 0, size = buffer.size - offset } = resource;
  const data = buffer.bytes.subarray(offset, offset + size);
  return [{ buffer: "uchar", data }, (result) => data.set(bytesOf(result))];
}

async function kernelOf({ source, entryPoint, overrides = {} }: Pipeline): Promise<KernelReport> {
  const options = Object.entries(overrides).map(([name, value]) => `-D${name}=${Number(value)}`);
  const report = await inspect(source, { language: "wgsl", options: options.join(" "), device: "simulator" });
  const kernel = report.kernels.find(({ name }) => name === (entryPoint ?? name));
  if (!kernel) throw new Error(`refused: ${report.diagnostics.find(({ severity }) => severity !== "note")?.message}`);
  return kernel;
}

async function dispatch(pipeline: Pipeline, groups: BindGroup[], counts: number[]): Promise<void> {
  const kernel = (pipeline.kernel ??= await kernelOf(pipeline));
  const bound = kernel.argLayouts.map(({ binding: at }) => {
    const entry = at && groups[at.group]?.find(({ binding }) => binding === at.binding);
    if (!entry) throw new Error("the kernel has an argument that the test does not bind");
    return bind(entry.resource);
  });
  const local = kernel.info.CL_KERNEL_COMPILE_WORK_GROUP_SIZE?.value as number[];
  const { source, overrides } = pipeline;
  const [global, args] = [local.map((size, axis) => size * (counts[axis] ?? 1)), bound.map(([argument]) => argument)];
  const result = await run(
    { source, language: "wgsl", overrides, kernel: kernel.name, global, local, args },
    { device: "simulator" },
  );
  result.args.forEach((contents, index) => contents && bound[index]?.[1]?.(contents.data));
}

function refuse(what: string): () => never {
  return () => {
    throw new Inexpressible(what);
  };
}

function createCommandEncoder(): object {
  const commands: Command[] = [];
  const later =
    <Arguments extends unknown[]>(command: (...given: Arguments) => unknown) =>
    (...given: Arguments) =>
      void commands.push(() => command(...given));
  const beginComputePass = () => {
    const groups: BindGroup[] = [];
    let pipeline: Pipeline;
    return {
      setPipeline: later((chosen: Pipeline) => (pipeline = chosen)),
      setBindGroup: later((index: number, group: BindGroup) => (groups[index] = group)),
      dispatchWorkgroups: later((...counts: number[]) => dispatch(pipeline, groups, counts)),
      end() {},
    };
  };
  return {
    beginComputePass,
    beginRenderPass: refuse("a render pass"),
    copyBufferToBuffer: later((from: SimulatedBuffer, start: number, to: SimulatedBuffer, at: number, size: number) =>
      to.bytes.set(from.bytes.subarray(start, start + size), at),
    ),
    copyBufferToTexture: later((from: BufferImage, to: TextureImage, size: GPUExtent3D) =>
      to.texture.copy(to, from.buffer.bytes, from, size, "in"),
    ),
    copyTextureToBuffer: later((from: TextureImage, to: BufferImage, size: GPUExtent3D) =>
      from.texture.copy(from, to.buffer.bytes, to, size, "out"),
    ),
    finish: () => commands,
  };
}

/** `like` gives its features and limits. An error of a command goes to `onError`. */
export function simulatedDevice(
  like: Pick<GPUDevice, "features" | "limits" | "adapterInfo">,
  onError: (error: unknown) => void,
): object {
  let done: Promise<unknown> = Promise.resolve();
  let scopes = 0;
  const enqueue = (command: Command) => void (done = done.then(command).catch(onError));
  const createComputePipeline = ({
    compute,
  }: {
    compute: { module: string; entryPoint?: string; constants?: Record<string, number> };
  }) => {
    const pipeline: Pipeline = { source: compute.module, entryPoint: compute.entryPoint, overrides: compute.constants };
    return { ...pipeline, getBindGroupLayout: () => ({}) };
  };
  const queue = {
    submit: (buffers: Command[][]) => buffers.flat().forEach(enqueue),
    writeBuffer(buffer: SimulatedBuffer, at: number, data: ArrayBufferView | ArrayBuffer) {
      const copy = bytesOf(data).slice();
      enqueue(() => buffer.bytes.set(copy, at));
    },
    writeTexture(to: TextureImage, data: ArrayBufferView, layout: GPUTexelCopyBufferLayout, size: GPUExtent3D) {
      const copy = bytesOf(data).slice();
      enqueue(() => to.texture.copy(to, copy, layout, size, "in"));
    },
    onSubmittedWorkDone: () => done,
  };
  return {
    ...like,
    queue,
    lost: new Promise(() => {}),
    pushErrorScope: () => void scopes++,
    popErrorScope: () =>
      scopes > 0 && scopes-- ? Promise.resolve(null) : Promise.reject(new DOMException("no scope", "OperationError")),
    createBuffer: (descriptor: GPUBufferDescriptor) => new SimulatedBuffer(descriptor, () => done),
    createTexture: (descriptor: GPUTextureDescriptor) => new SimulatedTexture(descriptor),
    createSampler: (sampler: GPUSamplerDescriptor = {}) => ({ sampler }),
    createShaderModule: ({ code }: GPUShaderModuleDescriptor) => code,
    createBindGroupLayout: () => ({}),
    createPipelineLayout: () => ({}),
    createBindGroup: ({ entries }: { entries: BindGroup }) => entries,
    createComputePipeline,
    createComputePipelineAsync: (descriptor: Parameters<typeof createComputePipeline>[0]) =>
      Promise.resolve(createComputePipeline(descriptor)),
    createRenderPipeline: refuse("a render pass"),
    importExternalTexture: refuse("a video frame"),
    createCommandEncoder,
    destroy() {},
  };
}
