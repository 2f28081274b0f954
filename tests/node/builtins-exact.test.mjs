// Conversions and integer functions, against the specification's definitions in unlimited precision.

import assert from "node:assert/strict";
import { test } from "node:test";
import { roundTo, roundToWhole } from "./support/mpfr.mjs";
import {
  DEVICES,
  FLOATS,
  INTEGERS,
  Random,
  SAMPLES,
  TYPES,
  combinations,
  evaluate,
  mayFlush,
  specialValues,
  unsignedOf,
} from "./support/numbers.mjs";

const ROUNDINGS = ["", "_rte", "_rtz", "_rtp", "_rtn"];

/** `undefined` where OpenCL leaves the result open. */
function toInteger(x, type, saturates, rounding) {
  if (typeof x === "bigint") return saturates ? type.saturate(x) : type.decode(x);
  if (Number.isNaN(x)) return saturates ? 0n : undefined;
  const whole = Number.isFinite(x) ? BigInt(roundToWhole(x, rounding || "rtz")) : BigInt(Math.sign(x)) << 64n;
  return saturates || type.saturate(whole) === whole ? type.saturate(whole) : undefined;
}

/** Each is `[result type, statement, reference]`. */
function conversionsFrom(from) {
  const toFloats = combinations([FLOATS, ROUNDINGS]).map(([type, suffix]) => {
    return [type, `r = convert_${type.name}${suffix}(x)`, (x) => roundTo(type, x, suffix.slice(1) || "rte")];
  });
  const toIntegers = combinations([INTEGERS, ["", "_sat"], from.digits ? ROUNDINGS : [""]]).map(
    ([type, sat, suffix]) => {
      return [type, `r = convert_${type.name}${sat}${suffix}(x)`, (x) => toInteger(x, type, sat, suffix.slice(1))];
    },
  );
  const stores = ["float", "double"].includes(from.name) ? ROUNDINGS : [];
  const toHalves = stores.map((suffix) => {
    return [TYPES.half, `vstore_half${suffix}(x, 0, &r)`, (x) => roundTo(TYPES.half, x, suffix.slice(1) || "rte")];
  });
  return [...toFloats, ...toIntegers, ...toHalves];
}

function conversionInputs(type, random) {
  if (!type.digits) return Array.from({ length: SAMPLES }, () => random.integer(type));
  // Next to the integers' limits, and to the narrower floats and their midpoints.
  const narrow = () => random.pick(FLOATS.slice(0, 2));
  const midpoint = (format, bits) => (format.decode(bits) + format.decode(bits + random.bits(1))) / 2;
  const edge = () =>
    random.pick([
      2 ** random.pick([7, 8, 15, 16, 31, 32, 63, 64]),
      midpoint(narrow(), random.bits(15)),
      midpoint(TYPES.float, random.bits(31)),
    ]);
  const near = (x) => random.pick([1, -1]) * type.decode(type.encode(x) + random.pick([0n, 0n, 1n, x ? -1n : 0n]));
  return Array.from({ length: SAMPLES }, (_, index) => (index % 2 ? random.float(type) : near(edge())));
}

function integerFunctions(type) {
  const width = BigInt(type.width);
  const bits = (x) => type.encode(x).toString(2).padStart(type.width, "0");
  const size = (x) => (x < 0n ? -x : x);
  const rotate = (x, count) => (type.encode(x) << count) | (type.encode(x) >> (width - count));
  const ifDivisible = (result) => (x, y) => (y === 0n || type.saturate(x / y) !== x / y ? undefined : result(x, y));
  const references = {
    "add_sat(x, y)": (x, y) => type.saturate(x + y),
    "sub_sat(x, y)": (x, y) => type.saturate(x - y),
    "mad_sat(x, y, z)": (x, y, z) => type.saturate(x * y + z),
    "hadd(x, y)": (x, y) => (x + y) >> 1n,
    "rhadd(x, y)": (x, y) => (x + y + 1n) >> 1n,
    "mul_hi(x, y)": (x, y) => (x * y) >> width,
    "mad_hi(x, y, z)": (x, y, z) => ((x * y) >> width) + z,
    "abs(x)": size,
    "abs_diff(x, y)": (x, y) => size(x - y),
    "clz(x)": (x) => BigInt(/^0*/.exec(bits(x))[0].length),
    "popcount(x)": (x) => BigInt(bits(x).replaceAll("0", "").length),
    "rotate(x, y)": (x, y) => rotate(x, type.encode(y) % width),
    "clamp(x, min(y, z), max(y, z))": (...three) => three.sort((a, b) => Number(a - b))[1],
    "bitselect(x, y, z)": (x, y, z) => (x & ~z) | (y & z),
    [`select(x, y, (${unsignedOf(type)})z)`]: (x, y, z) => (z ? y : x),
    "x / y": ifDivisible((x, y) => x / y),
    "x % y": ifDivisible((x, y) => x % y),
  };
  const wrap = (value) => (value === undefined ? value : type.decode(value));
  return Object.entries(references).map(([call, reference]) => [
    type,
    `r = ${call}`,
    (...row) => wrap(reference(...row)),
  ]);
}

async function check(device, variables, subjects, rows) {
  const results = await evaluate(device, variables, subjects, rows);
  rows.forEach((row, index) => {
    if (mayFlush(device, variables[0][0], row[0])) return;
    subjects.forEach(([type, statement, reference], column) => {
      const [actual, expected] = [results[index][column], reference(...row)];
      if (expected === undefined || Object.is(actual, expected) || (mayFlush(device, type, expected) && actual === 0))
        return;
      assert.equal(actual, expected, `${statement} of ${row.join(", ")} is ${actual}, not ${expected}`);
    });
  });
}

for (const device of DEVICES) {
  for (const type of Object.values(TYPES)) {
    test(`${device}: conversions from ${type.name}`, () => {
      const rows = [...specialValues(type), ...conversionInputs(type, new Random(2))].map((x) => [x]);
      return check(device, [[type, "x"]], conversionsFrom(type), rows);
    });
  }
  for (const type of INTEGERS) {
    test(`${device}: integer functions of ${type.name}`, () => {
      const [random, names] = [new Random(3), ["x", "y", "z"]];
      const ordinary = Array.from({ length: SAMPLES }, () => names.map(() => random.integer(type)));
      const rows = [...combinations(names.map(() => specialValues(type))), ...ordinary];
      return check(
        device,
        names.map((name) => [type, name]),
        integerFunctions(type),
        rows,
      );
    });
  }
}
