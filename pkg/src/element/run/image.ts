// A buffer read as pixels, for the screen and for saving.

import type { Pixels } from "../../data/file-value.js";
import { extremes } from "../../data/numbers.js";
import { channelReader, looksPacked, NUMBERS_IN_PIXEL, pictureOf, type Picture } from "../../data/picture.js";
import type { TypedArray } from "../../index.js";

/** `level` spreads the values over a ramp of colours, whatever their range. */
export type PixelForm = Pixels | "level";

export interface Layout {
  width: number;
  form: PixelForm;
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
/** A narrower table is rarely a picture. */
const MIN_PICTURE_SIDE = 8;

export const numbersIn = (form: PixelForm): number => (form === "level" ? 1 : NUMBERS_IN_PIXEL[form]);

/**
 * The layout that `shape` gives, or else a square. `isPicture` tells whether it is more than a guess. `fromPicture` is whether
 * the launch was given one.
 */
export function guessLayout(
  values: TypedArray,
  shape: number[] | undefined,
  lanes: number,
  fromPicture: boolean,
): Layout & { isPicture: boolean } {
  const [height = 0, width = 0, channels = 1] = shape ?? [];
  // Several scalars in each place are more often a matrix than colours, unless they are bytes.
  const isColour = (channels === 3 || channels === 4) && (lanes > 1 || fromPicture || values instanceof Uint8Array);
  if (!width || (channels > 1 && !isColour))
    return { width: Math.ceil(Math.sqrt(values.length)), form: "level", isPicture: false };
  const isPicture = fromPicture || Math.min(width, height) >= MIN_PICTURE_SIDE;
  if (isColour) return { width, form: channels === 3 ? "rgb" : "rgba", isPicture };
  if (!fromPicture) return { width, form: "level", isPicture };
  const [least, most] = extremes(values);
  const isGrey = least >= 0 && most <= (isFraction(values) ? 1.001 : 0xff);
  return { width, form: looksPacked(values) ? "packed" : isGrey ? "grey" : "level", isPicture };
}

const isFraction = (values: TypedArray): boolean => values instanceof Float32Array || values instanceof Float64Array;

export const brief = (value: number): string =>
  value !== 0 && (Math.abs(value) >= 1e7 || Math.abs(value) < 1e-3)
    ? value.toExponential(1)
    : String(Number(value.toPrecision(6)));

function rampPicture(values: TypedArray, width: number, height: number, notes: string[]): Picture {
  const [least, most] = extremes(values);
  if (least <= most)
    notes.push(
      least === most ? `Every finite value is ${brief(least)}.` : `Dark is ${brief(least)}, light is ${brief(most)}.`,
    );
  const data = new Uint8Array(3 * width * height);
  for (let pixel = 0; pixel < Math.min(width * height, values.length); pixel++) {
    const position = ((Number(values[pixel]) - least) / (most - least || 1)) * (RAMP.length - 1);
    const from = RAMP[Math.floor(position)] ?? NOT_FINITE;
    const to = RAMP[Math.floor(position) + 1] ?? from;
    for (let channel = 0; channel < 3; channel++)
      data[3 * pixel + channel] = Math.round(from[channel]! + (to[channel]! - from[channel]!) * (position % 1 || 0));
  }
  return { width, height, channels: 3, data };
}

/** Floats run up to 1, or up to their greatest value if that is far beyond. `notes` gets a key to the colours. */
export function pictureFor(values: TypedArray, { width, form }: Layout, height: number, notes: string[]): Picture {
  if (form === "level") return rampPicture(values, width, height, notes);
  const [, most] = extremes(values);
  const isScaled = isFraction(values) && most > 2;
  if (isScaled) notes.push(`White is ${brief(most)}.`);
  // The last row may be short.
  const whole = new (values.constructor as typeof Float64Array)(width * height * numbersIn(form));
  whole.set((values as Float64Array).subarray(0, whole.length));
  return pictureOf(isScaled ? whole.map((value) => value / most) : whole, width, height, form, notes);
}

/** Alpha is left out, since many kernels write none and would show nothing. */
export function paint(canvas: HTMLCanvasElement, picture: Picture): void {
  const { width, height } = picture;
  const [image, at, shift] = [
    new ImageData(width, height),
    channelReader(picture),
    picture.data instanceof Uint8Array ? 0 : 8,
  ];
  for (let index = 0; index < image.data.length; index++)
    image.data[index] = index % 4 === 3 ? 0xff : at(index >> 2, index % 4) >> shift;
  Object.assign(canvas, { width, height }).getContext("2d")?.putImageData(image, 0, 0);
}
