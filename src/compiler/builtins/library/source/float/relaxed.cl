// Under -cl-fast-relaxed-math these stand in for the float functions. OpenCL's relaxed bounds are WGSL's.

float relaxed_sin(float x) {
  return native_sin(x);
}

float relaxed_cos(float x) {
  return native_cos(x);
}

float relaxed_tan(float x) {
  return native_tan(x);
}

float relaxed_exp(float x) {
  return native_exp(x);
}

float relaxed_exp2(float x) {
  return native_exp2(x);
}

float relaxed_exp10(float x) {
  return native_exp10(x);
}

float relaxed_log(float x) {
  return native_log(x);
}

float relaxed_log2(float x) {
  return native_log2(x);
}

float relaxed_log10(float x) {
  return native_log10(x);
}

float relaxed_rsqrt(float x) {
  return native_rsqrt(x);
}

// Programs still raise zero and negative numbers to powers, for which WGSL's `pow` is unspecified.
float relaxed_powr(float x, float y) {
  return y == 0 ? 1 : x == 0 ? (y > 0 ? 0 : FLOAT_INFINITY) : native_powr(x, y);
}

float relaxed_pow(float x, float y) {
  int parity = x < 0 ? float_parity(y) : EVEN;
  return parity == FRACTIONAL ? FLOAT_NAN : float_flip(relaxed_powr(fabs(x), y), parity);
}

float relaxed_pown(float x, int n) {
  return float_flip(relaxed_powr(fabs(x), (float)n), (x < 0) & n);
}

float relaxed_fma(float a, float b, float c) {
  return mad(a, b, c);
}

float relaxed_length(float4 v) {
  return fast_length(v);
}

float4 relaxed_normalize(float4 v) {
  return fast_normalize(v);
}
