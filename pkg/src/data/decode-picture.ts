// Decodes a picture's file: PNG anywhere, and in a browser whatever it can show.

import { checkSize, type Picture } from "./picture.js";
import { decodePng, isReadablePng } from "./png.js";

/** WebCodecs gives EXIF's orientation as a clockwise turn and then a mirroring, where the pixels are not yet turned. */
type Frame = VideoFrame & { rotation?: number; flip?: boolean };

/** A canvas would multiply the colours by alpha and lose them, so the pixels are read from a video frame. */
async function framePixels(frame: Frame): Promise<Picture> {
  const stored = new Uint8Array(frame.allocationSize());
  const [plane] = await frame.copyTo(stored);
  const { format, rotation = 0, flip } = frame;
  if (!plane || !format || !/^(RGB|BGR)[AX]$/.test(format))
    throw new Error(`This browser gives its pixels as ${format}.`);
  const { width: across, height: down } = frame.visibleRect!;
  const [width, height] = rotation % 180 ? [down, across] : [across, down];
  const places = [..."RGBA"].map((channel) => format.indexOf(channel)).filter((place) => place >= 0);
  const data = new Uint8Array(width * height * places.length);
  for (let y = 0, next = 0; y < height; y++) {
    for (let column = 0; column < width; column++) {
      const x = flip ? width - 1 - column : column;
      const [u, v] = rotation % 180 ? [y, x] : [x, y];
      const row = rotation === 90 || rotation === 180 ? down - 1 - v : v;
      const start = plane.offset + row * plane.stride + 4 * (rotation >= 180 ? across - 1 - u : u);
      for (const place of places) data[next++] = stored[start + place]!;
    }
  }
  return { width, height, channels: places.length, data };
}

/** `format` is what messages call the file's format. */
export async function decodePicture(bytes: Uint8Array, format: string): Promise<Picture> {
  if (format === "PNG" && isReadablePng(bytes)) return decodePng(bytes);
  const refusal = (reason: string, cause?: unknown): Error =>
    format === "PNG"
      ? new Error(`It is an interlaced PNG of under 8 bits, which ${reason}. Save it without interlacing.`, { cause })
      : new Error(`It is a picture in the ${format} format, which ${reason}. Save it as PNG.`, { cause });
  if (typeof VideoFrame === "undefined") throw refusal("needs a browser with WebCodecs");
  const options = { premultiplyAlpha: "none", colorSpaceConversion: "none" } as const;
  const bitmap = await createImageBitmap(new Blob([bytes as BlobPart]), options).catch((error) => {
    throw refusal("this browser cannot read, or the file is damaged", error);
  });
  let frame: VideoFrame | undefined;
  try {
    checkSize(bitmap.width, bitmap.height);
    return await framePixels((frame = new VideoFrame(bitmap, { timestamp: 0 })));
  } finally {
    frame?.close();
    bitmap.close();
  }
}
