// The math functions: what each should give, and OpenCL's bound on its error.

import { exact, exactWithInteger, toNumber } from "./mpfr.mjs";
import { exponentOf, isNegative } from "./numbers.mjs";

/** The bound of a result that must be the nearest number, ties to even. */
export const ROUNDED = 0;

const mpfr =
  (name) =>
  (_, ...operands) =>
    exact(name, ...operands);
const withSign = (size, sign) => (isNegative(sign) ? -size : size);
const isOrdinary = (x) => Number.isFinite(x) && x !== 0;
const length = (x, y, z) => ([x, y, z].some(Number.isNaN) ? NaN : exact("hypot", exact("hypot", x, y), z));
const fmax = (x, y) => toNumber(exact("max", x, y));
const fmin = (x, y) => toNumber(exact("min", x, y));
const byMagnitude = (x, y) => Math.abs(x) - Math.abs(y);

function nextafter(type, x, y) {
  if (x === y || Number.isNaN(x) || Number.isNaN(y)) return x === y ? y : NaN;
  return x === 0 ? withSign(type.least, y) : type.decode(type.encode(x) + (y > x === x > 0 ? 1n : -1n));
}

function fract(type, x) {
  if (!isOrdinary(x)) return Number.isNaN(x) ? x : withSign(0, x);
  return exact("min", exact("sub", x, Math.floor(x)), type.decode(type.encode(1) - 1n));
}

function normalize(_, ...vector) {
  if (vector.some(Number.isNaN)) return NaN;
  if (!vector.every(Number.isFinite)) vector = vector.map((x) => withSign(Number.isFinite(x) ? 0 : 1, x));
  return vector.every((x) => x === 0) ? vector[0] : exact("div", vector[0], length(...vector));
}

/** Functions that MPFR has under the same name, by their bounds. */
const SAME_NAME = [
  [ROUNDED, "fmod(x,y) remainder(x,y) fma(x,y,z)"],
  [2, "cbrt(x) log1p(x)"],
  [3, "exp(x) exp2(x) exp10(x) expm1(x) log(x) log2(x) log10(x)"],
  [4, "sin(x) cos(x) sinpi(x) cospi(x) asin(x) acos(x) sinh(x) cosh(x) asinh(x) acosh(x) hypot(x,y)"],
  [5, "tan(x) atan(x) asinpi(x) acospi(x) atanpi(x) tanh(x) atanh(x)"],
  [6, "tanpi(x) atan2(x,y) atan2pi(x,y)"],
  [16, "pow(x,y) erf(x) erfc(x)"],
].flatMap(([bound, calls]) => calls.split(" ").map((call) => [call, bound, mpfr(call.split("(")[0])]));

const ANY_ZERO = { anyZero: true };
const INT = { result: "int" };

/**
 * Each is `[expression, bound in ulp, reference, options]`. The expression has some of `x`, `y`, `z` and `int n`, and the
 * reference gets the type and then those. `T` is the type, and `t` and `e` are there for pointers to a `T` and an `int`.
 */
export const MATH_FUNCTIONS = [
  ["x + y", ROUNDED, mpfr("add")],
  ["x - y", ROUNDED, mpfr("sub")],
  ["x * y", ROUNDED, mpfr("mul")],
  ["x / y", { float: 2.5, half: ROUNDED, double: ROUNDED }, mpfr("div")],
  ["sqrt(x)", { float: 3, half: ROUNDED, double: ROUNDED }, mpfr("sqrt")],
  ["(x < y) + 2 * (x <= y) + 4 * (x != y)", ROUNDED, (_, x, y) => (x < y) + 2 * (x <= y) + 4 * (x !== y), INT],
  ...SAME_NAME,
  ["rsqrt(x)", 2, (_, x) => exact("div", 1, exact("sqrt", x))],
  ["powr(x,y)", 16, (_, x, y) => (Number.isNaN(y) ? y : exact("powr", x, y))],
  ["pown(x,n)", 16, mpfr("pow_si")],
  ["rootn(x,n)", 16, mpfr("rootn_si")],
  ["tgamma(x)", 16, mpfr("gamma")],
  // OpenCL sets no bound. Next to a zero of the function, a double's error is small only in absolute terms.
  ["lgamma(x)", { half: 1, float: 1, double: 4096 }, (_, x) => exactWithInteger("lgamma", x).result],
  [
    "(lgamma_r(x,&e), isfinite(x) && x != trunc(x) ? e : 0)",
    ROUNDED,
    (_, x) => (x % 1 ? Number(BigInt.asIntN(32, exactWithInteger("lgamma", x).integer)) : 0),
    INT,
  ],
  ["(sincos(x,&t), t)", 4, mpfr("cos")],
  ["floor(x)", ROUNDED, mpfr("rint_floor")],
  ["ceil(x)", ROUNDED, mpfr("rint_ceil")],
  ["trunc(x)", ROUNDED, mpfr("rint_trunc")],
  ["round(x)", ROUNDED, mpfr("rint_round")],
  ["rint(x)", ROUNDED, mpfr("rint_roundeven")],
  ["fract(x,&t)", ROUNDED, fract],
  ["modf(x,&t)", ROUNDED, (_, x) => (Math.abs(x) === Infinity ? withSign(0, x) : exact("frac", x))],
  [
    "(remquo(x,y,&e), e)",
    ROUNDED,
    (_, x, y) => (isOrdinary(x) && isOrdinary(y) ? Number(exactWithInteger("remquo", x, y).integer % 128n) : 0),
    INT,
  ],
  ["copysign(x,y)", ROUNDED, (_, x, y) => withSign(Math.abs(x), y)],
  ["fabs(x)", ROUNDED, mpfr("abs")],
  ["fdim(x,y)", ROUNDED, mpfr("dim")],
  ["fmin(x,y)", ROUNDED, mpfr("min"), ANY_ZERO],
  ["fmax(x,y)", ROUNDED, mpfr("max"), ANY_ZERO],
  ["minmag(x,y)", ROUNDED, (_, x, y) => (byMagnitude(x, y) < 0 ? x : byMagnitude(x, y) > 0 ? y : fmin(x, y)), ANY_ZERO],
  ["maxmag(x,y)", ROUNDED, (_, x, y) => (byMagnitude(x, y) > 0 ? x : byMagnitude(x, y) < 0 ? y : fmax(x, y)), ANY_ZERO],
  ["nextafter(x,y)", ROUNDED, nextafter],
  ["sign(x)", ROUNDED, (_, x) => (Number.isNaN(x) ? 0 : Math.sign(x))],
  ["ldexp(x,n)", ROUNDED, mpfr("mul_2si")],
  ["frexp(x,&e)", ROUNDED, (_, x) => (isOrdinary(x) ? exact("mul_2si", x, -exponentOf(x) - 1) : x)],
  ["(frexp(x,&e), e)", ROUNDED, (_, x) => (isOrdinary(x) ? exponentOf(x) + 1 : 0), INT],
  ["logb(x)", ROUNDED, (_, x) => exponentOf(x)],
  ["ilogb(x)", ROUNDED, (_, x) => (isOrdinary(x) ? exponentOf(x) : x === 0 ? -(2 ** 31) : 2 ** 31 - 1), INT],
  ["degrees(x)", 2, (_, x) => exact("div", exact("mul", x, 180), exact("acos", -1))],
  ["radians(x)", 2, (_, x) => exact("div", exact("mul", x, exact("acos", -1)), 180)],
  ["length((T3)(x,y,z))", 4.25, (_, x, y, z) => length(x, y, z)],
  ["normalize((T3)(x,y,z)).s0", 5, normalize],
];

/** The `half_` functions, which take floats, give what the full ones do to within 8192 ulp. */
export const HALF_PRECISION_FUNCTIONS = [
  ...MATH_FUNCTIONS.filter(([call]) => /^(sin|cos|tan|(exp|log)(|2|10)|powr|r?sqrt)\(/.test(call)),
  ["divide(x,y)", 0, mpfr("div")],
  ["recip(x)", 0, (_, x) => exact("div", 1, x)],
].map(([call, , reference]) => [`half_${call}`, 8192, reference]);
