// Elementary functions of wide numbers, by Taylor series in fixed point.

#define WIDE_PI WIDE(0xc90fdaa22168c235UL, 1, 0)
#define WIDE_HALF_PI wide_scale(WIDE_PI, -1)
#define WIDE_LN2 WIDE(0xb17217f7d1cf79acUL, -1, 0)
#define WIDE_LN10 WIDE(0x935d8dddaaa8ac17UL, 1, 0)
#define WIDE_LOG2E WIDE(0xb8aa3b295c17f0bcUL, 0, 0)
#define WIDE_LOG10E WIDE(0xde5bd8a937287195UL, -2, 0)
#define WIDE_SQRT2 WIDE(0xb504f333f9de6484UL, 0, 0)

#define ONE_OVER(n) ((TOP_BIT + (n) / 2) / (n))
// Where each series starts in the table below.
#define INVERSE_FACTORIALS 0
#define INVERSE_ODD_NUMBERS 20
#define STIRLING_TERMS 43

// With 63 bits after the point.
constant ulong series_terms[] = {
  ONE_OVER(1), ONE_OVER(1), ONE_OVER(2), ONE_OVER(6), ONE_OVER(24), ONE_OVER(120), ONE_OVER(720), ONE_OVER(5040),
  ONE_OVER(40320), ONE_OVER(362880), ONE_OVER(3628800), ONE_OVER(39916800), ONE_OVER(479001600), ONE_OVER(6227020800),
  ONE_OVER(87178291200), ONE_OVER(1307674368000), ONE_OVER(20922789888000), ONE_OVER(355687428096000),
  ONE_OVER(6402373705728000), ONE_OVER(121645100408832000),

  ONE_OVER(1), ONE_OVER(3), ONE_OVER(5), ONE_OVER(7), ONE_OVER(9), ONE_OVER(11), ONE_OVER(13), ONE_OVER(15),
  ONE_OVER(17), ONE_OVER(19), ONE_OVER(21), ONE_OVER(23), ONE_OVER(25), ONE_OVER(27), ONE_OVER(29), ONE_OVER(31),
  ONE_OVER(33), ONE_OVER(35), ONE_OVER(37), ONE_OVER(39), ONE_OVER(41), ONE_OVER(43), ONE_OVER(45),

  ONE_OVER(12), ONE_OVER(360), ONE_OVER(1260), ONE_OVER(1680), ONE_OVER(1188), 691 * ONE_OVER(360360), ONE_OVER(156),
};

// The sum of series_terms[first + i stride] z^i for i < count, for |z| < 1. Every tail must be from 0 to 2.
Wide wide_series(Wide z, int first, int stride, int count) {
  ulong fraction = wide_to_fraction(z), sum = 0;
  __attribute__((opencl_unroll_hint(1)))
  for (int i = count - 1; i >= 0; i--) {
    ulong tail = mul_hi(sum, fraction);
    sum = series_terms[first + i * stride] + (SIGN(z) ? -tail : tail);
  }
  return wide_normalize(sum, 0, 0);
}

Wide wide_exp(Wide x) {
  // Far beyond any double.
  if (EXPONENT(x) >= 13) return wide_scale(WIDE_ONE, SIGN(x) ? -10000 : 10000);
  int n = wide_to_int(wide_multiply(x, WIDE_LOG2E));
  // The first 48 digits of ln 2, whose product with `n` is exact, and the next 64.
  x = wide_subtract(x, wide_multiply(wide_from_int(n), WIDE(0xb17217f7d1cf0000UL, -1, 0)));
  x = wide_subtract(x, wide_multiply(wide_from_int(n), WIDE(0xf35793c7673007e6UL, -50, 0)));
  return wide_scale(wide_series(x, INVERSE_FACTORIALS, 1, 16), n);
}

Wide wide_expm1(Wide x) {
  if (EXPONENT(x) >= -2) return wide_subtract(wide_exp(x), WIDE_ONE);
  return wide_multiply(x, wide_series(x, INVERSE_FACTORIALS + 1, 1, 14));
}

// log(1 + f) + n ln 2, for -0.293 < f < 0.415, from the series of atanh.
Wide wide_log_of_parts(Wide f, int n) {
  Wide s = wide_divide(f, wide_add(wide_scale(WIDE_ONE, 1), f));
  Wide logarithm = wide_scale(wide_multiply(s, wide_series(wide_multiply(s, s), INVERSE_ODD_NUMBERS, 1, 13)), 1);
  return wide_add(logarithm, wide_multiply(wide_from_int(n), WIDE_LN2));
}

// The power of two that is nearest in ratio.
int wide_doublings(Wide x) {
  return EXPONENT(x) + (DIGITS(x) > DIGITS(WIDE_SQRT2));
}

// For x > 0.
Wide wide_log(Wide x) {
  int n = wide_doublings(x);
  return wide_log_of_parts(wide_subtract(wide_scale(x, -n), WIDE_ONE), n);
}

// For x > -1.
Wide wide_log1p(Wide x) {
  Wide sum = wide_add(WIDE_ONE, x);
  int n = wide_doublings(sum);
  return wide_log_of_parts(n == 0 ? x : wide_subtract(wide_scale(sum, -n), WIDE_ONE), n);
}

// sin(quarters * pi/2 + r), for |r| <= pi/4.
Wide wide_sine(Wide r, int quarters) {
  int is_cosine = quarters & 1;
  Wide series = wide_series(wide_negate(wide_multiply(r, r)), INVERSE_FACTORIALS + !is_cosine, 2, 10);
  Wide sine = is_cosine ? series : wide_multiply(r, series);
  return quarters & 2 ? wide_negate(sine) : sine;
}

// For y >= 0, and not both zero.
Wide wide_atan2(Wide y, Wide x) {
  int is_steep = wide_is_smaller(x, y);
  Wide smaller = wide_size(is_steep ? x : y), larger = wide_size(is_steep ? y : x);
  // Past tan(pi/8), measure from the diagonal.
  int is_diagonal = wide_is_smaller(wide_multiply(larger, WIDE(0xd413cccfe7799211UL, -2, 0)), smaller);
  Wide t = wide_divide(is_diagonal ? wide_subtract(smaller, larger) : smaller,
                       is_diagonal ? wide_add(smaller, larger) : larger);
  Wide angle = wide_multiply(t, wide_series(wide_negate(wide_multiply(t, t)), INVERSE_ODD_NUMBERS, 1, 23));
  int eighths = is_steep ? 2 - is_diagonal : is_diagonal;
  Wide base = wide_multiply(wide_from_int(SIGN(x) ? 4 - eighths : eighths), wide_scale(WIDE_PI, -2));
  return wide_add(base, is_steep != SIGN(x) ? wide_negate(angle) : angle);
}
