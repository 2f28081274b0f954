// Quicker float functions, for adapters whose instructions are better than WGSL promises. See `Arithmetic`.
//
// Those called `fused_*` need an `fma` that rounds once. Those called `direct_*` also need the device's own `exp2`,
// `rsqrt`, `fmin` and `fmax`. Unusual arguments go to the plain functions.

// Adding this to a float below 2^22 rounds it to a whole number, which is then in the sum's low bits.
#define FLOAT_ROUNDER 0x1.8p23f

// The exponential of `x` is 2^n 2^r. Where `n` had to be clamped, `r` is large, and overflows or underflows by itself.
float direct_exp(float x) {
  float sum = float_settle(clamp(x * M_LOG2E_F, -126.0f, 127.0f) + (FLOAT_ROUNDER + FLOAT_BIAS));
  float r = float_settle(fma(x, M_LOG2E_F, float_settle((FLOAT_ROUNDER + FLOAT_BIAS) - sum)));
  return native_exp2(fma(x, 0x1.4ae0cp-26f, r)) * as_float(as_uint(sum) << FLOAT_FRACTION);
}

float direct_exp2(float x) {
  return native_exp2(x);
}

float direct_rsqrt(float x) {
  return native_rsqrt(x);
}

// The exponent's rounding grows with `x`, but its effect on the result shrinks faster.
float direct_tanh(float x) {
  float large = 1 - 2 * float_settle(1 / (native_exp2(2 * M_LOG2E_F * float_size(x)) + 1));
  return float_times_sign(float_magnitude(x) < as_uint(0.75f) ? float_small_tanh(float_size(x)) : large, x);
}

// Whether `remainder` proves that `result` is correctly rounded: it is below `slope` times half the gap to the next float
// toward zero.
int fused_proves(float result, float remainder, float slope) {
  uint scale = float_magnitude(slope * as_float((as_uint(result) - 1) & FLOAT_INFINITY_BITS));
  int is_normal = scale - as_uint(0x1p-100f) < FLOAT_INFINITY_BITS - as_uint(0x1p-100f);
  return is_normal & (float_magnitude(remainder) < scale - (FLOAT_FRACTION + 1) * FLOAT_HIDDEN_BIT);
}

// The correctly rounded quotient and root. One correction nearly always finds them.
float fused_checked_divide(float a, float b) {
  float inverse = float_settle(1 / b), rough = float_settle(a * inverse);
  float quotient = float_settle(fma(float_settle(fma(-b, rough, a)), inverse, rough));
  return fused_proves(quotient, fma(-b, quotient, a), b) ? quotient : float_rounded_divide(a, b);
}

float fused_checked_sqrt(float x) {
  float inverse = float_settle(native_rsqrt(x)), rough = float_settle(x * inverse);
  float root = float_settle(fma(float_settle(fma(-rough, rough, x)), 0.5f * inverse, rough));
  return fused_proves(root, fma(-root, root, x), 2 * root) ? root : float_rounded_sqrt(x);
}

// sin(x + quarters * pi/2), for 0 <= x < 2^15. Three floats give pi/2 to enough digits for that (Cody and Waite).
float fused_sine(float x, uint quarters) {
  float sum = float_settle(fma(x, M_2_PI_F, FLOAT_ROUNDER)), n = float_settle(sum - FLOAT_ROUNDER);
  float r = float_settle(fma(n, 0x1.777a5cp-25f, float_settle(fma(n, -M_PI_2_F, x))));
  r = fma(n, 0x1.ee59dap-50f, r);
  quarters += as_uint(sum);
  float sine = mad(r * (r * r), float_sine_tail(r * r), r);
  return as_float(as_uint(quarters & 1 ? float_small_cosine(r * r) : sine) ^ (quarters >> 1 << 31));
}

float fused_sin(float x) {
  return float_magnitude(x) < as_uint(0x1p15f) ? float_times_sign(fused_sine(float_size(x), 0), x) : float_sin(x);
}

float fused_cos(float x) {
  return float_magnitude(x) < as_uint(0x1p15f) ? fused_sine(float_size(x), 1) : float_cos(x);
}

// The logarithm to base 2 of a normal, positive `x`, as a sum of two parts. The series is that of `float_long_log`.
float2 fused_long_log2(float x) {
  int doublings = (as_int(x) - as_int(M_SQRT1_2_F)) >> FLOAT_FRACTION;
  float m = as_float(as_uint(x) - as_uint(doublings) * FLOAT_HIDDEN_BIT), n = (float)doublings;
  float f = float_settle(m - 1), inverse = 1 / (m + 1), s = float_settle(f * inverse), z = s * s;
  float s_rest = fma(-s, f, float_settle(fma(-2.0f, s, f))) * inverse;
  float head = float_settle(fma(s, 2 * M_LOG2E_F, n)), lost = float_settle(fma(s, 2 * M_LOG2E_F, float_settle(n - head)));
  float rest = fma(s * z, float_atanh_tail(z), fma(s_rest, z, s_rest));
  return (float2)(head, float_settle(fma(rest, 2 * M_LOG2E_F, fma(s, 0x1.4ae0cp-25f, lost))));
}

// The power, or a negative number if the base is not normal and positive, or the result is near the end of the range.
float fused_ordinary_pow(float x, float y) {
  float2 logarithm = fused_long_log2(x);
  float rough = y * (logarithm.x + logarithm.y), sum = float_settle(rough + FLOAT_ROUNDER);
  float r = fma(y, logarithm.y, float_settle(fma(y, logarithm.x, float_settle(FLOAT_ROUNDER - sum)))) * M_LN2_F;
  float power = as_float(as_uint(mad(r, mad(r, float_exp_tail(r), 1.0f), 1.0f)) + as_uint(sum) * FLOAT_HIDDEN_BIT);
  int is_normal = as_uint(x) - FLOAT_HIDDEN_BIT < FLOAT_INFINITY_BITS - FLOAT_HIDDEN_BIT;
  return is_normal & (float_magnitude(rough) < as_uint(125.0f)) ? power : -1;
}

float fused_pow(float x, float y) {
  float power = fused_ordinary_pow(x, y);
  return power > 0 ? power : float_pow(x, y);
}

float fused_powr(float x, float y) {
  float power = fused_ordinary_pow(x, y);
  return power > 0 ? power : float_powr(x, y);
}
