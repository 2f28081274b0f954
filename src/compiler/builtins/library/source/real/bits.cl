// Floats and doubles as bits. A shader's compiler may assume that there is no NaN or infinity, and a GPU may flush
// subnormals, so values are classified and taken apart as integers.

#define REAL_WIDTH (8 * (int)sizeof(real))
#define REAL_BIAS ((1 << (REAL_WIDTH - REAL_FRACTION - 2)) - 1)
// The bits of a word that a significand does not fill.
#define REAL_SPARE (REAL_WIDTH - REAL_FRACTION - 1)
#define REAL_SIGN_BIT ((real_bits)1 << (REAL_WIDTH - 1))
#define REAL_HIDDEN_BIT ((real_bits)1 << REAL_FRACTION)
#define REAL_ONE_BITS (REAL_BIAS * REAL_HIDDEN_BIT)
#define REAL_INFINITY_BITS (REAL_SIGN_BIT - REAL_HIDDEN_BIT)
#define REAL_INFINITY as_real(REAL_INFINITY_BITS)
#define REAL_NAN as_real(REAL_INFINITY_BITS | REAL_HIDDEN_BIT / 2)

// The bits without the sign. As integers they compare as absolute values do, and NaNs are the greatest.
#define real_magnitude(x) (real_to_bits(x) & ~REAL_SIGN_BIT)
#define real_is_negative(x) (real_to_bits(x) >= REAL_SIGN_BIT)
#define real_is_zero(x) (real_magnitude(x) == 0)
#define real_is_nan(x) (real_magnitude(x) > REAL_INFINITY_BITS)
#define real_is_infinite(x) (real_magnitude(x) == REAL_INFINITY_BITS)
#define real_is_finite(x) (real_magnitude(x) < REAL_INFINITY_BITS)
// Neither zero, infinite nor NaN.
#define real_is_ordinary(x) (real_magnitude(x) - 1 < REAL_INFINITY_BITS - 1)
#define real_is_ordinary_positive(x) (real_to_bits(x) - 1 < REAL_INFINITY_BITS - 1)
#define real_biased_exponent(x) ((int)(real_magnitude(x) >> REAL_FRACTION))
#define real_is_normal(x) ((uint)(real_biased_exponent(x) - 1) < 2 * REAL_BIAS)

real real_size(real x) {
  return as_real(real_magnitude(x));
}

// `x`, negated if `condition` is not 0.
real real_flip(real x, int condition) {
  return as_real(real_to_bits(x) ^ (condition ? REAL_SIGN_BIT : 0));
}

// `x`, negated if `sign` is negative.
real real_times_sign(real x, real sign) {
  return as_real(real_to_bits(x) ^ (real_to_bits(sign) & REAL_SIGN_BIT));
}

// 2^n, for an `n` that gives a normal number.
real real_power_of_two(int n) {
  return as_real((real_bits)(n + REAL_BIAS) << REAL_FRACTION);
}

// The significand of an ordinary `x`, with its leading one in the top bit.
real_bits real_digits(real x) {
  real_bits magnitude = real_magnitude(x);
  return magnitude << max((int)clz(magnitude), REAL_SPARE) | REAL_SIGN_BIT;
}

// The weight of that leading one, as a power of two.
int real_exponent(real x) {
  int biased = real_biased_exponent(x);
  return (biased == 0 ? REAL_SPARE + 1 - (int)clz(real_magnitude(x)) : biased) - REAL_BIAS;
}

// Shifts right by any count, and sets the last bit if a one was lost, so that a later rounding knows.
real_bits real_shift_sticky(real_bits digits, int count) {
  count = min(count, REAL_WIDTH - 1);
  real_bits kept = digits >> count;
  return kept | (kept << count != digits);
}

// The inverse of `real_digits` and `real_exponent`. It rounds to nearest even.
real real_pack(real_bits digits, int exponent) {
  int biased = exponent + REAL_BIAS;
  if (biased < 1) {
    digits = real_shift_sticky(digits, 1 - biased);
    biased = 1;
  }
  real_bits kept = digits >> REAL_SPARE;
  uint rest = (uint)digits & ((1u << REAL_SPARE) - 1);
  kept += rest + ((uint)kept & 1) > 1u << (REAL_SPARE - 1);
  // The leading one, and any carry from rounding, add to the exponent.
  real_bits bits = ((real_bits)(biased - 1) << REAL_FRACTION) + kept;
  return as_real(biased > 2 * REAL_BIAS ? REAL_INFINITY_BITS : bits);
}

// For a finite `x`.
Wide wide_from_real(real x) {
  ulong digits = (ulong)real_digits(x) << (64 - REAL_WIDTH);
  int is_zero = real_is_zero(x);
  return WIDE(is_zero ? 0 : digits, is_zero ? WIDE_ZERO_EXPONENT : real_exponent(x), real_is_negative(x));
}

real real_from_wide(Wide x) {
  ulong digits = REAL_WIDTH == 64 ? DIGITS(x) : DIGITS(x) >> 32 | ((uint)DIGITS(x) != 0);
  return real_flip(real_pack((real_bits)digits, EXPONENT(x)), SIGN(x));
}

#define EVEN 0
#define ODD 1
#define FRACTIONAL 2

// Gives one of the three constants above. An infinity counts as even.
int real_parity(real x) {
  int exponent = real_biased_exponent(x) - REAL_BIAS;
  if (exponent > REAL_FRACTION || real_is_zero(x)) return EVEN;
  real_bits from_units = (real_to_bits(x) << REAL_SPARE | REAL_SIGN_BIT) << exponent;
  return exponent < 0 || from_units << 1 != 0 ? FRACTIONAL : (int)(from_units >> (REAL_WIDTH - 1));
}
