// What the caller of a kernel's function sees.

import type { SamplerSettings } from "../bindings/data.js";

// These merge with WebGPU's and TypeScript's own declarations, and stand in for them in a project that has none.
declare global {
  interface GPUDevice {
    label: string;
  }
  interface GPUBuffer {
    label: string;
    unmap(): undefined;
  }
  interface GPUTexture {
    readonly sampleCount: number;
  }
  interface GPUTextureView {
    label: string;
  }
  interface GPUSampler {
    label: string;
  }
  interface GPUCommandEncoder {
    label: string;
  }
  interface SymbolConstructor {
    readonly dispose: unique symbol;
  }
}

/** A part of a `GPUBuffer`, in bytes. By default it starts at 0 and runs to the end. */
export interface BufferPart {
  buffer: GPUBuffer;
  offset?: number;
  size?: number;
}

/** The memory of a pointer or a binding. An array holds it as the kernel does, with any padding. */
export type Memory<Elements = ArrayBufferView> = GPUBuffer | BufferPart | Elements | DataView;

/** An image in an array, row by row. An `ImageData` is one. */
export interface Pixels {
  data: ArrayBufferView;
  width: number;
  height?: number;
  depthOrArrayLayers?: number;
  /** A `GPUTextureFormat`. By default it follows from `data`: four bytes for each pixel are `rgba8unorm`. */
  format?: string;
}

/** The size of a `local` argument, in bytes or in elements. */
export type LocalSize = { local: number } | { length: number };

/** A sampler of OpenCL C. */
export type OpenClSampler = Pick<SamplerSettings, "normalized" | "addressing" | "filter">;

/** A number for each of one to three dimensions. */
export type CallSizes = number | readonly number[];

/** The work-items of a call, counted as OpenCL or as CUDA does, and where its commands go. */
export type CallOptions = (
  | { global: CallSizes; local?: CallSizes; grid?: undefined; block?: undefined }
  | { grid: CallSizes; block?: CallSizes; global?: undefined; local?: undefined }
) & {
  /** The global id of the first work-item. */
  offset?: CallSizes;
  /** The bytes of CUDA's `extern __shared__`. */
  shared?: number;
  /** The call records its commands here before it returns, and submits nothing. */
  encoder?: GPUCommandEncoder;
  /** Gets what the kernel printed. The default is `console.log`. */
  onPrintf?: (text: string) => void;
};

/** A kernel as a function. Disposing of it frees the GPU memory that it keeps between calls. */
export interface KernelFunction<Arguments = Record<string, unknown>> {
  /** Resolves once the work is submitted or recorded, and any array that the kernel writes has its new contents. */
  (device: GPUDevice, args: Arguments, options: CallOptions): Promise<void>;
  [Symbol.dispose](): void;
}
