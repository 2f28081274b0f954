// A buffer read as pixels.

import type { TypedArray } from "../../index.js";
import { extremes } from "./values.js";

export interface Layout {
  width: number;
  /** Values for each pixel: 1 is a level, 3 and 4 are a colour. */
  channels: number;
}

/** A ramp whose lightness rises steadily, so that it reads the same without its hues. */
const RAMP = [
  [24, 18, 72],
  [72, 66, 190],
  [40, 160, 170],
  [160, 215, 110],
  [255, 245, 190],
];
const NOT_FINITE = [255, 0, 255];

/** The layout that fills a 2D range exactly, or else a square. `exact` tells whether that is more than a guess. */
export function guessLayout(
  values: TypedArray,
  [width = 1, height = 1]: number[],
  lanes: number,
): Layout & { exact: boolean } {
  const [channels, side] = [values.length / (width * height), Math.sqrt(values.length)];
  // Several scalars for each work-item are more often a matrix than colours, unless they are bytes.
  const mayBeColour = lanes > 1 || values instanceof Uint8Array;
  const isPlane = height > 1 && width > 1;
  const isSquare = isPlane && Number.isInteger(side);
  if (isPlane && (mayBeColour ? [1, 3, 4] : [1]).includes(channels)) return { width, channels, exact: true };
  return { width: Math.ceil(side), channels: 1, exact: isSquare };
}

function rampColour(level: number): number[] {
  if (!Number.isFinite(level)) return NOT_FINITE;
  const position = level * (RAMP.length - 1);
  const [from = [], to = from] = RAMP.slice(Math.floor(position));
  return from.map((part, channel) => part + ((to[channel] ?? 0) - part) * (position % 1));
}

/** Levels are spread over the ramp. Colours run up to 255 for bytes, and otherwise up to 1 or their greatest value. */
export function paint(
  canvas: HTMLCanvasElement,
  values: TypedArray,
  { width, channels }: Layout,
  height: number,
): void {
  const [least, most] = extremes(values);
  const scale = values instanceof Uint8Array ? 1 : 255 / Math.max(1, most);
  const image = new ImageData(width, height);
  const pixels = Math.min(width * height, Math.floor(values.length / channels));
  for (let pixel = 0; pixel < pixels; pixel++) {
    const at = (channel: number): number => Number(values[pixel * channels + channel]);
    const colour =
      channels === 1
        ? rampColour((at(0) - least) / (most - least || 1))
        : [0, 1, 2].map((channel) => at(channel) * scale);
    image.data.set(colour, 4 * pixel);
    image.data[4 * pixel + 3] = 255;
  }
  Object.assign(canvas, { width, height }).getContext("2d")?.putImageData(image, 0, 0);
}
