// IEEE 754 arithmetic on doubles, with integers: rounding to nearest even, with subnormals. Nothing here may use an
// operator on a double, since this is what those operators become.

double soft_negate(double x) {
  return as_double(as_ulong(x) ^ DOUBLE_SIGN_BIT);
}

// A finite `x` as it is stored. A subnormal's digits start with zeros, which does no harm in a sum.
Wide soft_unpack(double x) {
  int biased = double_biased_exponent(x);
  ulong digits = as_ulong(x) << DOUBLE_SPARE | (biased == 0 ? 0 : TOP_BIT);
  return WIDE(digits, max(biased, 1) - DOUBLE_BIAS, double_is_negative(x));
}

double soft_add(double a, double b) {
  if (double_is_finite(a) & double_is_finite(b)) return double_from_wide(wide_add(soft_unpack(a), soft_unpack(b)));
  if ((as_ulong(a) ^ as_ulong(b)) == DOUBLE_SIGN_BIT) return DOUBLE_NAN;
  return double_magnitude(a) > double_magnitude(b) ? a : b;
}

double soft_subtract(double a, double b) {
  return soft_add(a, soft_negate(b));
}

// A product with a factor that is zero, infinite or NaN, given the sizes of both.
double soft_special_product(ulong a, ulong b) {
  if (max(a, b) > DOUBLE_INFINITY_BITS) return DOUBLE_NAN;
  return max(a, b) < DOUBLE_INFINITY_BITS ? 0 : min(a, b) == 0 ? DOUBLE_NAN : DOUBLE_INFINITY;
}

double soft_multiply(double a, double b) {
  double size;
  if (double_is_ordinary(a) & double_is_ordinary(b)) {
    Wide product = wide_multiply(WIDE(double_digits(a), double_exponent(a), 0), WIDE(double_digits(b), double_exponent(b), 0));
    size = double_pack(DIGITS(product), EXPONENT(product));
  } else {
    size = soft_special_product(double_magnitude(a), double_magnitude(b));
  }
  return double_times_sign(double_times_sign(size, a), b);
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

double soft_from_float(float x) {
  ulong fraction = (ulong)(float_digits(x) << 1) << (DOUBLE_FRACTION - 32);
  int biased = float_is_finite(x) ? float_exponent(x) + DOUBLE_BIAS : 2 * DOUBLE_BIAS + 1;
  return double_flip(float_is_zero(x) ? 0 : as_double((ulong)biased << DOUBLE_FRACTION | fraction), float_is_negative(x));
}

float soft_to_float(double x) {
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
