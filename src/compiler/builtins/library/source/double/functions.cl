// Functions of finite doubles, computed in wide numbers and rounded once.

double double_finite_exp(double x) {
  return double_from_wide(wide_exp(wide_from_double(x)));
}

double double_finite_exp2(double x) {
  Wide power = wide_from_double(x);
  int n = EXPONENT(power) < 13 ? wide_to_int(power) : 0;
  return double_from_wide(wide_scale(wide_exp(wide_multiply(wide_subtract(power, wide_from_int(n)), WIDE_LN2)), n));
}

double double_finite_exp10(double x) {
  return double_from_wide(wide_exp(wide_multiply(wide_from_double(x), WIDE_LN10)));
}

double double_finite_expm1(double x) {
  return double_from_wide(wide_expm1(wide_from_double(x)));
}

double double_finite_log(double x) {
  return double_from_wide(wide_log(wide_from_double(x)));
}

double double_finite_log2(double x) {
  return double_from_wide(wide_multiply(wide_log(wide_from_double(x)), WIDE_LOG2E));
}

double double_finite_log10(double x) {
  return double_from_wide(wide_multiply(wide_log(wide_from_double(x)), WIDE_LOG10E));
}

double double_finite_log1p(double x) {
  return double_from_wide(wide_log1p(wide_from_double(x)));
}

double double_finite_pow(double x, double y) {
  return double_from_wide(wide_exp(wide_multiply(wide_log(wide_from_double(x)), wide_from_double(y))));
}

double double_finite_pown(double x, int n) {
  return double_from_wide(wide_exp(wide_multiply(wide_log(wide_from_double(x)), wide_from_int(n))));
}

double double_finite_rootn(double x, int n) {
  // A large logarithm has few digits after the point, so the part of the exponent that `n` divides stays out of it.
  Wide radicand = wide_from_double(x);
  int doublings = EXPONENT(radicand) / n;
  Wide root = wide_exp(wide_divide(wide_log(wide_scale(radicand, -doublings * n)), wide_from_int(n)));
  return double_from_wide(wide_scale(root, doublings));
}

double double_finite_rsqrt(double x) {
  return double_from_wide(wide_rsqrt(wide_from_double(x)));
}

double double_finite_hypot(double x, double y) {
  Wide a = wide_from_double(x), b = wide_from_double(y);
  return double_from_wide(wide_sqrt(wide_add(wide_multiply(a, a), wide_multiply(b, b))));
}

double double_finite_sinh(double x) {
  Wide t = wide_expm1(wide_from_double(x));
  return double_from_wide(wide_scale(wide_add(t, wide_divide(t, wide_add(t, WIDE_ONE))), -1));
}

double double_finite_cosh(double x) {
  Wide power = wide_exp(wide_from_double(x));
  return double_from_wide(wide_scale(wide_add(power, wide_divide(WIDE_ONE, power)), -1));
}

double double_finite_tanh(double x) {
  Wide t = wide_expm1(wide_scale(wide_from_double(x), 1));
  return double_from_wide(wide_divide(t, wide_add(t, wide_from_int(2))));
}

double double_finite_asinh(double x) {
  Wide t = wide_from_double(x), square = wide_multiply(t, t);
  Wide excess = wide_divide(square, wide_add(WIDE_ONE, wide_sqrt(wide_add(square, WIDE_ONE))));
  return double_from_wide(wide_log1p(wide_add(t, excess)));
}

double double_finite_acosh(double x) {
  Wide t = wide_subtract(wide_from_double(x), WIDE_ONE);
  return double_from_wide(wide_log1p(wide_add(t, wide_sqrt(wide_multiply(t, wide_add(t, wide_from_int(2)))))));
}

double double_finite_atanh(double x) {
  Wide t = wide_from_double(x);
  return double_from_wide(wide_scale(wide_log1p(wide_divide(wide_scale(t, 1), wide_subtract(WIDE_ONE, t))), -1));
}

double double_finite_erf(double x) {
  return double_from_wide(wide_erf(wide_from_double(x), 0));
}

double double_finite_erfc(double x) {
  return double_from_wide(wide_erf(wide_from_double(x), 1));
}

// A reduced angle: the remainder in radians, as a wide number, and then the number of quarter turns.
typedef long4 double_angle;

// 64 zeros, then the bits after the point.
constant ulong two_over_pi_bits[] = {
  0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
  0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41,
  0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7,
  0x4f463f669e5fea2d, 0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
};

ulong two_over_pi_from(int bit) {
  return two_over_pi_bits[bit / 64] << bit | two_over_pi_bits[bit / 64 + 1] >> 1 >> ~bit;
}

// Multiplies by the 192 bits of 2/pi that decide the quadrant and the rest (Payne and Hanek).
double_angle double_reduce(double x) {
  Wide angle = wide_from_double(x);
  if (EXPONENT(angle) < -1) return (double_angle)(angle, 0);
  int start = EXPONENT(angle) + 10;
  ulong digits = DIGITS(angle) >> DOUBLE_SPARE, middle = two_over_pi_from(start + 64);
  // Quarter turns, with 126 bits after the point.
  ulong low = digits * middle + mul_hi(digits, two_over_pi_from(start + 128));
  ulong high = digits * two_over_pi_from(start) + mul_hi(digits, middle) + (low < digits * middle);
  int is_negative = (int)(high >> 61) & 1;
  ulong2 rest = (ulong2)(low << 2, high << 2 | low >> 62);
  rest = is_negative ? ~rest : rest;
  // No double is so near a quarter turn that the high word is zero.
  int zeros = (int)clz(rest.y);
  Wide turns = WIDE(rest.y << zeros | rest.x >> 1 >> ~zeros, -1 - zeros, is_negative);
  return (double_angle)(wide_multiply(turns, WIDE_HALF_PI), (long)(high >> 62) + is_negative);
}

double_angle double_angle_of_half_turns(double rest, int quarters) {
  return (double_angle)(wide_multiply(wide_from_double(rest), WIDE_PI), quarters);
}

// sin(angle + quarters * pi/2)
double double_sine(double_angle angle, int quarters) {
  return double_from_wide(wide_sine(angle.xyz, (int)angle.w + quarters));
}

double double_tangent(double_angle angle) {
  return double_from_wide(wide_divide(wide_sine(angle.xyz, (int)angle.w), wide_sine(angle.xyz, (int)angle.w + 1)));
}

// sqrt(1 - x^2)
Wide wide_other_side(Wide x) {
  return wide_sqrt(wide_multiply(wide_subtract(WIDE_ONE, x), wide_add(WIDE_ONE, x)));
}

double double_finite_asin(double x) {
  Wide sine = wide_from_double(x);
  return double_from_wide(wide_atan2(sine, wide_other_side(sine)));
}

double double_finite_acos(double x) {
  Wide cosine = wide_from_double(x);
  return double_from_wide(wide_atan2(wide_other_side(cosine), cosine));
}

double double_finite_atan2(double y, double x) {
  return double_from_wide(wide_atan2(wide_from_double(y), wide_from_double(x)));
}
