// A subtest's arguments: what to pass, and whether what comes back is within the tolerance.

import type { LaunchArgument } from "clscope";
import { ARRAYS, elementsOf } from "../native/launch.js";
import type { ElementName, Elements } from "../native/launch.js";

export interface Argument {
  index: number;
  launch: LaunchArgument;
  /** Where `actual` differs from this argument's values. */
  mismatches(actual: ArrayBufferView): Mismatch[];
}

export interface Mismatch {
  message: string;
  /** piglit's tester takes any number where it expects NaN or infinity, and some tests expect them wrongly. */
  isTolerated: boolean;
}

/** Halves are passed and compared as bits. */
type Element = ElementName | "half";

const FORM =
  /^(\d+)\s+(?:(buffer|image)\s+)?([a-z]+)(\d*)(?:\[(\d+)\])?\s+(.*?)(?:\s+tolerance\s+(\S+)(\s+ulp)?)?(\s+image_.*)?$/;
const FLOAT_BITS = { half: Uint16Array, float: Uint32Array, double: BigUint64Array };

/** `isLocal` tells whether the kernel takes the argument with some index in local memory. */
export function parseArgument(text: string, isLocal: (index: number) => boolean): Argument {
  const index = Number.parseInt(text);
  const field = (name: string): string => new RegExp(`${name}\\s+(\\S+)`).exec(text)?.[1] ?? "";
  const input = (launch: LaunchArgument): Argument => ({ index, launch, mismatches: () => [] });
  if (/^\d+\s+sampler\s/.test(text)) {
    const [addressing, filter] = ["addressing_mode", "filter_mode"].map((name) =>
      field(name).toLowerCase().replaceAll("_", "-"),
    );
    return input({ sampler: { normalized: field("normalized_coords") === "1", addressing, filter } } as LaunchArgument);
  }
  const [, , kind, name, width, length = "1", listed, tolerance = "0", inUlp] = FORM.exec(text) ?? [];
  if (name === undefined || listed === undefined || !(name === "half" || name in ARRAYS))
    throw new Error(`cannot read the argument ${text}`);
  const element = name as Element;
  const stored = element === "half" ? "ushort" : element;
  const size = [Number(field("image_width")), Number(field("image_height"))];
  const [lanes, stride] = [Number(width || 1), width === "3" ? 4 : Number(width || 1)];
  const count = stride * (kind === "image" ? size.reduce((a, b) => a * b) : Number(length));
  if (listed === "NULL")
    return input(isLocal(index) ? { local: count * ARRAYS[stored].BYTES_PER_ELEMENT } : { null: true });

  const data = parseValues(listed, element, { count, lanes, stride });
  if (kind === undefined) return input({ bytes: Buffer.from(data.buffer).toString("hex") });
  const format = { order: field("image_channel_order"), type: field("image_channel_data_type") };
  const launch = (
    kind === "image" ? { image: field("image_type"), size, ...format, data } : { buffer: stored, data }
  ) as LaunchArgument;
  const mismatches = (view: ArrayBufferView): Mismatch[] => {
    const actual = new ARRAYS[stored](new Uint8Array(view.buffer, view.byteOffset, view.byteLength).slice().buffer);
    const distance = inUlp || element === "half" ? bitDistances(element, actual, data) : undefined;
    return [...data.keys()].flatMap((at) => {
      const [got = NaN, wanted = NaN] = [actual[at], data[at]];
      if (at % stride >= lanes || isSame(got, wanted, element)) return [];
      const error = distance?.(at) ?? (typeof got === "bigint" ? Number(got - BigInt(wanted)) : got - Number(wanted));
      if (Math.abs(error) <= Number(tolerance)) return [];
      const isTolerated = !Number.isFinite(Number(wanted)) && !Number.isNaN(got);
      return [{ message: `argument ${index}[${at}] is ${got}, not ${wanted}`, isTolerated }];
    });
  };
  return { index, launch, mismatches };
}

/** The list leaves out the padding of three-lane vectors, and starts again if it is short. */
function parseValues(
  listed: string,
  element: Element,
  shape: { count: number; lanes: number; stride: number },
): Elements {
  const { count, lanes, stride } = shape;
  const words = listed
    .replace(/^repeat\s+/, "")
    .replace("random", "85")
    .split(/\s+/);
  const chosen = Array.from(
    { length: count },
    (_, at) => words[(Math.floor(at / stride) * lanes + (at % stride)) % words.length] ?? "",
  );
  const data = elementsOf(
    element === "half" ? "ushort" : element,
    chosen.map((word) => parseValue(word, element)),
  );
  // JavaScript's NaN has no sign.
  const bytes = new Uint8Array(data.buffer);
  chosen.forEach((word, at) => {
    const last = (at + 1) * data.BYTES_PER_ELEMENT - 1;
    if (/nan/i.test(word)) bytes[last] = ((bytes[last] ?? 0) & 0x7f) | (word.startsWith("-") ? 0x80 : 0);
  });
  return data;
}

function isSame(got: number | bigint, wanted: number | bigint, element: Element): boolean {
  const isNan = (value: number | bigint): boolean =>
    element === "half" ? Number(value) % 0x8000 > 0x7c00 : Number.isNaN(value);
  return got === wanted || (isNan(got) && isNan(wanted));
}

/** How many numbers apart two floats are. A NaN is near nothing. */
function bitDistances(element: Element, actual: Elements, expected: Elements): ((at: number) => number) | undefined {
  if (element !== "half" && element !== "float" && element !== "double") return undefined;
  const [got, wanted] = [actual, expected].map(({ buffer }) => new FLOAT_BITS[element](buffer as ArrayBuffer));
  return (at) =>
    Number.isNaN(actual[at]) || Number.isNaN(expected[at])
      ? NaN
      : Number(BigInt(got?.[at] ?? 0) - BigInt(wanted?.[at] ?? 0));
}

/** As C's `strtod`, or `strtoll` with base 0. */
function parseValue(word: string, element: Element): number | bigint {
  const [sign, size] = [word.startsWith("-") ? -1 : 1, word.replace(/^[-+]/, "").toLowerCase()];
  if (!(element in FLOAT_BITS)) return BigInt(sign) * BigInt(size.replace(/^0(?=\d)/, "0o"));
  const [, whole, fraction = "", exponent = "0"] = /^0x(\w*?)(?:\.(\w*?))?(?:p(.*))?$/.exec(size) ?? [];
  const hexadecimal = Number.parseInt(`${whole}${fraction}`, 16) * 16 ** -fraction.length * 2 ** Number(exponent);
  const value = sign * (whole !== undefined ? hexadecimal : size.startsWith("inf") ? Infinity : Number(size));
  return element === "half" ? halfBits(value) : value;
}

function halfBits(value: number): number {
  if (Number.isNaN(value)) return 0x7e00;
  const size = Math.min(Math.abs(value), 2 ** 16);
  const exponent = Math.max(Math.floor(Math.log2(size)), -14);
  return (
    (value < 0 || Object.is(value, -0) ? 0x8000 : 0) + (exponent + 14) * 1024 + Math.round(size / 2 ** (exponent - 10))
  );
}
