// PNG, through fast-png. A browser's decoder would cut 16 bits to 8, and its encoder loses the colour of translucent
// pixels. This way the page and the command line also get the same numbers.

import { convertIndexedToRgb, decode, encode, type DecodedPng } from "fast-png";
import { viewOf } from "./bytes.js";
import { checkSize, type Picture } from "./picture.js";

/** Where the first chunk, IHDR, has each of its fields. */
const [WIDTH, HEIGHT, DEPTH, INTERLACE] = [16, 20, 24, 28];

/** The library misreads an interlaced file with several pixels in a byte. */
export const isReadablePng = (bytes: Uint8Array): boolean => !(bytes[INTERLACE] && bytes[DEPTH]! < 8);

/** Grey levels of 1, 2 or 4 bits are indices into an even ramp. */
function greyPalette({ depth, transparency }: DecodedPng): number[][] {
  return Array.from({ length: 2 ** depth }, (_, level) => [
    (level * 0xff) / (2 ** depth - 1),
    ...(transparency ? [level === transparency[0] ? 0 : 0xff] : []),
  ]);
}

/** A file with no alpha channel may name one colour as transparent. */
function withAlpha(picture: Picture, transparent: Uint16Array): Picture {
  const { data: colours, channels } = picture;
  const pixels = colours.length / channels;
  const data = new (colours instanceof Uint8Array ? Uint8Array : Uint16Array)(pixels * (channels + 1)).fill(-1);
  for (let pixel = 0; pixel < pixels; pixel++) {
    const colour = colours.subarray(pixel * channels, (pixel + 1) * channels);
    data.set(colour, pixel * (channels + 1));
    if (transparent.every((level, channel) => level === colour[channel])) data[pixel * (channels + 1) + channels] = 0;
  }
  return { ...picture, channels: channels + 1, data };
}

function pictureOfPng(png: DecodedPng): Picture {
  const { width, height, channels, transparency } = png;
  // Beside true colours, a palette is only a hint for displays.
  const palette = channels > 1 ? undefined : (png.palette ?? (png.depth < 8 ? greyPalette(png) : undefined));
  if (palette) return { width, height, channels: palette[0]!.length, data: convertIndexedToRgb({ ...png, palette }) };
  const picture = { width, height, channels, data: png.data as Picture["data"] };
  return transparency ? withAlpha(picture, transparency) : picture;
}

export function decodePng(bytes: Uint8Array): Picture {
  if (bytes.length > INTERLACE) checkSize(viewOf(bytes).getUint32(WIDTH), viewOf(bytes).getUint32(HEIGHT));
  try {
    return pictureOfPng(decode(bytes, { checkCrc: true }));
  } catch (error) {
    throw new Error("It is a PNG file that is damaged or cut short.", { cause: error });
  }
}

export const encodePng = (picture: Picture): Uint8Array =>
  encode({ ...picture, depth: picture.data instanceof Uint8Array ? 8 : 16 });
