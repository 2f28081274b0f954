// A picture's pixels as the numbers of a buffer, and back. Levels are taken as they are stored, with no colour conversion.

import type { ScalarType } from "../bindings/data.js";
import type { TypedArray } from "../launch-arguments.js";
import type { Pixels } from "./file-value.js";
import { ARRAYS, counted, fitted, isFloat, sizeOf, type Value } from "./numbers.js";

export interface Picture {
  width: number;
  height: number;
  /** Grey, grey and alpha, RGB or RGBA. */
  channels: number;
  /** Row by row from the top. Alpha is not multiplied in. */
  data: Uint8Array | Uint16Array;
}

export const NUMBERS_IN_PIXEL: Record<Pixels, number> = { grey: 1, rgb: 3, rgba: 4, packed: 1 };

/** A photo of 50 megapixels fits, and as `float4`s stays within a launch's memory. */
const MAX_PIXELS = 2 ** 26;
/** ITU-R BT.601, as in Pillow and OpenCV. */
const LUMA = [0.299, 0.587, 0.114] as const;

export function checkSize(width: number, height: number): void {
  if (width * height > MAX_PIXELS)
    throw new Error(`It has ${width} × ${height} pixels, and the limit is ${counted(MAX_PIXELS, "pixel")}.`);
}

const whiteOf = ({ data }: Picture): number => (data instanceof Uint8Array ? 0xff : 0xffff);

/** Reads channel 0 to 3 of RGBA at a pixel, whatever the picture stores. */
export function channelReader(picture: Picture): (pixel: number, channel: number) => number {
  const { data, channels } = picture;
  const white = whiteOf(picture);
  return (pixel, channel) => {
    if (channel < 3) return data[pixel * channels + (channels < 3 ? 0 : channel)]!;
    return channels % 2 ? white : data[(pixel + 1) * channels - 1]!;
  };
}

/** The fewest channels that lose nothing. A browser's decoder gives four for every file. */
export function ownPixels(picture: Picture): Pixels {
  const [at, white] = [channelReader(picture), whiteOf(picture)];
  let isGrey = true;
  for (let pixel = 0; pixel < picture.width * picture.height; pixel++) {
    if (at(pixel, 3) !== white) return "rgba";
    isGrey &&= at(pixel, 0) === at(pixel, 1) && at(pixel, 0) === at(pixel, 2);
  }
  return isGrey ? "grey" : "rgb";
}

/** Floats run from 0 to 1, and integers are the stored levels. */
export function pictureNumbers(picture: Picture, pixels: Pixels, type: ScalarType, notes: string[]): TypedArray {
  const isPacked = pixels === "packed";
  if (isPacked && type !== "uint" && type !== "int")
    throw new Error(`Packed pixels need a 32-bit integer, not ${type}.`);
  const [at, white] = [channelReader(picture), whiteOf(picture)];
  const isReduced = white > 0xff && (isPacked || sizeOf(type) === 1);
  if (isReduced) notes.push("Its levels of 16 bits were rounded to 8.");
  const own = ownPixels(picture);
  if (pixels === "grey" && own !== "grey") notes.push("It was turned to grey.");
  if (pixels === "rgb" && own === "rgba") notes.push("Its transparency was left out.");

  const [count, channels] = [picture.width * picture.height, isPacked ? 4 : NUMBERS_IN_PIXEL[pixels]];
  const levelType = isPacked ? "uchar" : type;
  // Each level is converted once, not once for each pixel.
  const converted = Array.from({ length: white + 1 }, (_, level) =>
    fitted(isFloat(type) ? level / white : isReduced ? Math.round(level / 0x101) : level, levelType),
  );
  const numbers = new ARRAYS[levelType](count * channels);
  for (let pixel = 0; pixel < count; pixel++) {
    for (let channel = 0; channel < channels; channel++) {
      const level =
        channels > 1
          ? at(pixel, channel)
          : Math.round(LUMA[0] * at(pixel, 0) + LUMA[1] * at(pixel, 1) + LUMA[2] * at(pixel, 2));
      const value = converted[level];
      if (value === undefined) throw new Error(`Its level ${level} is not a value of type ${type}.`);
      (numbers as unknown as Value[])[pixel * channels + channel] = value;
    }
  }
  return isPacked ? new ARRAYS[type](numbers.buffer) : numbers;
}

/** Whether 32-bit integers have something in their top byte, where packed pixels keep their alpha. */
export const looksPacked = (values: TypedArray): boolean =>
  (values instanceof Uint32Array && values.some((value) => value >= 2 ** 24)) ||
  (values instanceof Int32Array &&
    values.length > 0 &&
    values.every((value) => value >> 24 === -1) &&
    values.some((value) => value < -0xffff));

/** The inverse of `pictureNumbers`. A level out of range becomes black or white, which `notes` tells. */
export function pictureOf(values: TypedArray, width: number, height: number, pixels: Pixels, notes: string[]): Picture {
  if (pixels === "packed") {
    if (!(values instanceof Uint32Array || values instanceof Int32Array))
      throw new Error("Only 32-bit integers are packed pixels.");
    return { width, height, channels: 4, data: new Uint8Array(values.buffer, values.byteOffset, 4 * width * height) };
  }
  const channels = NUMBERS_IN_PIXEL[pixels];
  const isDeep = values instanceof Uint16Array && values.some((value) => value > 0xff);
  const [data, white] = isDeep
    ? [new Uint16Array(width * height * channels), 0xffff]
    : [new Uint8Array(width * height * channels), 0xff];
  const isFraction = values instanceof Float32Array || values instanceof Float64Array;
  let clamped = 0;
  for (let index = 0; index < data.length; index++) {
    const level = Math.round(Number(values[index]) * (isFraction ? white : 1));
    if (!(level >= 0 && level <= white)) clamped++;
    data[index] = Math.max(0, Math.min(white, level));
  }
  if (clamped) notes.push(`${counted(clamped, "value")} outside 0 to ${isFraction ? 1 : white} had to be clamped.`);
  return { width, height, channels, data };
}
