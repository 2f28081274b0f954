// Results as JSON, where 64-bit integers, NaN and the infinities are strings.

import { usageError } from "./failure.js";

/** `JSON.stringify` would write 0. */
const NEGATIVE_ZERO = "-0.0";

function element(value: number | bigint): string {
  if (typeof value === "bigint" || !Number.isFinite(value)) return `"${value}"`;
  return Object.is(value, -0) ? NEGATIVE_ZERO : String(value);
}

const isPrimitive = (value: unknown): boolean => typeof value !== "object" || value === null;

/** Indented, with each list of numbers on one line, so that a buffer of a million elements is not a million lines. */
export function toJson(value: unknown, margin = ""): string {
  if (ArrayBuffer.isView(value)) return `[${Array.from(value as Float32Array, element).join(", ")}]`;
  if (typeof value === "number" || typeof value === "bigint") return element(value);
  if (value instanceof ArrayBuffer)
    throw usageError("a file of bare values cannot be printed in a launch. Give it to `run`, or as .npy");
  if (isPrimitive(value)) return JSON.stringify(value ?? null);
  if (value instanceof Error) return toJson(JSON.parse(JSON.stringify(value)), margin);
  const inner = `${margin}  `;
  if (Array.isArray(value)) {
    const items = value.map((item) => toJson(item, inner));
    return value.every(isPrimitive) ? `[${items.join(", ")}]` : `[\n${inner}${items.join(`,\n${inner}`)}\n${margin}]`;
  }
  const fields = Object.entries(value as object)
    .filter(([, field]) => field !== undefined)
    .map(([name, field]) => `${inner}${JSON.stringify(name)}: ${toJson(field, inner)}`);
  return fields.length ? `{\n${fields.join(",\n")}\n${margin}}` : "{}";
}
