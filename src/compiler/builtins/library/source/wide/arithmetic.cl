// A finite number with 64 digits and an exponent that never overflows, computed with integers.
//
// It has 11 more digits than a double, so plain formulas in it give a double to within a unit or so, and it costs no
// more than a double in software. Operations truncate, and are good to about one unit in its last place.

// The three lanes are the digits, with the leading 1 in the top bit; the exponent of that bit; and 1 for a negative number.
typedef long3 Wide;
#define WIDE(digits, exponent, sign) ((Wide)((long)(digits), (long)(exponent), (long)(sign)))
#define DIGITS(wide) ((ulong)(wide).x)
#define EXPONENT(wide) ((int)(wide).y)
#define SIGN(wide) ((int)(wide).z)

// Zero has no digits, and an exponent below any other number's.
#define WIDE_ZERO_EXPONENT (-0x100000)
#define TOP_BIT (1UL << 63)
#define WIDE_ONE WIDE(TOP_BIT, 0, 0)

#define wide_is_zero(wide) (DIGITS(wide) == 0)
#define wide_size(wide) wide_with_sign(wide, 0)

Wide wide_with_sign(Wide x, int sign) {
  return WIDE(DIGITS(x), EXPONENT(x), sign);
}

Wide wide_negate(Wide x) {
  return wide_with_sign(x, SIGN(x) ^ 1);
}

// x 2^n
Wide wide_scale(Wide x, int n) {
  return WIDE(DIGITS(x), EXPONENT(x) + n, SIGN(x));
}

// From digits that may start with zeros. `exponent` is the top bit's.
Wide wide_normalize(ulong digits, int exponent, int sign) {
  int zeros = (int)clz(digits);
  return WIDE(digits << zeros, zeros == 64 ? WIDE_ZERO_EXPONENT : exponent - zeros, sign);
}

Wide wide_from_int(int n) {
  return wide_normalize((ulong)abs(n) << 32, 31, n < 0);
}

int wide_is_smaller(Wide a, Wide b) {
  return (EXPONENT(a) < EXPONENT(b)) | ((EXPONENT(a) == EXPONENT(b)) & (DIGITS(a) < DIGITS(b)));
}

// |x| 2^64, for |x| < 1.
ulong wide_to_fraction(Wide x) {
  return EXPONENT(x) < -64 ? 0 : DIGITS(x) >> (-1 - EXPONENT(x));
}

// The nearest integer, for |x| < 2^30.
int wide_to_int(Wide x) {
  int size = EXPONENT(x) < -1 ? 0 : (int)((((uint)(DIGITS(x) >> 32) >> (30 - EXPONENT(x))) + 1) / 2);
  return SIGN(x) ? -size : size;
}

// The last digit is set if any were lost, so the sum of shorter numbers can be rounded correctly. An exact
// cancellation gives a positive zero.
Wide wide_add(Wide a, Wide b) {
  int swaps = wide_is_smaller(a, b);
  Wide large = swaps ? b : a, small = swaps ? a : b;
  ulong aligned = double_shift_sticky(DIGITS(small), EXPONENT(large) - EXPONENT(small));
  if (SIGN(a) != SIGN(b)) {
    ulong difference = DIGITS(large) - aligned;
    return wide_normalize(difference, EXPONENT(large), difference == 0 ? 0 : SIGN(large));
  }
  ulong sum = DIGITS(large) + aligned;
  int carries = sum < aligned;
  return WIDE(carries ? TOP_BIT | sum >> 1 | (sum & 1) : sum, EXPONENT(large) + carries, SIGN(a));
}

Wide wide_subtract(Wide a, Wide b) {
  return wide_add(a, wide_negate(b));
}

// The last digit is set as in a sum.
Wide wide_multiply(Wide a, Wide b) {
  ulong high = mul_hi(DIGITS(a), DIGITS(b)), low = DIGITS(a) * DIGITS(b);
  int is_full = high >= TOP_BIT;
  ulong digits = is_full ? high | (low != 0) : high << 1 | (low != 0);
  return WIDE(digits, high == 0 ? WIDE_ZERO_EXPONENT : EXPONENT(a) + EXPONENT(b) + is_full, SIGN(a) ^ SIGN(b));
}

// a / b, doubled if that is below 1, with 63 bits after the point. Both have their top bit set.
ulong quotient_digits(ulong a, ulong b) {
  // 1 / b to 21 bits, then to 42 by Newton's step.
  ulong inverse = (ulong)(uint)(0x1p62f / (float)(uint)(b >> 32)) << 32;
  inverse += mul_hi((long)(inverse >> 1), as_long((TOP_BIT / 2 - mul_hi(b, inverse)) << 3));
  // A quotient as good, with 62 bits after the point, and the middle of its remainder, which supplies the other digits.
  ulong rough = mul_hi(a, inverse);
  ulong low = (a << 62) - rough * b, high = (a >> 2) - mul_hi(rough, b) - (a << 62 < rough * b);
  long correction = mul_hi(as_long(high << 32 | low >> 32), (long)(inverse >> 1));
  int shift = a < b ? 2 : 1;
  return max((rough << shift) + (correction >> (29 - shift)), TOP_BIT);
}

// `b` is not zero.
Wide wide_divide(Wide a, Wide b) {
  if (wide_is_zero(a)) return wide_with_sign(a, SIGN(a) ^ SIGN(b));
  int exponent = EXPONENT(a) - EXPONENT(b) - (DIGITS(a) < DIGITS(b));
  return WIDE(quotient_digits(DIGITS(a), DIGITS(b)), exponent, SIGN(a) ^ SIGN(b));
}

// `x` as a number from 1 to 4 with 62 bits after the point, by taking out an even power of two.
ulong wide_radicand(Wide x) {
  return DIGITS(x) >> (~EXPONENT(x) & 1);
}

// The inverse square root of such a number, with 63 bits after the point, of which 59 are right.
ulong inverse_root_digits(ulong radicand) {
  ulong inverse = (ulong)(uint)(0x1p46f * native_rsqrt((float)(uint)(radicand >> 32))) << 32;
  __attribute__((opencl_unroll_hint(1)))
  for (int step = 0; step < 2; step++) {
    ulong shortfall = (1UL << 60) - mul_hi(radicand, mul_hi(inverse, inverse));
    inverse += mul_hi((long)(inverse >> 1), as_long(shortfall << 4));
  }
  return inverse;
}

// For x > 0.
Wide wide_rsqrt(Wide x) {
  return wide_normalize(inverse_root_digits(wide_radicand(x)), -(EXPONENT(x) >> 1), 0);
}

// For x >= 0.
Wide wide_sqrt(Wide x) {
  return wide_is_zero(x) ? x : wide_multiply(x, wide_rsqrt(x));
}
