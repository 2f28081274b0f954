// The special values of the exponential, logarithmic, power and hyperbolic functions (C99, annex F.9; OpenCL C, "Edge
// Case Behavior"). Each type has its own `real_finite_*` functions for the other arguments.

real real_special_exp(real x) {
  return real_is_negative(x) && !real_is_nan(x) ? 0 : x;
}

// Kernels spend much time here, so it has no branch. Past the limit, the result has overflowed or underflowed.
real real_exp(real x) {
  real size = as_real(min(real_magnitude(x), real_to_bits((real)(REAL_WIDTH == 32 ? 110 : 750))));
  real power = real_finite_exp(real_times_sign(size, x));
  return real_is_nan(x) ? x : power;
}

real real_exp2(real x) {
  return real_is_finite(x) ? real_finite_exp2(x) : real_special_exp(x);
}

real real_exp10(real x) {
  return real_is_finite(x) ? real_finite_exp10(x) : real_special_exp(x);
}

real real_expm1(real x) {
  if (real_is_ordinary(x)) return real_finite_expm1(x);
  return real_is_infinite(x) && real_is_negative(x) ? -1 : x;
}

real real_special_log(real x) {
  return real_is_zero(x) ? -REAL_INFINITY : real_is_negative(x) ? REAL_NAN : x;
}

real real_log(real x) {
  return real_is_ordinary_positive(x) ? real_finite_log(x) : real_special_log(x);
}

real real_log2(real x) {
  return real_is_ordinary_positive(x) ? real_finite_log2(x) : real_special_log(x);
}

real real_log10(real x) {
  return real_is_ordinary_positive(x) ? real_finite_log10(x) : real_special_log(x);
}

real real_log1p(real x) {
  if (real_to_bits(x) >= (REAL_SIGN_BIT | REAL_ONE_BITS)) {
    return real_magnitude(x) == REAL_ONE_BITS ? -REAL_INFINITY : REAL_NAN;
  }
  return real_is_ordinary(x) ? real_finite_log1p(x) : x;
}

// The size of a power whose base is zero or infinite, or whose exponent is infinite.
real real_extreme_power(real x, int exponent_is_negative) {
  return (real_magnitude(x) > REAL_ONE_BITS) == exponent_is_negative ? 0 : REAL_INFINITY;
}

real real_pow(real x, real y) {
  if (real_is_zero(y) || real_to_bits(x) == REAL_ONE_BITS) return 1;
  int parity = real_is_negative(x) ? real_parity(y) : EVEN;
  real size;
  if (real_is_ordinary(x) && real_is_finite(y)) {
    size = parity == FRACTIONAL ? REAL_NAN : real_finite_pow(real_size(x), y);
  } else if (real_is_nan(x) || real_is_nan(y)) {
    size = REAL_NAN;
  } else {
    size = real_magnitude(x) == REAL_ONE_BITS ? 1 : real_extreme_power(x, real_is_negative(y));
  }
  return real_flip(size, parity == ODD);
}

real real_powr(real x, real y) {
  if (real_is_ordinary_positive(x) && real_is_finite(y)) return real_finite_pow(x, y);
  int is_below_zero = real_is_negative(x) && !real_is_zero(x);
  int is_indeterminate = real_is_zero(y) || real_to_bits(x) == REAL_ONE_BITS;
  if (is_below_zero || is_indeterminate || real_is_nan(x) || real_is_nan(y)) return REAL_NAN;
  return real_extreme_power(x, real_is_negative(y));
}

real real_pown(real x, int n) {
  if (n == 0) return 1;
  if (real_is_nan(x)) return x;
  real size = real_is_ordinary(x) ? real_finite_pown(real_size(x), n) : real_extreme_power(x, n < 0);
  return real_flip(size, real_is_negative(x) & n);
}

real real_rootn(real x, int n) {
  int is_even_root_of_negative = real_is_negative(x) && !real_is_zero(x) && (n & 1) == 0;
  if (n == 0 || is_even_root_of_negative || real_is_nan(x)) return REAL_NAN;
  real size = real_is_ordinary(x) ? real_finite_rootn(real_size(x), n) : real_extreme_power(x, n < 0);
  return real_flip(size, real_is_negative(x) & n);
}

real real_cbrt(real x) {
  return real_rootn(x, 3);
}

// For `float` the ordinary case is one instruction, so computing both results costs less than a branch.
real real_rsqrt(real x) {
  real root = real_finite_rsqrt(x);
  real_bits bits = real_to_bits(x);
  // Zeros and positive infinity trade places.
  real_bits special = (bits == REAL_INFINITY_BITS) | real_is_zero(x) ? bits ^ REAL_INFINITY_BITS : real_to_bits(REAL_NAN);
  return real_is_ordinary_positive(x) ? root : as_real(special);
}

real real_sinh(real x) {
  return real_is_ordinary(x) ? real_times_sign(real_finite_sinh(real_size(x)), x) : x;
}

real real_cosh(real x) {
  return real_is_finite(x) ? real_finite_cosh(real_size(x)) : real_size(x);
}

real real_tanh(real x) {
  // Past 20, the result rounds to 1.
  real size = as_real(min(real_magnitude(x), real_to_bits((real)20)));
  return real_is_nan(x) ? x : real_times_sign(real_finite_tanh(size), x);
}

real real_asinh(real x) {
  return real_is_ordinary(x) ? real_times_sign(real_finite_asinh(real_size(x)), x) : x;
}

real real_acosh(real x) {
  if (real_is_negative(x) || real_to_bits(x) < REAL_ONE_BITS) return REAL_NAN;
  if (real_to_bits(x) == REAL_ONE_BITS) return 0;
  return real_is_finite(x) ? real_finite_acosh(x) : x;
}

real real_atanh(real x) {
  if (real_magnitude(x) > REAL_ONE_BITS) return REAL_NAN;
  return real_times_sign(real_magnitude(x) == REAL_ONE_BITS ? REAL_INFINITY : real_finite_atanh(real_size(x)), x);
}
