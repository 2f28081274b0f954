// Names one number of a result, for the debugger to find the store that wrote it.

import type { Rows } from "../../data/rows.js";
import type { ResultElement } from "../debug/hooks.js";

/** `number` counts through the numbers of `rows`, item by item. An image has `channels` of them in each pixel. */
export function resultElement(buffer: string, rows: Rows, number: number, channels = 1): ResultElement {
  const { slots } = rows;
  const [item, slot] = [Math.floor(number / slots.length / channels), slots[number % slots.length]!];
  const label = `${buffer}[${item}]${slot.name && !slot.name.startsWith("[") ? "." : ""}${slot.name}`;
  // Structs are a list of objects in the result, and all else one list of numbers.
  const choice = rows.isStruct ? { buffer, index: item, member: slot.path } : { buffer, index: number };
  return { choice, item, label };
}
