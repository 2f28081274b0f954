// IEEE 754 arithmetic on doubles, with integers: rounding to nearest even, with subnormals. Nothing here may use an
// operator on a double, since this is what those operators become.

double soft_negate(double x) {
  return as_double(as_ulong(x) ^ DOUBLE_SIGN_BIT);
}

// The stored exponent. A subnormal has that of the least normal number.
int soft_scale(double x) {
  return max(double_biased_exponent(x), 1);
}

// The 53 digits at that scale, so a subnormal's start with zeros.
ulong soft_stored_digits(double x) {
  return double_magnitude(x) - ((ulong)(soft_scale(x) - 1) << DOUBLE_FRACTION);
}

double soft_add(double a, double b) {
  int swaps = double_magnitude(a) < double_magnitude(b);
  double large = swaps ? b : a, small = swaps ? a : b;
  ulong differences = as_ulong(a) ^ as_ulong(b);
  if (!double_is_finite(large)) return differences == DOUBLE_SIGN_BIT ? DOUBLE_NAN : large;
  // With nine more digits, and room for a carry.
  ulong aligned = double_shift_sticky(soft_stored_digits(small) << 9, soft_scale(large) - soft_scale(small));
  ulong sum = (soft_stored_digits(large) << 9) + (differences >= DOUBLE_SIGN_BIT ? -aligned : aligned);
  if (sum == 0) return as_double(as_ulong(a) & as_ulong(b) & DOUBLE_SIGN_BIT);
  int shift = min((int)clz(sum) - 1, soft_scale(large));
  sum <<= shift;
  // The leading one, and any carry from rounding, add to the exponent.
  ulong size = ((ulong)(soft_scale(large) - shift) << DOUBLE_FRACTION) + ((sum + 0x1ff + (sum >> 10 & 1)) >> 10);
  return double_times_sign(as_double(min(size, DOUBLE_INFINITY_BITS)), large);
}

double soft_subtract(double a, double b) {
  return soft_add(a, soft_negate(b));
}

// A product with a factor that is zero, infinite or NaN, given the sizes of both.
double soft_special_product(ulong a, ulong b) {
  if (max(a, b) > DOUBLE_INFINITY_BITS) return DOUBLE_NAN;
  return max(a, b) < DOUBLE_INFINITY_BITS ? 0 : min(a, b) == 0 ? DOUBLE_NAN : DOUBLE_INFINITY;
}

// WGSL has no high half of a product. Sums of products of limbs with this many bits need none, and no carries.
#define LIMB 14
#define LIMB_MASK ((1u << LIMB) - 1)

uint4 soft_limbs(ulong digits) {
  return (uint4)((uint)digits, (uint)digits >> LIMB, (uint)(digits >> 2 * LIMB), (uint)(digits >> 3 * LIMB)) & LIMB_MASK;
}

// Rounds the product of two numbers with exactly 53 digits. `exponent` is the sum of theirs.
double soft_round_product(ulong a, ulong b, int exponent) {
  uint4 x = soft_limbs(a), y = soft_limbs(b);
  uint c0 = x.s0 * y.s0;
  uint c1 = (c0 >> LIMB) + x.s0 * y.s1 + x.s1 * y.s0;
  uint c2 = (c1 >> LIMB) + x.s0 * y.s2 + x.s1 * y.s1 + x.s2 * y.s0;
  uint c3 = (c2 >> LIMB) + x.s0 * y.s3 + x.s1 * y.s2 + x.s2 * y.s1 + x.s3 * y.s0;
  uint c4 = (c3 >> LIMB) + x.s1 * y.s3 + x.s2 * y.s2 + x.s3 * y.s1;
  uint c5 = (c4 >> LIMB) + x.s2 * y.s3 + x.s3 * y.s2;
  // The top 64 of the 106 bits.
  uint high = (c5 >> (32 - 2 * LIMB)) + (x.s3 * y.s3 << (3 * LIMB - 32));
  ulong top = upsample(high, c5 << 2 * LIMB | (c4 & LIMB_MASK) << LIMB | (c3 & LIMB_MASK));
  int is_full = top >= TOP_BIT, has_more = ((c0 | c1 | c2) & LIMB_MASK) != 0;
  return double_pack((is_full ? top : top << 1) | (uint)has_more, exponent + is_full);
}

double soft_multiply(double a, double b) {
  ulong sign = (as_ulong(a) ^ as_ulong(b)) & DOUBLE_SIGN_BIT;
  ulong x = as_ulong(a) % DOUBLE_HIDDEN_BIT | DOUBLE_HIDDEN_BIT, y = as_ulong(b) % DOUBLE_HIDDEN_BIT | DOUBLE_HIDDEN_BIT;
  int exponent = double_biased_exponent(a) + double_biased_exponent(b) - 2 * DOUBLE_BIAS;
  if (!(double_is_normal(a) & double_is_normal(b))) {
    if (!(double_is_ordinary(a) & double_is_ordinary(b))) {
      return as_double(as_ulong(soft_special_product(double_magnitude(a), double_magnitude(b))) ^ sign);
    }
    x = double_digits(a) >> DOUBLE_SPARE;
    y = double_digits(b) >> DOUBLE_SPARE;
    exponent = double_exponent(a) + double_exponent(b);
  }
  return as_double(as_ulong(soft_round_product(x, y, exponent)) ^ sign);
}

// Rounds a result that is within one unit of the 56 digits `near`, on the side that `excess` is of zero.
double soft_round_near(ulong near, long excess, int exponent) {
  Wide result = wide_normalize((near << 7) + (excess > 0) - (excess < 0), exponent + 1, 0);
  return double_pack(DIGITS(result), EXPONENT(result));
}

double soft_divide(double a, double b) {
  double size;
  if (double_is_ordinary(a) & double_is_ordinary(b)) {
    ulong dividend = double_digits(a), divisor = double_digits(b);
    int is_doubled = dividend < divisor;
    ulong near = ((quotient_digits(dividend, divisor) >> 7) + 1) / 2;
    // The remainder is small, so its low word holds all of it.
    ulong excess = (dividend >> DOUBLE_SPARE << (55 + is_doubled)) - near * (divisor >> DOUBLE_SPARE);
    size = soft_round_near(near, as_long(excess), double_exponent(a) - double_exponent(b) - is_doubled);
  } else {
    ulong inverse = double_is_zero(b) ? DOUBLE_INFINITY_BITS : double_is_infinite(b) ? 0 : double_magnitude(b);
    size = soft_special_product(double_magnitude(a), inverse);
  }
  return double_times_sign(double_times_sign(size, a), b);
}

double soft_sqrt(double x) {
  if (!double_is_ordinary_positive(x)) return double_is_negative(x) && !double_is_zero(x) ? DOUBLE_NAN : x;
  Wide wide = wide_from_double(x);
  ulong radicand = wide_radicand(wide);
  ulong near = ((mul_hi(radicand, inverse_root_digits(radicand)) >> 5) + 1) / 2;
  return soft_round_near(near, as_long((radicand << 48) - near * near), EXPONENT(wide) >> 1);
}

// An integer that compares as the double does, with both zeros equal.
long soft_rank(double x) {
  long size = as_long(double_magnitude(x));
  return double_is_negative(x) ? -size : size;
}

int soft_are_ordered(double a, double b) {
  return !double_is_nan(a) & !double_is_nan(b);
}

int soft_equal(double a, double b) {
  return soft_are_ordered(a, b) & (soft_rank(a) == soft_rank(b));
}

int soft_less(double a, double b) {
  return soft_are_ordered(a, b) & (soft_rank(a) < soft_rank(b));
}

int soft_less_or_equal(double a, double b) {
  return soft_are_ordered(a, b) & (soft_rank(a) <= soft_rank(b));
}

double soft_min(double a, double b) {
  return soft_less(b, a) | double_is_nan(a) ? b : a;
}

double soft_max(double a, double b) {
  return soft_less(a, b) | double_is_nan(a) ? b : a;
}

#define SOFT_TOWARD_ZERO 0
#define SOFT_AWAY_FROM_ZERO 1
#define SOFT_TO_NEAREST 2

double soft_whole(double x, int direction) {
  int exponent = double_biased_exponent(x) - DOUBLE_BIAS;
  if (exponent >= DOUBLE_FRACTION) return x;
  ulong size = double_magnitude(x);
  if (exponent < 0) {
    ulong threshold = direction == SOFT_TO_NEAREST ? as_ulong(0.5) : 0;
    return double_times_sign(direction != SOFT_TOWARD_ZERO && size > threshold ? 1.0 : 0.0, x);
  }
  ulong unit = DOUBLE_HIDDEN_BIT >> exponent;
  // The bias is odd, so the exponent's last bit stands in for the hidden one.
  ulong to_nearest = unit / 2 - ((size & unit) == 0);
  size += direction == SOFT_TO_NEAREST ? to_nearest : direction == SOFT_AWAY_FROM_ZERO ? unit - 1 : 0;
  return double_times_sign(as_double(size & -unit), x);
}

double soft_trunc(double x) {
  return soft_whole(x, SOFT_TOWARD_ZERO);
}

double soft_floor(double x) {
  return soft_whole(x, double_is_negative(x) ? SOFT_AWAY_FROM_ZERO : SOFT_TOWARD_ZERO);
}

double soft_ceil(double x) {
  return soft_whole(x, double_is_negative(x) ? SOFT_TOWARD_ZERO : SOFT_AWAY_FROM_ZERO);
}

double soft_rint(double x) {
  return soft_whole(x, SOFT_TO_NEAREST);
}

double soft_from_ulong(ulong n) {
  return double_from_wide(wide_normalize(n, 63, 0));
}

double soft_from_long(long n) {
  return double_flip(soft_from_ulong(abs(n)), n < 0);
}

// |x| rounded toward zero, or `greatest` if that is less. A NaN gives 0.
ulong soft_whole_size(double x, ulong greatest) {
  int exponent = double_biased_exponent(x) - DOUBLE_BIAS;
  if (exponent < 0 || double_is_nan(x)) return 0;
  return exponent > 63 ? greatest : min((as_ulong(x) << DOUBLE_SPARE | TOP_BIT) >> (63 - exponent), greatest);
}

ulong soft_to_ulong(double x, ulong greatest) {
  return double_is_negative(x) ? 0 : soft_whole_size(x, greatest);
}

ulong soft_to_long(double x, ulong greatest) {
  ulong size = soft_whole_size(x, greatest + double_is_negative(x));
  return double_is_negative(x) ? -size : size;
}

// What a float's exponent lacks of a double's, in the double's high word.
#define SOFT_BIAS_CHANGE ((uint)(DOUBLE_BIAS - FLOAT_BIAS) << (DOUBLE_FRACTION - 32))

double soft_from_float(float x) {
  uint high = (as_uint(as_int(x) >> 3) & 0x8fffffffu) + SOFT_BIAS_CHANGE;
  if (float_is_normal(x)) return as_double(upsample(high, as_uint(x) << 29));
  ulong fraction = (ulong)(float_digits(x) << 1) << (DOUBLE_FRACTION - 32);
  int biased = float_is_finite(x) ? float_exponent(x) + DOUBLE_BIAS : 2 * DOUBLE_BIAS + 1;
  return double_flip(float_is_zero(x) ? 0 : as_double((ulong)biased << DOUBLE_FRACTION | fraction), float_is_negative(x));
}

float soft_to_float(double x) {
  uint high = (uint)(as_ulong(x) >> 32), rest = (uint)as_ulong(x) << 3;
  if ((uint)(double_biased_exponent(x) - DOUBLE_BIAS + FLOAT_BIAS - 1) < 2 * FLOAT_BIAS) {
    uint kept = (high - SOFT_BIAS_CHANGE) << 3 | (uint)as_ulong(x) >> 29;
    return as_float((kept + ((rest | (kept & 1)) > FLOAT_SIGN_BIT)) | (high & FLOAT_SIGN_BIT));
  }
  // An infinity overflows, as it should, and a subnormal underflows.
  return double_is_nan(x) ? FLOAT_NAN : float_from_wide(WIDE(as_ulong(x) << DOUBLE_SPARE | TOP_BIT,
                                                             double_biased_exponent(x) - DOUBLE_BIAS, double_is_negative(x)));
}

// Rounds to odd, so that rounding again to a half gives what rounding once would.
float soft_to_odd_float(double x) {
  const ulong last_kept = 1UL << (DOUBLE_FRACTION - FLOAT_FRACTION);
  ulong lost = as_ulong(x) % last_kept;
  return soft_to_float(as_double((as_ulong(x) - lost) | (lost == 0 ? 0 : last_kept)));
}
