// The definitions that the files in `real` need for `double`.

typedef ulong double_bits;
typedef ulong2 double_bits_pair;
#define double_to_bits as_ulong
#define DOUBLE_FRACTION 52

// No shader's compiler sees a double, so nothing reorders them.
#define double_settle(x) (x)

// Shifts 128 bits, whose high word is `y`, as `double_shift_sticky` does 64.
ulong2 shift_pair_sticky(ulong2 pair, int count) {
  if (count >= 64) return (ulong2)(double_shift_sticky(pair.y, count - 64) | (pair.x != 0), 0);
  return (ulong2)(double_shift_sticky(pair.x, count) | pair.y << 1 << ~count, pair.y >> count);
}

double double_finite_fma(double a, double b, double c) {
  // Both terms as 128 bits, the first of which is zero.
  ulong digits_a = double_digits(a) >> 1, digits_b = double_digits(b);
  ulong2 product = (ulong2)(digits_a * digits_b, mul_hi(digits_a, digits_b));
  Wide wide_c = wide_from_double(c);
  int product_exponent = double_exponent(a) + double_exponent(b) + 2, addend_exponent = EXPONENT(wide_c) + 1;
  int exponent = max(product_exponent, addend_exponent), sign = double_is_negative(a) != double_is_negative(b);
  product = shift_pair_sticky(product, exponent - product_exponent);
  ulong2 addend = shift_pair_sticky((ulong2)(0, DIGITS(wide_c) >> 1), exponent - addend_exponent);

  ulong2 sum = product + addend;
  sum.y += sum.x < addend.x;
  if (sign != SIGN(wide_c)) {
    int swaps = product.y < addend.y || (product.y == addend.y && product.x < addend.x);
    ulong2 large = swaps ? addend : product, small = swaps ? product : addend;
    sum = large - small;
    sum.y -= large.x < small.x;
    sign ^= swaps;
  }
  if (sum.y == 0) return sum.x == 0 ? 0 : double_from_wide(wide_normalize(sum.x, exponent - 64, sign));
  int zeros = (int)clz(sum.y);
  ulong digits = sum.y << zeros | sum.x >> 1 >> ~zeros | (sum.x << zeros != 0);
  return double_from_wide(WIDE(digits, exponent - zeros, sign));
}
