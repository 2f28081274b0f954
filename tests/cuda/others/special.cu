// Bessel's functions and erfcx, against mpmath, and the directed rounding of doubles.
#include <cassert>
#include <cfloat>

// x, J0, J1, J28, Y0, Y1, Y5, I0, I1, erfcx.
__device__ const double table[][10] = {
  {0.015625, 0.99993896577506626, 0.0078122615838462053, 3.2657212598742573e-89, -2.7212265411804422, -40.767412572522731,
   -262493071127.38039, 1.0000610360875789, 0.0078127384210044331, 0.98261037604700939},
  {1.5, 0.51182767173591813, 0.55793650791009964, 1.0212874891229341e-33, 0.38244892379775884, -0.4123086269739113,
   -37.190308395498083, 1.6467231897728908, 0.98166642857790759, 0.3215854164543175},
  {11.25, -0.12266024171056998, -0.20932517962472062, 1.0874301818160854e-9, -0.20368533656076093, 0.11374471754971636,
   -0.13803444655285361, 9251.4534021600194, 8830.1878261274101, 0.049954364010299339},
  {24.5, 0.023697433734067902, -0.15897841181932808, 0.030084960456526907, -0.15942871774975043, -0.026954655331885411,
   -0.099756239780763426, 3538383451.2172415, 3465402511.4814852, 0.023009011874778182},
  {26.0, 0.15599931552242113, 0.015045730586915811, 0.067759704850902304, 0.012044625860755603, -0.15579655322960265,
   -0.13390627164020223, 15388976705.66081, 15090072642.341644, 0.021683584850562907},
  {300.5, -0.013949560021080597, -0.043886032876828355, 0.03875337177325449, -0.043862761641797781, 0.013876596568302083,
   0.012114252067982994, 7.3732777866002124e+128, 7.3609991967811759e+128, 0.0018774923781529645},
};

// The tolerances are NVIDIA's for large arguments.
__device__ bool is_near(double x, double expected) { return fabs(x - expected) <= 5e-12 * fmax(1.0, fabs(expected)); }
__device__ bool is_near(float x, double expected) { return fabs(x - expected) <= 2.2e-6 * fmax(1.0, fabs(expected)); }

__global__ void test(unsigned *zeros) {
  if (threadIdx.x >= 6) return;
  if (blockIdx.x == 0) {
    const double *row = table[threadIdx.x], x = row[0];
    assert(is_near(j0(-x), row[1]) && is_near(j1(-x), -row[2]) && is_near(jn(28, x), row[3]));
    assert(is_near(y0(x), row[4]) && is_near(y1(x), row[5]) && is_near(yn(5, x), row[6]));
    assert(is_near(cyl_bessel_i0(x), row[7]) && is_near(cyl_bessel_i1(-x), -row[8]) && is_near(erfcx(x), row[9]));
    assert(is_near(j0f(x), row[1]) && is_near(j1f(x), row[2]) && is_near(y0f(x), row[4]) && is_near(y1f(x), row[5]));
    assert(is_near(erfcxf(x), row[9]) && (x > 88 ? isinf(cyl_bessel_i0f(x)) : is_near(cyl_bessel_i0f(x), row[7])));
    return;
  }
  double zero = zeros[0], one = 1 + zero, above = 1 + DBL_EPSILON;
  assert(is_near(j0f(zero), 1.0) && j1f(zero) == 0);
  assert(y0f(zero) == -INFINITY && y1f(zero) == -INFINITY);
  assert(isnan(y0f(-one)));
  assert(j0f(one / zero) == 0 && isnan(j0f(zero / zero)) && is_near(erfcxf(-3 * one), 16205.988853999587));

  assert(__dadd_ru(one, 1e-30) == above && __dadd_rz(one, 1e-30) == 1 && __dsub_rd(-one, 1e-30) == -above);
  assert(signbit(__dsub_rd(one, 1)) && !signbit(__dsub_ru(one, 1)) && __dadd_rz(DBL_MAX * one, DBL_MAX) == DBL_MAX);
  assert(__dmul_rd(above * one, above) == 1 + 2 * DBL_EPSILON && __dmul_ru(above * one, above) == 1 + 3 * DBL_EPSILON);
  assert(__dmul_ru(1e-200 * one, 1e-200) == 0x1p-1074 && __dmul_rz(-1e200 * one, 1e200) == -DBL_MAX);
  assert(__ddiv_rd(one, 3) == 0x1.5555555555555p-2 && __ddiv_rd(one, -3) == -0x1.5555555555556p-2);
  assert(__drcp_ru(3 * one) == 0x1.5555555555556p-2 && __ddiv_rz(one, zero) == INFINITY);
  assert(__dsqrt_rz(2 * one) == 0x1.6a09e667f3bccp0 && __dsqrt_ru(2 * one) == 0x1.6a09e667f3bcdp0 && __dsqrt_rd(4 * one) == 2);
}
