// How a texture's texels are stored in a launch's image.
//
// A format that launches have keeps its bits. Any other, such as a compressed or sRGB one, becomes the 32-bit numbers that
// a shader reads from it.

type Encoding = "unorm" | "snorm" | "uint" | "sint" | "float" | "ufloat";

export interface TexelLayout {
  /** As a launch's image has them. */
  order: string;
  type: string;
  /** From the lowest bits up. */
  channels: { component: string; bits: number }[];
  encoding: Encoding;
}

const PLAIN_FORMAT = /^(r|rg|rgba|bgra)(8|16|32)(unorm|snorm|uint|sint|float)$/;

/** The widths of the channels in formats that a launch has as raw words, for storage textures only. */
const PACKED_FORMATS: Partial<Record<GPUTextureFormat, [number[], Encoding]>> = {
  rgb10a2unorm: [[10, 10, 10, 2], "unorm"],
  rgb10a2uint: [[10, 10, 10, 2], "uint"],
  rg11b10ufloat: [[11, 11, 10], "ufloat"],
};

function plain(components: string, bits: number, encoding: Encoding): TexelLayout {
  const prefix = { unorm: "UNORM", snorm: "SNORM", uint: "UNSIGNED", sint: "SIGNED" }[encoding as string];
  return {
    order: components.toUpperCase(),
    type: prefix ? `${prefix}_INT${bits}` : bits === 16 ? "HALF_FLOAT" : "FLOAT",
    channels: Array.from(components, (component) => ({ component, bits })),
    encoding,
  };
}

export const RGBA_FLOATS = plain("rgba", 32, "float");

export function texelLayout(
  format: GPUTextureFormat,
  { aspect, swizzle = "rgba" }: GPUTextureViewDescriptor,
  isStorage: boolean,
): TexelLayout {
  const isStencil = format === "stencil8" || aspect === "stencil-only";
  const wide = isStencil || format.endsWith("uint") ? "uint" : format.endsWith("sint") ? "sint" : "float";
  if (swizzle !== "rgba") return plain("rgba", 32, wide);
  if (format === "depth16unorm") return plain("r", 16, "unorm");
  if (isStencil || format.startsWith("depth")) return plain("r", 32, wide);
  const [widths, packing] = PACKED_FORMATS[format] ?? [];
  if (widths && packing && isStorage) {
    const channels = widths.map((bits, index) => ({ component: "rgba"[index]!, bits }));
    return { ...plain("r", 32, "uint"), channels, encoding: packing };
  }
  const [, components, bits, encoding] = PLAIN_FORMAT.exec(format) ?? [];
  return components ? plain(components, Number(bits), encoding as Encoding) : plain("rgba", 32, wide);
}

export const texelBytes = ({ channels }: TexelLayout): number => channels.reduce((sum, { bits }) => sum + bits, 0) / 8;

/** The type of a component in WGSL. */
export const componentType = ({ encoding }: TexelLayout): string =>
  encoding === "uint" ? "u32" : encoding === "sint" ? "i32" : "f32";

function channelBits(value: string, bits: number, encoding: Encoding): string {
  if (bits === 32) return `bitcast<u32>(${value})`;
  const [mask, half] = [2 ** bits - 1, `pack2x16float(vec2f(${value}, 0))`];
  return {
    unorm: `u32(round(${value} * ${mask}))`,
    snorm: `(u32(i32(round(${value} * ${mask >> 1}))) & ${mask})`,
    uint: value,
    sint: `(u32(${value}) & ${mask})`,
    float: half,
    // A half with no sign and fewer digits.
    ufloat: `(${half} >> ${15 - bits})`,
  }[encoding];
}

/** A WGSL expression for each 32-bit word that holds `texel`. A texel of one or two bytes has a word to itself. */
export function texelWords({ channels, encoding }: TexelLayout): string[] {
  const words: string[][] = [];
  let position = 0;
  for (const { component, bits } of channels) {
    (words[position >> 5] ??= []).push(`(${channelBits(`texel.${component}`, bits, encoding)} << ${position & 31})`);
    position += bits;
  }
  return words.map((parts) => parts.join(" | "));
}
