// A struct's bytes, in a launch's hexadecimal, as 32-bit numbers that people can read and type.

import { parseValue, valueText } from "./values.js";

/** Below this magnitude an integer's bits, read as a float, would be subnormal or NaN, so an integer is meant. */
const SMALL = 2 ** 23;

/** Each word as an integer or a float, whichever is likelier. Both read back as the same bits. */
export function wordsOf(hex: string): string[] {
  const { buffer } = Uint8Array.from(hex.match(/../g) ?? [], (byte) => parseInt(byte, 16));
  const floats = new Float32Array(buffer);
  return Array.from(new Int32Array(buffer), (integer, index) => {
    const float = floats[index];
    if (Math.abs(integer) < SMALL || !float || !Number.isFinite(float)) return String(integer);
    return valueText(floats, index).replace(/^-?\d+$/, "$&.0");
  });
}

/** Gives `undefined` if one of `words` is no number of 32 bits. */
export function hexOfWords(words: string[]): string | undefined {
  const view = new DataView(new ArrayBuffer(4 * words.length));
  for (const [index, word] of words.entries()) {
    const isInteger = /^([-+]?\d+|0x.*)$/i.test(word);
    const value = parseValue(word, isInteger ? (word.startsWith("-") ? "int" : "uint") : "float");
    if (value === undefined) return undefined;
    view[isInteger ? "setInt32" : "setFloat32"](4 * index, Number(value), true);
  }
  return Array.from(new Uint8Array(view.buffer), (byte) => byte.toString(16).padStart(2, "0")).join("");
}
