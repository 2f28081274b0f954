// Estimates of doubles, for `wgsl_out::double_estimates`, which has their bounds.
//
// An estimate is the sum of its `x` and a much smaller `y`. Its `z` is the *bulk*: what the same formula would give if no
// terms cancelled. Errors are a small share of that. The functions that end an estimate give a result, and 1 if it is sure.

// Part of every bulk, to cover what a GPU flushes to zero.
#define ESTIMATE_FLOOR 0x1p-70f

float3 float_estimate_of(float x) {
  return (float3)(float_settle(x), 0, fabs(x) + ESTIMATE_FLOOR);
}

float3 float_estimate_sum(float3 a, float3 b) {
  float2 sum = float_exact_sum(a.x, b.x);
  return (float3)(sum.x, sum.y + a.y + b.y, a.z + b.z);
}

// `lost` is exactly what `product` lacks of `a.x * b.x`.
float3 estimate_from_product(float3 a, float3 b, float product, float lost) {
  return (float3)(product, mad(a.x, b.y, mad(a.y, b.x, lost)), float_settle(mad(a.z, b.z, ESTIMATE_FLOOR)));
}

float3 float_estimate_product(float3 a, float3 b) {
  float product = float_settle(a.x * b.x);
  return estimate_from_product(a, b, product, float_lost_in_product(a.x, b.x, product));
}

float3 fused_estimate_product(float3 a, float3 b) {
  float product = float_settle(a.x * b.x);
  return estimate_from_product(a, b, product, float_settle(fma(a.x, b.x, -product)));
}

// Whether nothing has overflowed, or is a NaN.
int estimate_is_finite(float3 a) {
  return max(float_magnitude(a.x), float_magnitude(a.z)) < as_uint(0x1p120f);
}

// The nearest float. `share` of the bulk bounds the error of both parts together.
float2 float_estimate_rounded(float3 a, float share) {
  float least = a.x + float_settle(a.y - share * a.z), most = a.x + float_settle(a.y + share * a.z);
  int is_sure = (as_uint(least) == as_uint(most)) & (float_magnitude(most) > as_uint(0x1p-60f));
  return (float2)(most, is_sure & estimate_is_finite(a) ? 1.0f : 0.0f);
}

// A float with the same whole part, if that lies between the limits. Here `share` bounds the error of `x` alone.
float2 float_estimate_whole(float3 a, float share, float low, float high) {
  float least = a.x - share * a.z, most = a.x + share * a.z;
  int is_sure = (trunc(least) == trunc(most)) & (least > low) & (most < high);
  return (float2)(a.x, is_sure & estimate_is_finite(a) ? 1.0f : 0.0f);
}

// A float with the same sign, likewise. Neither is zero.
float2 float_estimate_sign(float3 a, float share) {
  return (float2)(a.x, (fabs(a.x) > share * a.z) & estimate_is_finite(a) ? 1.0f : 0.0f);
}
