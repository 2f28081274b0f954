// The symmetries and special values of the trigonometric functions. A `real_angle` is a number of quarter turns and a
// rest of at most an eighth of a turn.

real real_sin(real x) {
  return real_is_finite(x) ? real_times_sign(real_sine(real_reduce(real_size(x)), 0), x) : REAL_NAN;
}

real real_cos(real x) {
  return real_is_finite(x) ? real_sine(real_reduce(real_size(x)), 1) : REAL_NAN;
}

real real_tan(real x) {
  return real_is_finite(x) ? real_times_sign(real_tangent(real_reduce(real_size(x))), x) : REAL_NAN;
}

// Splits the angle |x| pi into the nearest number of quarter turns and an exact remainder, in units of pi.
real2 real_split_half_turns(real x) {
  // Every number past this one is even.
  real size = as_real(min(real_magnitude(x), real_to_bits(real_power_of_two(REAL_FRACTION + 1))));
  size = real_settle(size - 2 * floor(0.5f * size));
  real quarters = rint(2 * size);
  return (real2)(quarters, real_settle(size - 0.5f * quarters));
}

// sin(|x| pi + quarters * pi/2). A zero result is positive.
real real_half_turn_sine(real x, int quarters) {
  real2 parts = real_split_half_turns(x);
  real sine = real_sine(real_angle_of_half_turns(parts.y, (int)parts.x), quarters);
  return !real_is_finite(x) ? REAL_NAN : real_is_zero(sine) ? 0 : sine;
}

real real_sinpi(real x) {
  return real_times_sign(real_half_turn_sine(x, 0), x);
}

real real_cospi(real x) {
  return real_half_turn_sine(x, 1);
}

real real_tanpi(real x) {
  if (!real_is_finite(x)) return REAL_NAN;
  real2 parts = real_split_half_turns(x);
  int quarters = (int)parts.x;
  real on_axis = real_flip(quarters & 1 ? REAL_INFINITY : 0, quarters & 2);
  return real_times_sign(real_is_zero(parts.y) ? on_axis : real_tangent(real_angle_of_half_turns(parts.y, quarters)), x);
}

real real_asin(real x) {
  return real_magnitude(x) > REAL_ONE_BITS ? REAL_NAN : real_times_sign(real_finite_asin(real_size(x)), x);
}

real real_acos(real x) {
  return real_magnitude(x) > REAL_ONE_BITS ? REAL_NAN : real_finite_acos(x);
}

real real_atan(real x) {
  // Past this size, the result rounds to a quarter turn.
  real size = as_real(min(real_magnitude(x), real_to_bits((real)0x1p60f)));
  return real_is_nan(x) ? x : real_times_sign(real_finite_atan2(size, 1), x);
}

real real_atan2(real y, real x) {
  if (real_is_nan(x) || real_is_nan(y)) return REAL_NAN;
  real height = real_size(y), width = real_size(x);
  // A point at infinity is replaced by a finite one in the same direction.
  if (real_is_infinite(y) || real_is_infinite(x) || real_is_zero(y)) {
    height = real_is_infinite(y) ? (real)1 : 0;
    width = real_is_infinite(x) || real_is_zero(y) ? (real)1 : 0;
  }
  return real_times_sign(real_finite_atan2(height, real_times_sign(width, x)), y);
}

real real_in_half_turns(real radians) {
  return real_is_ordinary(radians) ? real_settle(radians) * (real)M_1_PI : radians;
}

real real_asinpi(real x) {
  return real_in_half_turns(real_asin(x));
}

real real_acospi(real x) {
  return real_in_half_turns(real_acos(x));
}

real real_atanpi(real x) {
  return real_in_half_turns(real_atan(x));
}

real real_atan2pi(real y, real x) {
  return real_in_half_turns(real_atan2(y, x));
}
