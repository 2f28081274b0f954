// Images and samplers. A translated kernel has an image as a buffer of its pixels, and a WGSL kernel as a texture.

import { bytesOf, claimArray, isCount, need, needKnownKeys, product, readBack, roundUp } from "./buffers.js";
import type { Argument, Call, Facts, Parameter, Region, Triple } from "./description.js";
import { regionOfArray } from "./memory.js";
import type { OpenClSampler, Pixels } from "./types.js";

// GPUTextureUsage, which is not a global in Node.
const COPY_SRC = 1;
const COPY_DST = 2;
const TEXTURE_BINDING = 4;
const STORAGE_BINDING = 8;

/** In a copy between a texture and a buffer, each row starts at a multiple of this. */
const ROW_ALIGNMENT = 256;

/** `cl_channel_order` and `cl_channel_type`, by the two halves of a format's name. */
const ORDERS: Record<string, number> = { r: 0x10b0, rg: 0x10b2, rgba: 0x10b5, bgra: 0x10b6 };
const TYPES: Record<string, number> = {
  "8snorm": 0x10d0,
  "16snorm": 0x10d1,
  "8unorm": 0x10d2,
  "16unorm": 0x10d3,
  "8sint": 0x10d7,
  "16sint": 0x10d8,
  "32sint": 0x10d9,
  "8uint": 0x10da,
  "16uint": 0x10db,
  "32uint": 0x10dc,
  "16float": 0x10dd,
  "32float": 0x10de,
};

export interface ImageParameter extends Parameter {
  dimension: GPUTextureViewDimension | "1d-array";
  written?: true;
  isStorage?: true;
}

const isTexture = (value: unknown): value is GPUTexture => !!(value as GPUTexture | undefined)?.createView;

function extentOf({ width, height = 1, depthOrArrayLayers = 1 }: GPUTexture | Pixels): Triple {
  return [width, height, depthOrArrayLayers];
}

/** As in a launch, unsigned channels of 8 or 16 bits are normalised. */
function formatOf(name: string, pixels: Pixels): string {
  const { data, format } = Object(pixels) as Pixels;
  const isWhole = ArrayBuffer.isView(data) && extentOf(pixels).every((size) => isCount(size) && size > 0);
  need(isWhole, `\`${name}\` must be a GPUTexture, or pixels as { data, width, height }`);
  if (format) return format;
  const { length, BYTES_PER_ELEMENT: bytes, [Symbol.toStringTag]: array } = data as Int8Array;
  const order = ["r", "rg", "", "rgba"][length / product(extentOf(pixels)) - 1];
  need(order, `\`${name}\` must have 1, 2 or 4 numbers for each pixel, or a \`format\``);
  const kind = array.startsWith("Float") ? "float" : array.startsWith("Int") ? "sint" : bytes < 4 ? "unorm" : "uint";
  return `${order}${8 * bytes}${kind}`;
}

function regionOfTexture(parameter: ImageParameter, texture: GPUTexture, bytesPerRow: number, call: Call): Region {
  const { name, written } = parameter;
  const usage = written ? COPY_SRC | COPY_DST : COPY_SRC;
  need((texture.usage & usage) === usage, `\`${name}\` needs the usage COPY_SRC${written ? " and COPY_DST" : ""}`);
  const extent = extentOf(texture);
  const size = bytesPerRow * extent[1] * extent[2];
  const rows = { buffer: call.workBuffer(parameter, size), bytesPerRow, rowsPerImage: extent[1] };
  // The pixels that the kernel does not write must stay, so even an output is copied in.
  call.encoder.copyTextureToBuffer({ texture }, rows, extent);
  if (written) call.afterwards.push(() => call.encoder.copyBufferToTexture(rows, { texture }, extent));
  return { name, buffer: rows.buffer, offset: 0, size, written, owner: texture, ownerOffset: 0 };
}

/** The layers of a `1d-array` are its rows. */
function shapeOf({ name, dimension }: ImageParameter, [width, rows, slices]: Triple, rowPitch: number): Facts {
  const flat = { width, height: rows, depth: 1, arraySize: 1, levels: 1, rowPitch, slicePitch: rowPitch * rows };
  if (dimension === "3d") return { ...flat, depth: slices };
  if (dimension === "2d-array") return { ...flat, arraySize: slices };
  need(
    slices === 1 && (dimension !== "1d" || rows === 1),
    `\`${name}\` has too many dimensions for a ${dimension} image`,
  );
  return dimension === "1d-array" ? { ...flat, height: 1, arraySize: rows, slicePitch: rowPitch } : flat;
}

export function readImage(parameter: ImageParameter, given: unknown, call: Call): Argument {
  const { name, written } = parameter;
  const image = given as GPUTexture | Pixels;
  const format = isTexture(image) ? image.format : formatOf(name, image);
  const [, order = "", type = "", bits] = /^([rgba]+)((\d+)[a-z]+)$/.exec(format) ?? [];
  const [channelOrder, channelType] = [ORDERS[order], TYPES[type]];
  need(channelOrder && channelType, `\`${name}\` is in ${format}, a format that an OpenCL image cannot have here`);
  const [extent, pixelBytes] = [extentOf(image), (order.length * Number(bits)) / 8];
  const rowPitch = roundUp(extent[0] * pixelBytes, isTexture(image) ? ROW_ALIGNMENT : 1);
  const region = isTexture(image)
    ? regionOfTexture(parameter, image, rowPitch, call)
    : regionOfArray(name, image.data, written, call);
  const size = rowPitch * extent[1] * extent[2];
  need(region.size === size, `\`${name}\` has ${region.size} bytes, and its pixels take ${size}`);
  const facts = { ...shapeOf(parameter, extent, rowPitch), pixelBytes, channelOrder, channelType };
  return { region: { ...region, isImage: true }, ...facts };
}

function textureOfPixels(parameter: ImageParameter, pixels: Pixels, call: Call): GPUTexture {
  const { name, dimension, written, isStorage } = parameter;
  const [format, size, bytes] = [formatOf(name, pixels) as GPUTextureFormat, extentOf(pixels), bytesOf(pixels.data)];
  claimArray(call, name, bytes, written);
  const texture = call.device.createTexture({
    ...{ format, size, dimension: dimension === "1d" || dimension === "3d" ? dimension : "2d" },
    usage: COPY_SRC | COPY_DST | (isStorage ? STORAGE_BINDING : TEXTURE_BINDING),
  });
  call.temporaries.push(texture);
  const [rowCount, rowsPerImage] = [size[1] * size[2], size[1]];
  const rowBytes = bytes.length / rowCount;
  need(isCount(rowBytes / size[0]), `\`${name}\` has ${bytes.length} bytes, which are not ${size.join(" × ")} pixels`);
  call.device.queue.writeTexture(
    { texture },
    bytes as Uint8Array<ArrayBuffer>,
    { bytesPerRow: rowBytes, rowsPerImage },
    size,
  );
  if (written) {
    const bytesPerRow = roundUp(rowBytes, ROW_ALIGNMENT);
    const buffer = call.workBuffer(parameter, bytesPerRow * rowCount);
    readBack(call, buffer, bytesPerRow * rowCount, `the pixels of \`${name}\``, (rows) => {
      for (let row = 0; row < rowCount; row++) {
        bytes.set(rows.subarray(row * bytesPerRow, row * bytesPerRow + rowBytes), row * rowBytes);
      }
    });
    call.afterwards.push(() =>
      call.encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow, rowsPerImage }, size),
    );
  }
  return texture;
}

/** Anything but a texture or pixels, such as a view, is left for WebGPU to judge. */
export function readTexture(parameter: ImageParameter, given: unknown, call: Call): Argument {
  const texture = (given as Pixels | undefined)?.data ? textureOfPixels(parameter, given as Pixels, call) : given;
  if (!isTexture(texture)) return readHandle(parameter, given);
  const dimension = parameter.dimension as GPUTextureViewDimension;
  return { resource: texture.createView({ dimension, mipLevelCount: parameter.isStorage && 1 }) };
}

export function readHandle({ name }: Parameter, given: unknown): Argument {
  need(typeof (given as GPUSampler | undefined)?.label === "string", `\`${name}\` must be an object of WebGPU's`);
  return { resource: given as GPUBindingResource };
}

/** `CLK_ADDRESS_*` is twice the position here. */
const ADDRESSING = ["none", "clamp-to-edge", "clamp", "repeat", "mirrored-repeat"];
const FILTERS: Record<string, number> = { nearest: 0x10, linear: 0x20 };

export function readSampler({ name }: Parameter, given: unknown): Argument {
  need(!("label" in Object(given)), `\`${name}\` takes settings, since a GPUSampler does not tell its own`);
  needKnownKeys(given, ["normalized", "addressing", "filter"], `\`${name}\``);
  const { normalized, addressing = "clamp-to-edge", filter = "nearest" } = given as OpenClSampler;
  need(ADDRESSING.includes(addressing), `\`${name}.addressing\` must be one of ${ADDRESSING.join(", ")}`);
  need(Object.hasOwn(FILTERS, filter), `\`${name}.filter\` must be nearest or linear`);
  const bits = (normalized ? 1 : 0) | (2 * ADDRESSING.indexOf(addressing)) | FILTERS[filter]!;
  return { bytes: bytesOf(Uint32Array.of(bits)) };
}
