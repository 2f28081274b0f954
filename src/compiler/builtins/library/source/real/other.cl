// Exponents, remainders, lengths, and the special values of `fma` and of the error and gamma functions.

int real_ilogb(real x) {
  return real_is_ordinary(x) ? real_exponent(x) : real_is_zero(x) ? FP_ILOGB0 : real_is_nan(x) ? FP_ILOGBNAN : INT_MAX;
}

real real_logb(real x) {
  return real_is_ordinary(x) ? (real)real_exponent(x) : real_is_zero(x) ? -REAL_INFINITY : real_size(x);
}

real real_frexp(real x) {
  return real_is_ordinary(x) ? real_times_sign(real_pack(real_digits(x), -1), x) : x;
}

int real_frexp_exponent(real x) {
  return real_is_ordinary(x) ? real_exponent(x) + 1 : 0;
}

real real_ldexp(real x, int n) {
  int exponent = real_exponent(x) + clamp(n, -4 * REAL_BIAS, 4 * REAL_BIAS);
  return real_is_ordinary(x) ? real_times_sign(real_pack(real_digits(x), exponent), x) : x;
}

// Long division of the sizes of two ordinary numbers. It gives the bits of the exact remainder, and the low bits of the
// quotient, which it rounds toward zero or to nearest even.
real_bits_pair real_divide_whole(real x, real y, int to_nearest) {
  real_bits rest = real_digits(x) >> REAL_SPARE, divisor = real_digits(y) >> REAL_SPARE;
  int exponent = real_exponent(y), steps = real_exponent(x) - exponent;
  if (steps < -1) return (real_bits_pair)(real_magnitude(x), 0);
  // In units of half the divisor's last place, so that `x` may be just below `y`.
  divisor *= 2;
  steps += 1;
  uint quotient = 0;
  do {
    int step = min(steps, REAL_SPARE - 1);
    real_bits digit = (rest << step) / divisor;
    rest = (rest << step) - digit * divisor;
    quotient = (quotient << step) + (uint)digit;
    steps -= step;
  } while (steps > 0);
  int overshoots = to_nearest && 2 * rest + (quotient & 1) > divisor;
  rest = overshoots ? divisor - rest : rest;
  int zeros = (int)clz(rest);
  real remainder = rest == 0 ? 0 : real_pack(rest << zeros, exponent + REAL_SPARE - 1 - zeros);
  return (real_bits_pair)(real_to_bits(real_flip(remainder, overshoots)), quotient + overshoots);
}

real real_remainder_of(real x, real y, int to_nearest) {
  if (!real_is_finite(x) || real_is_zero(y) || real_is_nan(y)) return REAL_NAN;
  if (real_is_zero(x) || real_is_infinite(y)) return x;
  return real_times_sign(as_real(real_divide_whole(x, y, to_nearest).x), x);
}

real real_fmod(real x, real y) {
  return real_remainder_of(x, y, false);
}

real real_remainder(real x, real y) {
  return real_remainder_of(x, y, true);
}

// OpenCL asks for seven bits.
int real_remquo_quotient(real x, real y) {
  if (!real_is_ordinary(x) || !real_is_ordinary(y)) return 0;
  int size = (int)real_divide_whole(x, y, true).y & 0x7f;
  return real_is_negative(x) == real_is_negative(y) ? size : -size;
}

real real_fma(real a, real b, real c) {
  if (real_is_ordinary(a) && real_is_ordinary(b)) return real_is_finite(c) ? real_finite_fma(a, b, c) : c;
  // The product is a zero, an infinity or a NaN, so only its sign can depend on an ordinary factor.
  int has_zero = real_is_zero(a) || real_is_zero(b), is_finite = real_is_finite(a) && real_is_finite(b);
  if (real_is_nan(a) || real_is_nan(b) || real_is_nan(c) || (has_zero && !is_finite)) return REAL_NAN;
  real product = real_times_sign(real_times_sign(has_zero ? 0 : REAL_INFINITY, a), b);
  if (real_magnitude(c) != real_magnitude(product)) return has_zero ? c : product;
  return real_to_bits(c) == real_to_bits(product) ? c : has_zero ? 0 : REAL_NAN;
}

real_bits real_largest_magnitude(real4 v) {
  return max(max(real_magnitude(v.x), real_magnitude(v.y)), max(real_magnitude(v.z), real_magnitude(v.w)));
}

// Dividing by two to this power brings a number near 1, where its square neither overflows nor underflows.
int real_scale_of(real_bits magnitude) {
  return clamp((int)(magnitude >> REAL_FRACTION), 1, 2 * REAL_BIAS - 1) - REAL_BIAS;
}

real4 real_scaled_down(real4 v, int scale) {
  v *= real_power_of_two(-scale);
  return (real4)(real_settle(v.x), real_settle(v.y), real_settle(v.z), real_settle(v.w));
}

real real_hypot(real x, real y) {
  if (real_is_infinite(x) || real_is_infinite(y)) return REAL_INFINITY;
  return real_is_nan(x) || real_is_nan(y) ? REAL_NAN : real_finite_hypot(x, y);
}

real real_length(real4 v) {
  real_bits largest = real_largest_magnitude(v);
  int scale = real_scale_of(largest);
  v = real_scaled_down(v, scale);
  return largest < REAL_INFINITY_BITS ? real_settle(sqrt(dot(v, v))) * real_power_of_two(scale) : as_real(largest);
}

real4 real_normalize(real4 v) {
  real_bits largest = real_largest_magnitude(v);
  if (largest > REAL_INFINITY_BITS) return (real4)(REAL_NAN);
  if (largest == REAL_INFINITY_BITS) {
    v = copysign(select((real4)(0), (real4)(1), isinf(v)), v);
    largest = REAL_ONE_BITS;
  }
  real4 scaled = real_scaled_down(v, real_scale_of(largest));
  real square = dot(scaled, scaled);
  return real_is_zero(square) ? scaled : scaled * real_finite_rsqrt(square);
}

real real_erf(real x) {
  // Past 6, the result rounds to 1.
  real size = as_real(min(real_magnitude(x), real_to_bits((real)6)));
  return real_is_nan(x) ? x : real_times_sign(real_finite_erf(size), x);
}

real real_erfc(real x) {
  // Past 28, the result rounds to 0 or 2.
  real size = as_real(min(real_magnitude(x), real_to_bits((real)28)));
  return real_is_nan(x) ? x : real_finite_erfc(real_times_sign(size, x));
}

#define real_is_gamma_pole(x) (real_is_zero(x) || (real_is_negative(x) && real_parity(x) != FRACTIONAL))

real real_tgamma(real x) {
  if (real_is_zero(x)) return real_times_sign(REAL_INFINITY, x);
  if (real_is_gamma_pole(x)) return REAL_NAN;
  return real_is_finite(x) ? real_from_wide(wide_tgamma(wide_from_real(x))) : x;
}

real real_lgamma(real x) {
  if (!real_is_finite(x)) return real_size(x);
  if (real_is_gamma_pole(x)) return REAL_INFINITY;
  return real_from_wide(wide_lgamma(wide_from_real(x)));
}

// 0 at the poles, as OpenCL asks.
int real_lgamma_sign(real x) {
  if (real_is_gamma_pole(x)) return 0;
  return real_is_negative(x) && real_parity(floor(x)) == ODD ? -1 : 1;
}
