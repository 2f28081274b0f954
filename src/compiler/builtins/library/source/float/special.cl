// The error functions of finite floats.

// For |x| <= 1.
float float_small_erf(float x) {
  float z = x * x;
  float tail = HORNER7(z, 0.12837917f, -0.3761263f, 0.11283618f, -0.026855126f, 0.005190734f, -8.0307614e-4f, 7.920368e-5f);
  // The sum is more accurate, but its small term could be flushed.
  return float_settle(fabs(x) < 0x1p-100f ? x * M_2_SQRTPI_F : mad(x, tail, x));
}

// For x >= 1/2, where (x + 2) e^(x^2) erfc(x) is a smooth function of (x - 2) / (x + 2).
float float_large_erfc(float x) {
  float inverse = float_settle(1 / float_settle(x + 2)), t = float_settle(x - 2) * inverse;
  // -0.61 < t < 0.675. Beyond, the result underflows.
  float smooth = HORNER9(t, 1.0215827f, -0.6871607f, 0.27947047f, -0.036442004f, -0.021487176f, 0.0064725787f,
                         0.0029747796f, -8.0486265e-4f, -4.4043633e-4f);
  float gaussian = float_scaled_exp(-float_product(float_split(x), float_split(x)), 0);
  return float_settle(float_settle(smooth * inverse) * float_settle(gaussian));
}

float float_finite_erf(float x) {
  return x < 1 ? float_small_erf(x) : 1 - float_large_erfc(x);
}

float float_finite_erfc(float x) {
  if (fabs(x) < 0.5f) return 1 - float_small_erf(x);
  float upper = float_large_erfc(fabs(x));
  return x < 0 ? 2 - upper : upper;
}
