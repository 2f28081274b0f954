// An embed's attributes, as changes to its setup.

import { parseSizes } from "../format.js";
import type { Setup } from "../setup.js";

function numbers(attribute: string, text: string, most: number, wanted: string): number[] {
  const sizes = parseSizes(text);
  if (!sizes || sizes.length > most) throw new Error(`${attribute}="${text}" must be ${wanted}.`);
  return sizes;
}

const SIZES = "one to three whole numbers, such as 256 or 16,16";

/** Each property sets the setup's field of the same name. A reader throws if it cannot read the text. */
const READERS = {
  device: (text) => (text.trimStart().startsWith("{") ? (JSON.parse(text) as Setup["device"]) : text),
  kernel: String,
  options: String,
  local: (text) => numbers("local", text, 3, SIZES),
  global: (text) => numbers("global", text, 3, SIZES),
  subGroupSize: (text) => numbers("sub-group-size", text, 1, "a whole number")[0],
  registers(text) {
    const [vector = 0, scalar] = numbers("registers", text, 2, "one or two whole numbers, such as 40 or 40,24");
    return { vector, scalar };
  },
  elements: (text) => numbers("elements", text, 1, "a whole number")[0],
  ptxasLog: String,
  argv: String,
  stdin: String,
} satisfies { [Name in keyof Setup]?: (text: string) => Setup[Name] };

export type Choice = keyof typeof READERS;
export const CHOICES = Object.keys(READERS) as Choice[];

/** What the properties called `names` ask for. An empty one takes the choice back. */
export function choicesOf(embed: Partial<Record<Choice, string>>, names: readonly Choice[]): Partial<Setup> {
  return Object.fromEntries(names.map((name) => [name, embed[name] ? READERS[name](String(embed[name])) : undefined]));
}
