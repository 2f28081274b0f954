// Tools for floats that stay exact when a shader's compiler reorders sums, or fuses a product with a sum, or does not.

typedef uint float_bits;
typedef uint2 float_bits_pair;
#define float_to_bits as_uint
#define FLOAT_FRACTION 23

// Returns `x` in a way that the compiler cannot see through, so that it must round `x` here and cannot fuse or reorder
// across this point. One NaN comes back as another.
float float_settle(float x) {
  return as_float(min(as_uint(x), 0xfffffffeu));
}

// The first 12 digits of `x`. The product of two such numbers is exact.
float float_head(float x) {
  return as_float(as_uint(x) & 0xfffff000u);
}

// The other 12 digits.
float float_tail(float x) {
  return float_settle(x - float_head(x));
}

// Exactly what the rounded `product` lacks (Dekker).
float float_lost_in_product(float a, float b, float product) {
  float lost = float_settle(float_head(a) * float_head(b) - product);
  lost = float_settle(lost + float_head(a) * float_tail(b));
  lost = float_settle(lost + float_tail(a) * float_head(b));
  return float_settle(lost + float_tail(a) * float_tail(b));
}

// The rounded sum, and exactly what rounding lost (Knuth).
float2 float_exact_sum(float a, float b) {
  float sum = float_settle(a + b);
  float from_b = float_settle(sum - a);
  float from_a = float_settle(sum - from_b);
  return (float2)(sum, float_settle(float_settle(a - from_a) + float_settle(b - from_b)));
}

// Polynomials, from the constant term up. Their coefficients minimise the greatest relative error of the whole
// function, on the interval that each use names.
#define HORNER3(x, c0, c1, c2) mad(x, mad(x, c2, c1), c0)
#define HORNER4(x, c0, ...) mad(x, HORNER3(x, __VA_ARGS__), c0)
#define HORNER5(x, c0, ...) mad(x, HORNER4(x, __VA_ARGS__), c0)
#define HORNER6(x, c0, ...) mad(x, HORNER5(x, __VA_ARGS__), c0)
#define HORNER7(x, c0, ...) mad(x, HORNER6(x, __VA_ARGS__), c0)
#define HORNER8(x, c0, ...) mad(x, HORNER7(x, __VA_ARGS__), c0)
#define HORNER9(x, c0, ...) mad(x, HORNER8(x, __VA_ARGS__), c0)

// WGSL's `fma` may round twice. This one splits the product and the sum exactly, and rounds the two small parts to
// odd so that adding them to the large one rounds as one operation would (Boldo and Melquiond).
float float_finite_fma(float a, float b, float c) {
  int exponent_a = float_biased_exponent(a), exponent_b = float_biased_exponent(b);
  int exponent_c = float_is_zero(c) ? FLOAT_BIAS : float_biased_exponent(c);
  int exponent_product = exponent_a + exponent_b - FLOAT_BIAS;
  int least = min(min(exponent_a, exponent_b), min(exponent_c, exponent_product));
  if (least < 2 * FLOAT_FRACTION + 4 || max(exponent_c, exponent_product) > 2 * FLOAT_BIAS - 4) {
    // A part could be subnormal or infinite.
    return float_from_wide(wide_add(wide_multiply(wide_from_float(a), wide_from_float(b)), wide_from_float(c)));
  }
  float product = float_settle(a * b);
  float lost = float_lost_in_product(a, b, product);
  float2 large = float_exact_sum(product, c), small = float_exact_sum(large.y, lost);
  uint toward_zero = as_uint(small.x) - ((as_uint(small.x) ^ as_uint(small.y)) >> 31);
  return large.x + (float_is_zero(small.y) ? small.x : as_float(toward_zero | 1));
}

float float_finite_rsqrt(float x) {
  return native_rsqrt(x);
}

float float_finite_hypot(float x, float y) {
  int scale = float_scale_of(max(float_magnitude(x), float_magnitude(y)));
  float2 v = float_scaled_down((float4)(x, y, 0, 0), scale).xy;
  return float_settle(sqrt(dot(v, v))) * float_power_of_two(scale);
}
