// The buffers, textures and samplers of the simulated GPUDevice, and how each becomes an argument of a launch.

import { Float16Array } from "@petamoriken/float16";
import type { LaunchArgument } from "clscope";
import { lostSettings, samplerOf } from "../../../pkg/src/capture/sampler.js";

/** A test needs something that a launch has no way to say. */
export class Inexpressible extends Error {}

export const bytesOf = (data: ArrayBufferView | ArrayBuffer): Uint8Array =>
  ArrayBuffer.isView(data) ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength) : new Uint8Array(data);

export class SimulatedBuffer {
  readonly bytes: Uint8Array<ArrayBuffer>;
  readonly size: number;
  readonly usage: number;
  readonly mapAsync: () => Promise<unknown>;

  constructor({ size, usage }: GPUBufferDescriptor, whenIdle: () => Promise<unknown>) {
    [this.bytes, this.size, this.usage, this.mapAsync] = [new Uint8Array(size), size, usage, whenIdle];
  }

  /** Only the whole buffer can be mapped for writing. */
  getMappedRange(offset = 0, size = this.size - offset): ArrayBuffer {
    return size === this.size ? this.bytes.buffer : this.bytes.buffer.slice(offset, offset + size);
  }

  unmap(): void {}
  destroy(): void {}
}

export type View = GPUTextureViewDescriptor & { texture: SimulatedTexture };
export type BufferImage = GPUTexelCopyBufferLayout & { buffer: SimulatedBuffer };
export interface TextureImage {
  texture: SimulatedTexture;
  mipLevel?: number;
  origin?: GPUOrigin3D;
}

type Triple = [number, number, number];

const CHANNELS = {
  "8unorm": ["UNORM_INT8", Uint8Array],
  "8snorm": ["SNORM_INT8", Int8Array],
  "8uint": ["UNSIGNED_INT8", Uint8Array],
  "8sint": ["SIGNED_INT8", Int8Array],
  "16unorm": ["UNORM_INT16", Uint16Array],
  "16snorm": ["SNORM_INT16", Int16Array],
  "16uint": ["UNSIGNED_INT16", Uint16Array],
  "16sint": ["SIGNED_INT16", Int16Array],
  "16float": ["HALF_FLOAT", Float16Array],
  "32uint": ["UNSIGNED_INT32", Uint32Array],
  "32sint": ["SIGNED_INT32", Int32Array],
  "32float": ["FLOAT", Float32Array],
} as const;

/** A launch has these only as storage textures, in raw words. */
const PACKED = ["rgb10a2unorm", "rgb10a2uint", "rg11b10ufloat"];

function imageFormat({ format, usage }: GPUTextureDescriptor) {
  const name = PACKED.includes(format) && usage & GPUTextureUsage.STORAGE_BINDING ? "r32uint" : format;
  const [, order, channel] = /^(r|rg|rgba|bgra|depth)(\d+[a-z]+)$/.exec(name) ?? [];
  if (!order || !channel || !(channel in CHANNELS)) throw new Inexpressible("a format that OpenCL's images lack");
  const [type, Channels] = CHANNELS[channel as keyof typeof CHANNELS];
  const pixelBytes = Channels.BYTES_PER_ELEMENT * (order === "depth" ? 1 : order.length);
  return { order: order.toUpperCase(), type, Channels, pixelBytes };
}

function triple(given: GPUExtent3D | GPUOrigin3D, missing: number): Triple {
  const named = given as GPUExtent3DDict & GPUOrigin3DDict;
  const parts =
    Symbol.iterator in given
      ? [...given]
      : [named.width ?? named.x, named.height ?? named.y, named.depthOrArrayLayers ?? named.z];
  return [parts[0] ?? missing, parts[1] ?? missing, parts[2] ?? missing];
}

export class SimulatedTexture {
  readonly width: number;
  readonly height: number;
  readonly depthOrArrayLayers: number;
  readonly dimension: GPUTextureDimension;
  readonly format: GPUTextureFormat;
  readonly mipLevelCount: number;
  readonly usage: number;
  readonly sampleCount = 1;
  private readonly pixel: ReturnType<typeof imageFormat>;
  private readonly levels: Uint8Array[];

  constructor(descriptor: GPUTextureDescriptor) {
    if ((descriptor.sampleCount ?? 1) > 1) throw new Inexpressible("a texel whose samples differ");
    [this.width, this.height, this.depthOrArrayLayers] = triple(descriptor.size, 1);
    [this.dimension, this.mipLevelCount] = [descriptor.dimension ?? "2d", descriptor.mipLevelCount ?? 1];
    [this.format, this.usage, this.pixel] = [descriptor.format, descriptor.usage, imageFormat(descriptor)];
    const bytesAt = (level: number) => this.sizeAt(level).reduce((bytes, size) => bytes * size, this.pixel.pixelBytes);
    this.levels = Array.from({ length: this.mipLevelCount }, (_, level) => new Uint8Array(bytesAt(level)));
  }

  private sizeAt(level: number): Triple {
    const halved = (size: number) => Math.max(1, size >> level);
    return [
      halved(this.width),
      halved(this.height),
      this.dimension === "3d" ? halved(this.depthOrArrayLayers) : this.depthOrArrayLayers,
    ];
  }

  createView(descriptor: GPUTextureViewDescriptor = {}): View {
    return { ...descriptor, texture: this };
  }

  copy(
    { mipLevel = 0, origin = [] }: TextureImage,
    bytes: Uint8Array,
    layout: GPUTexelCopyBufferLayout,
    size: GPUExtent3D,
    direction: "in" | "out",
  ): void {
    const [[x, y, z], [columns, rows, slices], [width, height]] = [
      triple(origin, 0),
      triple(size, 1),
      this.sizeAt(mipLevel),
    ];
    const [{ offset = 0, bytesPerRow = 0, rowsPerImage = rows }, { pixelBytes }] = [layout, this.pixel];
    const rowAt = (all: Uint8Array, start: number) => all.subarray(start, start + columns * pixelBytes);
    for (let slice = 0; slice < slices; slice++) {
      for (let row = 0; row < rows; row++) {
        const inside = rowAt(this.levels[mipLevel]!, (x + width * (y + row + height * (z + slice))) * pixelBytes);
        const outside = rowAt(bytes, offset + (row + slice * rowsPerImage) * bytesPerRow);
        if (direction === "in") inside.set(outside);
        else outside.set(inside);
      }
    }
  }

  /** The view as an image, and what to do with its first level after the launch. */
  bind(view: GPUTextureViewDescriptor): [LaunchArgument, (data: ArrayBufferView) => void] {
    const { baseMipLevel = 0, baseArrayLayer = 0, mipLevelCount: levels = this.mipLevelCount - baseMipLevel } = view;
    const dimension =
      view.dimension ?? (this.dimension === "2d" && this.depthOrArrayLayers > 1 ? "2d-array" : this.dimension);
    const layers =
      view.arrayLayerCount ?? { "2d": 1, cube: 6 }[dimension as string] ?? this.depthOrArrayLayers - baseArrayLayer;
    const parts = this.levels.slice(baseMipLevel, baseMipLevel + levels).map((level) => {
      const layerBytes = level.length / this.depthOrArrayLayers;
      return dimension === "3d"
        ? level
        : level.subarray(baseArrayLayer * layerBytes, (baseArrayLayer + layers) * layerBytes);
    });
    const [{ order, type, Channels }, [width, height, depth]] = [this.pixel, this.sizeAt(baseMipLevel)];
    const image: string = dimension.startsWith("cube") ? "2d-array" : dimension;
    const size = { "1d": [width], "2d": [width, height], "3d": [width, height, depth] }[image] ?? [
      width,
      height,
      layers,
    ];
    const { buffer } = new Uint8Array(Buffer.concat(parts));
    const channels = new (Channels as new (buffer: ArrayBuffer) => ArrayLike<number> & ArrayBufferView)(buffer);
    // Launches take and give halves as floats.
    const isHalf = Channels === Float16Array;
    const keep = (data: ArrayBufferView) => {
      if (this.usage & GPUTextureUsage.STORAGE_BINDING)
        parts[0]!.set(bytesOf(isHalf ? new Float16Array(data as Float32Array).buffer : data));
    };
    return [
      { image, size, order, type, levels, data: isHalf ? Float32Array.from(channels) : channels } as LaunchArgument,
      keep,
    ];
  }

  destroy(): void {}
}

export function samplerArgument(descriptor: GPUSamplerDescriptor): LaunchArgument {
  if (lostSettings(descriptor, "").length) throw new Inexpressible("a clamp on the level that is no multiple of 0.25");
  return { sampler: samplerOf(descriptor) };
}
