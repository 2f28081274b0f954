// Exponentials, logarithms, powers and hyperbolic functions of finite floats.
//
// A `float2` is a number with extra digits: a head of at most 12 digits, and the rest.

#define FLOAT_LN2 ((float2)(0x1.62ep-1f, 0x1.0bfbe8p-15f))
#define FLOAT_LN10 ((float2)(0x1.26cp1f, -0x1.39112ap-13f))
#define FLOAT_LOG2E ((float2)(0x1.716p0f, -0x1.7135a8p-13f))
#define FLOAT_LOG10E ((float2)(0x1.bccp-2f, -0x1.09d5b2p-15f))

float2 float_split(float x) {
  return (float2)(float_head(x), float_tail(x));
}

// The exact product of the heads, and the rest.
float2 float_product(float2 a, float2 b) {
  return (float2)(float_settle(a.x * b.x), float_settle(a.y * b.x + float_settle(a.x + a.y) * b.y));
}

// x.x + x.y - n ln 2, as two parts, of which the first is exact.
float2 float_less_doublings(float2 x, float n) {
  return (float2)(float_settle(x.x - n * FLOAT_LN2.x), float_settle(x.y - n * FLOAT_LN2.y));
}

// (e^r - 1 - r) / r^2, for |r| < 0.35.
float float_exp_tail(float r) {
  return HORNER5(r, 0.49999994f, 0.16666517f, 0.04166828f, 0.008369248f, 0.0013820789f);
}

// x 2^n, in two steps, since 2^n itself may be out of a float's range.
float float_times_two_to(float x, int n) {
  return float_settle(x * float_power_of_two(n >> 1)) * float_power_of_two(n - (n >> 1));
}

// 2^doublings e^(x.x + x.y), for a finite `x` whose second part is small.
float float_scaled_exp(float2 x, int doublings) {
  if (fabs(x.x) > 110) return x.x < 0 ? 0 : FLOAT_INFINITY;
  float n = rint((x.x + x.y) * M_LOG2E_F);
  float2 parts = float_less_doublings(x, n);
  float r = float_settle(parts.x + parts.y);
  float rest = parts.y + r * r * float_exp_tail(r);
  float sum = float_settle(1 + parts.x);
  float lost = float_settle(float_settle(1 - sum) + parts.x);
  return float_times_two_to(float_settle(sum + float_settle(lost + rest)), (int)n + doublings);
}

// A power, given the natural logarithm of its base.
float float_raise(float2 logarithm, float x) {
  // An exponent this large overflows or underflows with any base but 1, so clamping it is safe. It keeps the product finite.
  return float_scaled_exp(float_product(float_split(clamp(x, -0x1p40f, 0x1p40f)), logarithm), 0);
}

// For |x| <= 110. No other function needs this result's last digit, so it is computed without extra digits.
float float_finite_exp(float x) {
  // GPUs round and convert slowly. This sum does both: it has no fraction, and its low bits are those of `n`.
  float sum = float_settle(mad(x, M_LOG2E_F, 0x1.8p23f)), n = float_settle(sum - 0x1.8p23f);
  float r = mad(n, -FLOAT_LN2.y, float_settle(mad(n, -FLOAT_LN2.x, x)));
  // 2^n may be out of a float's range, so half of it is added to the exponent.
  uint doublings = as_uint(sum), first = doublings >> 1;
  uint part = as_uint(mad(r, mad(r, float_exp_tail(r), 1.0f), 1.0f)) + first * FLOAT_HIDDEN_BIT;
  return as_float(part) * as_float((doublings - first) * FLOAT_HIDDEN_BIT + as_uint(1.0f));
}

float float_finite_exp2(float x) {
  return float_raise(FLOAT_LN2, x);
}

float float_finite_exp10(float x) {
  return float_raise(FLOAT_LN10, x);
}

float float_finite_expm1(float x) {
  // Near overflow the factor below would be out of range, so part of it is applied last. The 1 is lost there anyway.
  int deferred = x > 80 ? 32 : 0;
  x = clamp(x, -20.0f, 89.0f);
  float n = rint(x * M_LOG2E_F);
  float2 parts = float_less_doublings((float2)(x, 0), n);
  float r = float_settle(parts.x + parts.y);
  // |r| < 0.35
  float rest = parts.y + r * r * HORNER6(r, 0.5f, 0.16666666f, 0.041666485f, 0.008333541f, 0.0013933225f, 1.9766913e-4f);
  float factor = float_power_of_two((int)n - deferred);
  float most = float_settle(float_settle(factor - 1) + float_settle(factor * parts.x));
  return float_settle(most + float_settle(factor * rest)) * float_power_of_two(deferred);
}

// Writes a positive `x` as m 2^n, with m between the square roots of 1/2 and 2, and gives m and n.
float2 float_near_one(float x) {
  int is_subnormal = as_uint(x) < FLOAT_HIDDEN_BIT;
  int bits = as_int(is_subnormal ? (float)as_int(x) : x);
  int n = (bits - as_int(M_SQRT1_2_F)) >> FLOAT_FRACTION;
  return (float2)(as_float(bits - n * (1 << FLOAT_FRACTION)), (float)(is_subnormal ? n - 149 : n));
}

// log(1 + f) - f, for -0.293 < f < 0.415.
float float_log_rest(float f) {
  float tail = HORNER8(f, 0.3333333f, -0.25000823f, 0.2000125f, -0.16623317f, 0.14201264f, -0.1316015f, 0.12764874f,
                       -0.076385185f);
  return float_settle(f * f * mad(f, tail, -0.5f));
}

// log(1 + f) + n ln 2 + correction
float float_log_of_parts(float f, float n, float correction) {
  float small = float_settle(float_log_rest(f) + (n * FLOAT_LN2.y + correction));
  return n * FLOAT_LN2.x + float_settle(f + small);
}

float float_finite_log(float x) {
  float2 parts = float_near_one(x);
  return float_log_of_parts(float_settle(parts.x - 1), parts.y, 0);
}

float float_finite_log1p(float x) {
  float sum = float_settle(1 + x);
  float2 parts = float_near_one(sum);
  // What the sum lost is negligible once it is large.
  float lost = float_settle(x - float_settle(sum - 1)) / sum;
  int is_small = parts.y == 0;
  return float_log_of_parts(is_small ? x : float_settle(parts.x - 1), parts.y, is_small || x > 0x1p24f ? 0 : lost);
}

// (atanh(s) - s) / s^3, for z = s^2 < 0.0295.
float float_atanh_tail(float z) {
  return HORNER3(z, 0.33333388f, 0.19988777f, 0.14936069f);
}

// The natural logarithm to some 29 bits, as n ln 2 + 2 atanh(s) with s = (m - 1) / (m + 1).
float2 float_long_log(float x) {
  float2 parts = float_near_one(x);
  float m = parts.x, n = parts.y, f = float_settle(m - 1), divisor = float_settle(m + 1);
  float divisor_head = float_head(divisor), divisor_rest = float_settle(m - float_settle(divisor_head - 1));
  float inverse = float_settle(1 / divisor), s_head = float_head(f * inverse);
  float s_rest = float_settle(float_settle(float_settle(f - s_head * divisor_head) - s_head * divisor_rest) * inverse);
  float s = float_settle(s_head + s_rest), z = s * s;
  float rest = float_settle(n * FLOAT_LN2.y + 2 * mad(s * z, float_atanh_tail(z), s_rest));
  float whole = float_settle(n * FLOAT_LN2.x), head = float_head(whole + 2 * s_head + rest);
  return (float2)(head, float_settle(float_settle(float_settle(whole - head) + 2 * s_head) + rest));
}

float float_finite_log2(float x) {
  float2 parts = float_near_one(x);
  float f = float_settle(parts.x - 1);
  float2 scaled = float_product(float_split(f), FLOAT_LOG2E);
  return parts.y + float_settle(scaled.x + float_settle(mad(float_log_rest(f), M_LOG2E_F, scaled.y)));
}

// With the extra digits, powers of ten give whole numbers.
float float_finite_log10(float x) {
  float2 scaled = float_product(float_long_log(x), FLOAT_LOG10E);
  return scaled.x + scaled.y;
}

float float_finite_pow(float x, float y) {
  return float_raise(float_long_log(x), y);
}

float2 float_split_int(int n) {
  int rest = n & ((1 << max(20 - (int)clz(abs(n)), 0)) - 1);
  return (float2)((float)(n - rest), (float)rest);
}

float float_finite_pown(float x, int n) {
  return float_scaled_exp(float_product(float_split_int(n), float_long_log(x)), 0);
}

float float_finite_rootn(float x, int n) {
  float2 divisor = float_split_int(n);
  float inverse = float_settle(1 / (float)n), head = float_head(inverse);
  float rest = float_settle(float_settle(1 - head * divisor.x) - head * divisor.y) * inverse;
  return float_scaled_exp(float_product((float2)(head, float_settle(rest)), float_long_log(x)), 0);
}

float float_finite_sinh(float x) {
  float z = x * x;
  if (x < 1) return mad(x * z, HORNER4(z, 0.16666667f, 0.008333311f, 1.9842635e-4f, 2.783925e-6f), x);
  float half_power = float_settle(float_scaled_exp((float2)(x, 0), -1));
  return x > 10 ? half_power : half_power - 0.25f / half_power;
}

float float_finite_cosh(float x) {
  float half_power = float_settle(float_scaled_exp((float2)(x, 0), -1));
  return x > 10 ? half_power : half_power + 0.25f / half_power;
}

// For x < 0.75.
float float_small_tanh(float x) {
  float z = x * x;
  float tail = HORNER6(z, -0.33333316f, 0.13332726f, -0.053895276f, 0.021460991f, -0.0076715946f, 0.0017455011f);
  return mad(x * z, tail, x);
}

float float_finite_tanh(float x) {
  return x < 0.75f ? float_small_tanh(x) : 1 - 2 / float_settle(float_scaled_exp((float2)(2 * x, 0), 0) + 1);
}

// log(1 + sum), where `sum` is valid only for an `x` small enough to square. Past that the result is log(2x).
float float_inverse_hyperbolic(float x, float sum) {
  int is_large = x > 0x1p26f;
  return float_settle(float_finite_log1p(is_large ? x : float_settle(sum))) + (is_large ? M_LN2_F : 0);
}

float float_finite_asinh(float x) {
  return float_inverse_hyperbolic(x, x + float_settle(x * x / (1 + sqrt(mad(x, x, 1.0f)))));
}

float float_finite_acosh(float x) {
  float t = float_settle(x - 1);
  return float_inverse_hyperbolic(x, t + sqrt(mad(t, t, 2 * t)));
}

float float_finite_atanh(float x) {
  return 0.5f * float_finite_log1p(float_settle(2 * x + float_settle(2 * x * x / float_settle(1 - x))));
}
