// The math functions against MPFR: OpenCL's error bounds and special values, in half, float and double.

import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";
import { run } from "clscope";
import { HALF_PRECISION_FUNCTIONS, MATH_FUNCTIONS, ROUNDED } from "./support/math-functions.mjs";
import { exact, lastPlace, roundTo, toNumber } from "./support/mpfr.mjs";
import {
  DEVICES,
  FLOATS,
  Random,
  SAMPLES,
  TYPES,
  combinations,
  evaluate,
  mayFlush,
  specialValues,
} from "./support/numbers.mjs";

const EXPONENTS = [0, 1, -1, 2, -2, 3, -3, 127, -149, 2 ** 31 - 1, -(2 ** 31)];

/** Operands that seldom meet by chance: powers that stay in range, and sums that cancel or nearly tie. */
function correlate(expression, [x, y], type, random) {
  if (/^powr?\(/.test(expression)) return [x, (random.between(-1, 1) * type.maxExponent) / Math.log2(Math.abs(x))];
  if (expression.startsWith("fma(")) return [x, y, -x * y * random.pick([1, 2 ** type.digits, 2 ** -type.digits])];
  if (/^x [-+]/.test(expression))
    return [x, x * random.pick([1, -1, 2 ** -type.digits]) * (1 + 2 ** random.between(-60, 0))];
  return undefined;
}

function inputsOf(expression, names, type) {
  const random = new Random(1);
  const specials = specialValues(type);
  const lists = names.map((name) => (name === "n" ? EXPONENTS : specials));
  // Three operands have too many combinations for a quick run.
  const special = combinations(lists).filter((_, index) => names.length < 3 || SAMPLES > 10000 || index % 7 === 0);
  const exponent = () => Math.round(random.pick([-1, 1]) * 2 ** random.between(0, random.pick([4, 11, 30])));
  const ordinary = Array.from({ length: SAMPLES }, (_, index) => {
    const row = names.map((name) => (name === "n" ? exponent() : random.float(type)));
    return (index % 2 && correlate(expression, row, type, random)?.map((x) => type.decode(type.encode(x)))) || row;
  });
  return [...special, ...ordinary];
}

/** In units of the last place. A wrong special value, or a misrounded result that must be rounded, is infinitely far. */
function errorOf(actual, reference, type, { bound, anyZero, result }) {
  if (result) return Number(actual) === reference ? 0 : Infinity;
  const rounded = roundTo(type, reference);
  const isRounded = Object.is(actual, rounded) || (anyZero && actual === rounded);
  const isSpecial = !Number.isFinite(toNumber(reference)) || toNumber(exact("div", reference, reference)) !== 1;
  if (bound === ROUNDED || isSpecial || (isRounded && !Number.isFinite(actual))) return isRounded ? 0 : Infinity;
  if (Number.isNaN(actual)) return Infinity;
  const value = Number.isFinite(actual) ? actual : exact("mul_2si", Math.sign(actual), type.maxExponent + 1);
  return Math.abs(toNumber(exact("mul_2si", exact("sub", value, reference), -lastPlace(reference, type))));
}

/** A device without subnormals may take any of them as a zero, and give a zero for any (OpenCL C, section 7.5.3). */
function isExcusedByFlushing(actual, row, device, type, subject) {
  const readings = combinations(row.map((x) => (mayFlush(device, type, x) ? [x, 0, -0] : [x])));
  return readings.some((reading) => {
    const reference = subject.reference(type, ...reading);
    const nearlySubnormal = toNumber(reference) * (1 - (subject.bound + 1) * 2 ** (1 - type.digits));
    const isFlushed = actual === 0 && mayFlush(device, type, nearlySubnormal);
    // A function that returns one of its operands need not flush it.
    if (row.includes(actual) && mayFlush(device, type, actual) && toNumber(reference) === 0) return true;
    return isFlushed || errorOf(actual, reference, type, subject) <= subject.bound;
  });
}

async function worstError(device, type, subject) {
  const { expression, bound, reference, result } = subject;
  const names = ["x", "y", "z", "n"].filter((name) => new RegExp(`\\b${name}\\b`).test(expression));
  const rows = inputsOf(expression, names, type);
  const variables = names.map((name) => [name === "n" ? TYPES.int : type, name]);
  const statements = `T t; int e; r = ${expression}`.replaceAll("T", type.name);
  const operands = rows.map((row) => row.map((x, index) => (names[index] === "n" ? BigInt(x) : x)));
  const results = await evaluate(device, variables, [[TYPES[result] ?? type, statements]], operands);
  let worst = 0;
  const failures = [];
  rows.forEach((row, index) => {
    const [actual] = results[index];
    const error = errorOf(actual, reference(type, ...row), type, subject);
    if (
      error > Math.min(worst, bound) &&
      [...row, toNumber(reference(type, ...row))].some((x) => mayFlush(device, type, x))
    ) {
      if (isExcusedByFlushing(actual, row, device, type, subject)) return;
    }
    worst = Math.max(worst, error);
    if (!(error <= bound)) failures.push({ row, actual, expected: toNumber(reference(type, ...row)), error });
  });
  assert.ok(
    !failures.length,
    `${failures.length} of ${rows.length} are wrong: ${inspect(failures.slice(0, 4), { breakLength: 120 })}`,
  );
  return worst;
}

for (const device of DEVICES) {
  for (const type of FLOATS) {
    const functions = [...MATH_FUNCTIONS, ...(type.name === "float" ? HALF_PRECISION_FUNCTIONS : [])];
    for (const [expression, bounds, reference, options] of functions) {
      // cl_khr_fp16 allows 2 ulp for most functions, and more for none that needs it here.
      const bound = bounds[type.name] ?? Math.min(bounds, type.name === "half" ? 2 : Infinity);
      test(`${device}: ${type.name} ${expression}`, async (context) => {
        const worst = await worstError(device, type, { expression, bound, reference, ...options });
        if (bound !== ROUNDED) context.diagnostic(`worst error: ${worst.toFixed(2)} ulp of ${bound}`);
      });
    }
  }

  test(`${device}: relaxed math still raises zero and negative numbers to powers`, async () => {
    const source =
      "kernel void k(global float *x, global float *y) { int i = get_global_id(0); x[i] = pow(x[i], y[i]); }";
    const args = [
      [-2, -2, 0, 0, 4],
      [3, 4, 2.5, 0, 0.5],
    ].map((data) => ({ buffer: "float", data }));
    const result = await run({ source, options: "-cl-fast-relaxed-math", global: [5], args }, { device });
    assert.deepEqual(
      Array.from(result.args[0].data, (x) => Math.round(x * 100) / 100),
      [-8, 16, 0, 1, 2],
    );
  });

  test(`${device}: each lane of a vector of doubles gets its own result`, async () => {
    const source = "kernel void k(global double8 *x, global int8 *n) { *x = remquo(ldexp(*x, 1), (double8)(4), n); }";
    const args = [
      { buffer: "double", data: [0.5, 2, 3.5, 5.5, 8, -2.5, 12.5, 14] },
      { buffer: "int", length: 8 },
    ];
    const result = await run({ source, global: [1], args }, { device });
    assert.deepEqual([...result.args[0].data], [1, 0, -1, -1, 0, -1, 1, 0]);
    assert.deepEqual([...result.args[1].data], [0, 1, 2, 3, 4, -1, 6, 7]);
  });
}
