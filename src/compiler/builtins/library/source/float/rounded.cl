// Correctly rounded division and square root, for `-cl-fp32-correctly-rounded-divide-sqrt` and for
// `passes::narrow_doubles`. The GPU's own result is a few ulp off. The remainder that it leaves fits in 32 bits, and is
// used to correct it.

float float_rounded_divide(float a, float b) {
  if (!(float_is_ordinary(a) & float_is_ordinary(b))) return a / b;
  uint dividend = float_digits(a) >> FLOAT_SPARE, divisor = float_digits(b) >> FLOAT_SPARE;
  int is_doubled = dividend < divisor;
  dividend <<= is_doubled;
  // 25 digits, made too small on purpose so that the remainder is positive.
  uint quotient = (uint)(native_divide((float)dividend, (float)divisor) * 0x1p24f) - 64;
  uint remainder = (dividend << 24) - quotient * divisor;
  quotient += remainder / divisor;
  uint digits = quotient << 7 | (remainder % divisor != 0);
  float size = float_pack(digits, float_exponent(a) - float_exponent(b) - is_doubled);
  return float_times_sign(float_times_sign(size, a), b);
}

float float_rounded_sqrt(float x) {
  if (!float_is_ordinary_positive(x)) return float_is_negative(x) && !float_is_zero(x) ? FLOAT_NAN : x;
  int exponent = float_exponent(x);
  uint radicand = float_digits(x) >> FLOAT_SPARE << (exponent & 1);
  // The 25 digits of the root of `radicand` * 2^25. One step of Newton's method makes them right, or one too large.
  uint root = (uint)native_sqrt((float)radicand * 0x1p25f);
  root += (int)rint(native_divide((float)as_int((radicand << 25) - root * root), 2.0f * (float)root));
  int remainder = as_int((radicand << 25) - root * root);
  return float_pack((root - (remainder < 0)) << 7 | (remainder != 0), exponent >> 1);
}
