// Trigonometric functions of finite floats.

// A reduced angle: the remainder in radians, as a sum of two parts, and then the number of quarter turns.
typedef float3 float_angle;

#define FLOAT_PI ((float2)(0x1.922p1f, -0x1.2aeef4p-17f))

// Multiplies by the 96 bits of 2/pi that decide the quadrant and the rest (Payne and Hanek), for x >= 2^11.
float_angle float_reduce_large(float x) {
  const uint8 two_over_pi =
      (uint8)(0, 0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab);
  uint start = float_biased_exponent(x) - FLOAT_BIAS + 7;
  uint4 words = shuffle(two_over_pi, start / 32 + (uint4)(0, 1, 2, 3));
  uint3 window = words.xyz << start | words.yzw >> 1 >> ~start;
  uint digits = as_uint(x) % FLOAT_HIDDEN_BIT + FLOAT_HIDDEN_BIT;
  // Quarter turns, with 62 bits after the point.
  ulong turns = upsample(digits * window.x + mul_hi(digits, window.y), digits * window.y) + mul_hi(digits, window.z);
  long rest = as_long(turns << 2);
  ulong size = abs(rest);
  int zeros = (int)clz(size);
  uint radians = mul_hi((uint)(size << zeros >> 32), 0xc90fdaa2u);
  float unit = float_flip(float_power_of_two(-31 - zeros), rest < 0);
  float2 parts = (float2)((float)(radians & ~0xffu), (float)(radians & 0xffu)) * unit;
  return (float_angle)(parts, (float)((uint)(turns >> 62) + (rest < 0)));
}

float_angle float_reduce(float x) {
  if (x >= 0x1p11f) return float_reduce_large(x);
  // pi/2 in parts so short that their products with `n` are exact (Cody and Waite).
  float n = rint(x * M_2_PI_F);
  float exact = float_settle(float_settle(x - n * 0x1.922p0f) + n * 0x1.2cp-18f);
  float third = float_settle(n * 0x1.111p-26f), rounded = float_settle(exact - third);
  float lost = float_settle(float_settle(exact - rounded) - third);
  return (float_angle)(rounded, float_settle(lost + n * 0x1.2e7b96p-40f), n);
}

float_angle float_angle_of_half_turns(float rest, int quarters) {
  // Scaled up, so that the product's second part is not flushed to zero while it still matters.
  float2 radians = float_product(float_split(float_settle(rest * 0x1p32f)), FLOAT_PI);
  float2 parts = float_exact_sum(radians.x, radians.y) * 0x1p-32f;
  return (float_angle)(float_settle(parts.x), float_settle(parts.y), (float)quarters);
}

// (sin(r) - r) / r^3, for z = r^2 < 0.62.
float float_sine_tail(float z) {
  return HORNER3(z, -0.16666655f, 0.008332188f, -1.9517995e-4f);
}

// cos(r), for z = r^2 < 0.62.
float float_small_cosine(float z) {
  return mad(z, HORNER4(z, -0.5f, 0.041666646f, -0.0013887301f, 2.4430661e-5f), 1.0f);
}

// sin(angle + quarters * pi/2)
float float_sine(float_angle angle, int quarters) {
  quarters += (int)angle.z;
  float r = float_settle(angle.x + angle.y), z = r * r;
  float sine = angle.x + float_settle(mad(r * z, float_sine_tail(z), angle.y)), cosine = float_small_cosine(z);
  return float_flip(quarters & 1 ? cosine : sine, quarters & 2);
}

float float_tangent(float_angle angle) {
  float r = float_settle(angle.x + angle.y), z = r * r;
  // z < 0.62
  float tail = HORNER7(z, 0.33333352f, 0.13332583f, 0.05406865f, 0.021238608f, 0.010945556f, -4.6212557e-5f, 0.004441847f);
  float tangent = float_settle(angle.x + float_settle(mad(r * z, tail, angle.y)));
  return (int)angle.z & 1 ? -1 / tangent : tangent;
}

// quarters * pi/2 + radians
float float_turned(float quarters, float radians) {
  return quarters * M_PI_2_F + float_settle(quarters * -0x1.777a5cp-25f + radians);
}

// For 0 <= x <= 1/2, asin(x). For 1/2 < x <= 1, acos(x) / 2.
float float_small_arcsine(float x) {
  int is_small = x <= 0.5f;
  float z = is_small ? x * x : 0.5f * float_settle(1 - x), s = is_small ? x : sqrt(z);
  // z <= 0.25
  return float_settle(mad(s * z, HORNER5(z, 0.16666754f, 0.07495252f, 0.04547604f, 0.024152093f, 0.042211797f), s));
}

float float_finite_asin(float x) {
  float angle = float_small_arcsine(x);
  return x <= 0.5f ? angle : float_turned(1, -2 * angle);
}

float float_finite_acos(float x) {
  float angle = float_times_sign(float_small_arcsine(float_size(x)), x);
  return fabs(x) <= 0.5f ? float_turned(1, -angle) : float_turned(x < 0 ? 2 : 0, 2 * angle);
}

// For y >= 0, and not both zero.
float float_finite_atan2(float y, float x) {
  uint smaller = min(as_uint(y), float_magnitude(x)), larger = max(as_uint(y), float_magnitude(x));
  float2 sides = as_float2((uint2)(smaller, larger));
  // Two subnormals could both be flushed.
  if (larger < FLOAT_HIDDEN_BIT) sides = (float2)((float)smaller, (float)larger);
  float t = smaller == larger ? 1 : float_settle(sides.x / sides.y), z = t * t;
  // z <= 1
  float tail = HORNER8(z, -0.33333167f, 0.19994146f, -0.14214264f, 0.10679113f, -0.07580871f, 0.04355623f,
                       -0.016582416f, 0.0029748029f);
  float angle = smaller == larger ? M_PI_4_F : float_settle(mad(t * z, tail, t));
  int is_steep = as_uint(y) > float_magnitude(x), is_left = float_is_negative(x);
  return float_turned(is_steep ? 1 : is_left ? 2 : 0, float_flip(angle, is_steep != is_left));
}
