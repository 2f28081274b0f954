// OpenCL's number types, and seeded inputs for them. Values travel as bits, so nothing on the way can change them.

import { run } from "clscope";

export const DEVICES = ["simulator", "webgpu"];

/** The random inputs for each function. More give the figures in docs/builtins.md. */
export const SAMPLES = Number(process.env.CLSCOPE_SAMPLES ?? 400);

function floatType(name, width, digits) {
  const maxExponent = 2 ** (width - digits - 1) - 1;
  const [hidden, sign] = [1n << BigInt(digits - 1), 1n << BigInt(width - 1)];
  const [infinity, least] = [sign - hidden, 2 ** (2 - maxExponent - digits)];
  const decode = (bits) => {
    const magnitude = bits % sign;
    const biased = Number(magnitude / hidden);
    const finite =
      Number((magnitude % hidden) + (biased ? hidden : 0n)) * 2 ** (Math.max(biased, 1) - maxExponent - digits + 1);
    return (bits >= sign ? -1 : 1) * (magnitude < infinity ? finite : magnitude === infinity ? Infinity : NaN);
  };
  /** Rounds toward zero, and overflows to infinity. */
  const encode = (value) => {
    if (Number.isNaN(value)) return infinity + hidden / 2n;
    const exponent = Math.max(exponentOf(value), 1 - maxExponent);
    const significand = () => BigInt(Math.trunc(Math.abs(value) / 2 ** (exponent - digits + 1)));
    const magnitude = exponent > maxExponent ? infinity : BigInt(exponent + maxExponent - 1) * hidden + significand();
    return magnitude + (isNegative(value) ? sign : 0n);
  };
  const limits = { least, leastNormal: decode(hidden), greatest: decode(infinity - 1n) };
  return { name, width, digits, maxExponent, decode, encode, ...limits };
}

function integerType(name, width) {
  const signed = !name.startsWith("u");
  const decode = (bits) => (signed ? BigInt.asIntN : BigInt.asUintN)(width, bits);
  const greatest = (1n << BigInt(width - Number(signed))) - 1n;
  const lowest = signed ? ~greatest : 0n;
  const saturate = (value) => (value < lowest ? lowest : value > greatest ? greatest : value);
  return { name, width, signed, decode, encode: (value) => BigInt.asUintN(width, value), lowest, greatest, saturate };
}

export const FLOATS = [floatType("half", 16, 11), floatType("float", 32, 24), floatType("double", 64, 53)];
export const INTEGERS = ["char", "short", "int", "long"].flatMap((name, index) =>
  [name, `u${name}`].map((each) => integerType(each, 8 << index)),
);
export const TYPES = Object.fromEntries([...FLOATS, ...INTEGERS].map((type) => [type.name, type]));

/** The name of the unsigned integer as wide as `type`. */
export const unsignedOf = (type) => INTEGERS.find(({ width, signed }) => width === type.width && !signed).name;

export function isNegative(value) {
  return value < 0 || Object.is(value, -0);
}

/** floor(log2 |value|), exactly. */
export function exponentOf(value) {
  if (!Number.isFinite(value)) return Math.abs(value);
  const estimate = Math.floor(Math.log2(Math.abs(value)));
  return 2 ** estimate > Math.abs(value) ? estimate - 1 : estimate;
}

/** Only WebGPU's floats may lose their subnormals: its doubles and halves are in software. */
export const mayFlush = (device, type, value) =>
  device === "webgpu" && type.name === "float" && value !== 0 && Math.abs(value) < type.leastNormal;

export class Random {
  constructor(seed) {
    this.state = BigInt(seed);
  }

  /** From the high half of Knuth's linear congruential generator. */
  bits(width) {
    const next = () =>
      (this.state = BigInt.asUintN(64, this.state * 6364136223846793005n + 1442695040888963407n)) >> 32n;
    return BigInt.asUintN(width, (next() << 32n) | next());
  }

  between(low, high) {
    return low + ((high - low) * Number(this.bits(53))) / 2 ** 53;
  }

  pick(items) {
    return items[Math.floor(this.between(0, items.length))];
  }

  /** Any bits, or a number of a kind that functions find hard. */
  float(type) {
    const sign = this.pick([-1, 1]);
    const value = this.pick([
      () => type.decode(this.bits(type.width)),
      () => this.between(-1, 1),
      () => this.between(-12, 12),
      () => sign * 2 ** this.between(-30, 12),
      () => sign * 2 ** this.between(0, 66),
      () => sign * (1 + this.pick([-1, 1]) * 2 ** this.between(-type.digits, 0)),
      () => (Math.round(this.between(-2000, 2000)) * Math.PI) / 2,
      () => Math.round(this.between(-80, 80)) / 2,
    ])();
    return type.decode(type.encode(value));
  }

  /** Of any size, and often next to a power of two. */
  integer(type) {
    const width = Math.floor(this.between(1, type.width + 1));
    const near = (1n << BigInt(width)) + (this.bits(3) << BigInt(Math.floor(this.between(0, width)))) - this.bits(2);
    return type.decode(this.pick([1n, -1n]) * this.pick([this.bits(width), this.bits(width), near]));
  }
}

export function specialValues(type) {
  if (!type.digits) return [0n, 1n, 2n, -1n, type.lowest, type.lowest + 1n, type.greatest].map(type.decode);
  const [belowOne, aboveOne] = [-1n, 1n].map((step) => type.decode(type.encode(1) + step));
  const { least, leastNormal, greatest, digits } = type;
  const sizes = [0, least, leastNormal, 0.5, belowOne, 1, aboveOne, 1.5, 2, 3, 2 ** digits - 1, greatest, Infinity];
  return [NaN, ...sizes.flatMap((size) => [size, -size])];
}

/** Every way to take one item from each list. */
export const combinations = (lists) =>
  lists.reduce((rows, list) => rows.flatMap((row) => list.map((item) => [...row, item])), [[]]);

/**
 * Evaluates `results`, each `[type, statements that set r]`, for each row of values of `variables`, each `[type, name]`.
 * It gives a row of results for each.
 */
export async function evaluate(device, variables, results, rows) {
  const loads = variables.map(([type, name], index) => {
    return `${type.name} ${name} = as_${type.name}((${unsignedOf(type)})in[item * ${variables.length} + ${index}]);`;
  });
  const stores = results.map(([type, statements], index) => {
    return `{ ${type.name} r; ${statements}; out[item * ${results.length} + ${index}] = as_${unsignedOf(type)}(r); }`;
  });
  const source = `#pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void evaluate(global const ulong *in, global ulong *out) {
      size_t item = get_global_id(0);
      if (item >= ${rows.length}) return;
      ${[...loads, ...stores].join("\n")}
    }`;
  const data = BigUint64Array.from(rows.flatMap((row) => row.map((value, index) => variables[index][0].encode(value))));
  const args = [
    { buffer: "ulong", data },
    { buffer: "ulong", length: rows.length * results.length },
  ];
  const sizes = { global: [Math.ceil(rows.length / 64) * 64], local: [64] };
  const out = (await run({ version: 1, source, kernel: "evaluate", ...sizes, args }, { device })).args[1].data;
  return rows.map((_, row) => results.map(([type], index) => type.decode(out[row * results.length + index])));
}
