// Reference values from GNU MPFR 4.2, which rounds every function correctly and has IEEE 754's special values.

import koffi from "koffi";

const PRECISION = 128;
/** Holds any `fma` of doubles, whose smallest term can decide a tie. */
const EXACT_PRECISION = 3300;
const ROUNDINGS = { rte: 0, rtz: 1, rtp: 2, rtn: 3 };
const library = koffi.load(process.platform === "darwin" ? "libmpfr.6.dylib" : "libmpfr.so.6");

const functions = new Map();
function call(name, result, types, ...parameters) {
  if (!functions.has(name)) functions.set(name, library.func(`mpfr_${name}`, result, types));
  return functions.get(name)(...parameters);
}

// Values are reused in turn, so each lasts only through the formula that made it.
const pool = Array.from({ length: 64 }, () => Buffer.allocUnsafeSlow(32));
for (const value of pool) call("init2", "void", ["void *", "long"], value, PRECISION);
let turn = 0;

function fresh(precision = PRECISION) {
  const value = pool[turn++ % pool.length];
  call("set_prec", "void", ["void *", "long"], value, precision);
  return value;
}

function from(number) {
  if (Buffer.isBuffer(number)) return number;
  const value = fresh();
  if (typeof number === "bigint") call("set_str", "int", ["void *", "str", "int", "int"], value, `${number}`, 10, 0);
  else call("set_d", "int", ["void *", "double", "int"], value, number, 0);
  return value;
}

function compute(name, operands, rounding) {
  const types = operands.map((_, index) => (name.endsWith("si") && index === 1 ? "long" : "void *"));
  const parameters = operands.map((operand, index) => (types[index] === "long" ? operand : from(operand)));
  const result = fresh(["fma", "mul_2si"].includes(name) ? EXACT_PRECISION : PRECISION);
  call(name, "int", ["void *", ...types, "int"], result, ...parameters, ROUNDINGS[rounding]);
  return result;
}

/** `mpfr_NAME` of numbers, bigints or earlier results. Where the name ends in `si`, the second is an integer. */
export const exact = (name, ...operands) => compute(name, operands, "rte");

/** A function that also stores an `int` or a `long` through its second parameter. */
export function exactWithInteger(name, ...operands) {
  const [result, integer] = [fresh(), new BigInt64Array(1)];
  const parameters = [result, integer, ...operands.map(from)];
  call(name, "int", [...parameters.map(() => "void *"), "int"], ...parameters, 0);
  return { result, integer: integer[0] };
}

export const toNumber = (value) => call("get_d", "double", ["void *", "int"], from(value), 0);

export const roundToWhole = (value, rounding) => toNumber(compute("rint", [value], rounding));

/** The power of two of the last place that a format has for `value`. */
export function lastPlace(value, { digits, maxExponent }) {
  const isRegular = call("regular_p", "int", ["void *"], from(value));
  const exponent = isRegular ? Number(call("get_exp", "long", ["void *"], from(value))) - 1 : -Infinity;
  return Math.min(Math.max(exponent, 1 - maxExponent), maxExponent) - digits + 1;
}

export function roundTo(format, value, rounding = "rte") {
  const place = lastPlace(value, format);
  const rounded = roundToWhole(exact("mul_2si", value, -place), rounding) * 2 ** place;
  if (!(Math.abs(rounded) > format.greatest)) return rounded;
  const goesInward = ["rtz", rounded > 0 ? "rtn" : "rtp"].includes(rounding) && Number.isFinite(toNumber(value));
  return Math.sign(rounded) * (goesInward ? format.greatest : Infinity);
}
