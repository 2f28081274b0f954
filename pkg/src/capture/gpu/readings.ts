// For each kind of resource: how a launch describes it, and how its contents are read.

import type { ImageArgument } from "../../launch-arguments.js";
import { copyShader, type Copier } from "./copier.js";
import { BUFFER, TEXTURE } from "./flags.js";
import type { BufferRange, Resource, VideoFrameTexture, View } from "./objects.js";
import { componentType, RGBA_FLOATS, texelBytes, texelLayout, texelWords, type TexelLayout } from "./texels.js";

/** Plain data, which keeps none of the app's objects alive. */
export type Description =
  | { kind: "buffer" }
  | { kind: "image"; image: ImageArgument }
  | { kind: "sampler"; descriptor: GPUSamplerDescriptor }
  | { kind: "refused"; reason: string };

export interface Reading {
  description: Description;
  contents?: {
    /** Of the buffer that `copy` fills. */
    bytes: number;
    isWritable: boolean;
    copy(encoder: GPUCommandEncoder, target: GPUBuffer): void;
    /** If set, only this many bytes of each word count. */
    bytesPerWord?: number;
  };
}

const refused = (reason: string): Reading => ({ description: { kind: "refused", reason } });

function bufferReading(range: BufferRange, copier: Copier): Reading {
  const { buffer, offset, size } = range;
  // Only a uniform of `f16`s can end in half a word.
  const bytes = 4 * Math.min(Math.ceil(size / 4), Math.floor((buffer.size - offset) / 4));
  if (!(bytes > 0)) return refused("has no whole word");
  const copy = (encoder: GPUCommandEncoder, target: GPUBuffer): void =>
    copier.copyBuffer(encoder, { ...range, size: bytes }, target);
  return { description: { kind: "buffer" }, contents: { bytes, isWritable: !!(buffer.usage & BUFFER.STORAGE), copy } };
}

/** For each dimension: the coordinates of the texel `at`, and the view's size as three numbers, given its `sides`. */
const ADDRESSING = {
  "1d": ["at.x", "vec3u(sides, 1, 1)"],
  "2d": ["at.xy", "vec3u(sides, 1)"],
  "2d-array": ["at.xy, at.z", "vec3u(sides, textureNumLayers(source))"],
  "3d": ["at", "sides"],
};

/** Mip levels follow each other, as in a launch. Only a sampled texture's type takes a level. */
function textureShader(type: string, dimension: keyof typeof ADDRESSING, layout: TexelLayout): string {
  const [[coordinates, size], words] = [ADDRESSING[dimension], texelWords(layout)];
  const [levels, level] = /storage|external/.test(type) ? ["1u", ""] : ["textureNumLevels(source)", ", level"];
  const stores = words.map((word, index) => `copy[(start + i) * ${words.length} + ${index}] = ${word};`);
  return copyShader(
    `var source: ${type}`,
    `var start = 0u;
    for (var level = 0u; level < ${levels}; level++) {
      let sides = textureDimensions(source${level});
      let size = ${size};
      let count = size.x * size.y * size.z;
      for (var i = first; i < count; i += stride) {
        let at = vec3u(i % size.x, i / size.x % size.y, i / (size.x * size.y));
        let texel = textureLoad(source, ${coordinates}${level});
        ${stores.join("\n")}
      }
      start += count;
    }`,
  );
}

interface ImageSource {
  image: Pick<ImageArgument, "size" | "levels"> & { image: keyof typeof ADDRESSING };
  layout: TexelLayout;
  /** In all levels. */
  texels: number;
  /** As WGSL declares it. */
  type: string;
  isWritable: boolean;
  bind(): GPUBindingResource;
}

function imageReading(source: ImageSource, copier: Copier): Reading {
  const { image, layout, texels, type, isWritable } = source;
  const each = texelBytes(layout);
  const bytes = texels * Math.max(each, 4);
  if (!(bytes > 0)) return refused("has no texels");
  for (const name of ["maxStorageBufferBindingSize", "maxBufferSize"] as const) {
    const limit = copier.device.limits[name];
    if (bytes > limit) return refused(`takes ${bytes} bytes, and the device's \`${name}\` is ${limit}`);
  }
  const copy = (encoder: GPUCommandEncoder, target: GPUBuffer): void =>
    copier.copyWith(encoder, textureShader(type, image.image, layout), source.bind(), target);
  return {
    description: { kind: "image", image: { ...image, order: layout.order, type: layout.type } },
    contents: { bytes, isWritable, copy, bytesPerWord: each < 4 ? each : undefined },
  };
}

/** By "resolving GPUTextureViewDescriptor defaults" in WebGPU's specification. A cube is an array of its faces. */
function extentOf({ texture, descriptor }: View): Pick<ImageSource, "image" | "texels"> {
  const { width, height, depthOrArrayLayers: depth } = texture;
  const {
    baseMipLevel = 0,
    baseArrayLayer = 0,
    mipLevelCount: levels = texture.mipLevelCount - baseMipLevel,
  } = descriptor;
  const dimension = descriptor.dimension ?? (texture.dimension === "2d" && depth > 1 ? "2d-array" : texture.dimension);
  const layers = descriptor.arrayLayerCount ?? (dimension === "cube" ? 6 : depth - baseArrayLayer);
  const image = dimension === "cube" || dimension === "cube-array" ? "2d-array" : dimension;
  const sizeAt = (level: number): number[] => {
    const sides = { "1d": [width], "3d": [width, height, depth] }[image as string] ?? [width, height];
    return [
      ...sides.map((side) => Math.max(1, side >> (baseMipLevel + level))),
      ...(image === "2d-array" ? [layers] : []),
    ];
  };
  const counts = Array.from({ length: Math.min(levels, texture.mipLevelCount) }, (_, level) =>
    sizeAt(level).reduce((a, b) => a * b),
  );
  return { image: { image, size: sizeAt(0), levels }, texels: counts.reduce((a, b) => a + b, 0) };
}

const hasReadOnlyStorage = (): boolean =>
  globalThis.navigator?.gpu?.wgslLanguageFeatures?.has("readonly_and_readwrite_storage_textures") ?? true;

const isPlainLevel = ({ swizzle = "rgba" }: GPUTextureViewDescriptor, levels = 1): boolean =>
  levels === 1 && swizzle === "rgba";

function viewReading(view: View, shader: string, copier: Copier): Reading {
  const { texture, descriptor } = view;
  if (texture.sampleCount > 1) return refused("is multisampled, and a launch has one sample for each texel");
  if (texture.textureBindingViewDimension === "cube")
    return refused("is a cube, whose texels compatibility mode hides");
  const [format, usage] = [descriptor.format ?? texture.format, descriptor.usage || texture.usage];
  // The type of a storage texture names its format.
  const isWritable = !!(usage & TEXTURE.STORAGE_BINDING) && shader.includes(format);
  const [layout, extent] = [texelLayout(format, descriptor, isWritable), extentOf(view)];
  const dimension = extent.image.image;
  const maySample = !!(usage & TEXTURE.TEXTURE_BINDING);
  const hasStorageReads = format !== "bgra8unorm" && hasReadOnlyStorage();
  // Compatibility mode lets a storage binding have one layer of many, and not a sampled one.
  const isSampled = maySample && !(isWritable && hasStorageReads && isPlainLevel(descriptor, extent.image.levels));
  if (!maySample && !hasStorageReads) {
    // The app's shader cannot read it either, so it may as well start as zeros.
    return { description: { kind: "image", image: { ...extent.image, order: layout.order, type: layout.type } } };
  }
  const shape = dimension.replace("-", "_");
  const type = isSampled ? `texture_${shape}<${componentType(layout)}>` : `texture_storage_${shape}<${format}, read>`;
  const arrayLayerCount = dimension === "2d-array" ? extent.image.size[2] : undefined;
  const bind = (): GPUTextureView => texture.createView({ ...descriptor, dimension, arrayLayerCount });
  return imageReading({ ...extent, layout, type, isWritable, bind }, copier);
}

function frameReading({ texture, size }: VideoFrameTexture, copier: Copier): Reading {
  const extent = { image: { image: "2d", size } as const, texels: size[0] * size[1] };
  const source = { layout: RGBA_FLOATS, type: "texture_external", isWritable: false, bind: () => texture };
  return imageReading({ ...extent, ...source }, copier);
}

/** `shader` is the text of the one that the resource is bound to. */
export function readingOf(resource: Resource | undefined, shader: string, copier: Copier): Reading {
  switch (resource?.kind) {
    case undefined:
      return refused("was made before the capture began");
    case "buffer":
      return bufferReading(resource, copier);
    case "view":
      return viewReading(resource, shader, copier);
    case "external":
      return frameReading(resource, copier);
    case "sampler":
      return { description: resource };
  }
}
