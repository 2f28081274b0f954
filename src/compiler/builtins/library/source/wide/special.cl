// The error and gamma functions of wide numbers.

// (2 / sqrt(pi)) x e^(-x^2)
Wide wide_erf_factor(Wide x) {
  // The square of the first 32 digits is exact, and the exponential magnifies any error in it.
  Wide head = WIDE(DIGITS(x) >> 32 << 32, EXPONENT(x), SIGN(x));
  Wide rest = wide_multiply(wide_subtract(x, head), wide_add(x, head));
  Wide gaussian = wide_multiply(wide_exp(wide_negate(wide_multiply(head, head))),
                                wide_series(wide_negate(rest), INVERSE_FACTORIALS, 1, 4));
  return wide_multiply(wide_multiply(x, gaussian), WIDE(0x906eba8214db688dUL, 0, 0));
}

// 1 + z/3 (1 + z/5 (1 + ...)), kept as a fraction so that it divides once.
Wide wide_erf_series(Wide z) {
  Wide numerator = WIDE_ONE, denominator = WIDE_ONE;
  __attribute__((opencl_unroll_hint(1)))
  for (int odd = EXPONENT(z) < -1 ? 27 : 53; odd > 1; odd -= 2) {
    denominator = wide_multiply(denominator, wide_from_int(odd));
    numerator = wide_add(denominator, wide_multiply(z, numerator));
  }
  return wide_divide(numerator, denominator);
}

// 1 / (z + 1 - 1*2 / (z + 5 - 3*4 / (z + 9 - ...))), likewise.
Wide wide_erfc_fraction(Wide z) {
  Wide numerator = wide_from_int(0), denominator = WIDE_ONE;
  __attribute__((opencl_unroll_hint(1)))
  for (int n = EXPONENT(z) < 3 ? 56 : 32; n >= 0; n--) {
    Wide whole = wide_multiply(wide_add(z, wide_from_int(4 * n + 1)), denominator);
    Wide next = wide_subtract(whole, wide_multiply(wide_from_int((2 * n + 1) * (2 * n + 2)), numerator));
    numerator = denominator;
    denominator = next;
  }
  return wide_divide(numerator, denominator);
}

// erf(x), or erfc(x) if `complement` is 1.
Wide wide_erf(Wide x, int complement) {
  Wide z = wide_scale(wide_multiply(x, x), 1), factor = wide_erf_factor(x);
  int is_small = EXPONENT(z) < 2;
  // erf(x) if it is small. If not, erfc(|x|) with the sign of x.
  Wide part = wide_multiply(factor, is_small ? wide_erf_series(z) : wide_erfc_fraction(z));
  int whole = is_small ? complement : complement ? 2 * SIGN(x) : 1 - 2 * SIGN(x);
  return wide_add(wide_from_int(whole), is_small == complement ? wide_negate(part) : part);
}

// Stirling's series for log gamma(x), for x >= 16.
Wide wide_stirling(Wide x) {
  Wide inverse = wide_divide(WIDE_ONE, x);
  Wide series = wide_series(wide_negate(wide_multiply(inverse, inverse)), STIRLING_TERMS, 1, 7);
  // log(2 pi) / 2 - 1/2
  Wide small = wide_add(wide_multiply(series, inverse), WIDE(0xd67f1c864beb4a69UL, -2, 0));
  Wide large = wide_multiply(wide_subtract(x, wide_scale(WIDE_ONE, -1)), wide_subtract(wide_log(x), WIDE_ONE));
  return wide_add(large, small);
}

// sin(pi x), for an `x` that is no integer, below 2^62.
Wide wide_sinpi(Wide x) {
  Wide rest = wide_size(x);
  int quarters = 0;
  if (EXPONENT(x) >= -2) {
    // Quarter turns, with 62 bits after the point.
    ulong turns = EXPONENT(x) < 0 ? DIGITS(x) >> -EXPONENT(x) : DIGITS(x) << EXPONENT(x);
    long fraction = as_long(turns << 2);
    quarters = (int)(turns >> 62) + (fraction < 0);
    rest = wide_normalize(abs(fraction), -2, fraction < 0);
  }
  return wide_sine(wide_multiply(rest, WIDE_PI), quarters + 2 * SIGN(x));
}

// gamma(x) is e^lanes.s012 times lanes.s456, for an `x` that is no pole.
long8 wide_gamma_parts(Wide x) {
  Wide shifted = wide_size(x), product = WIDE_ONE;
  while (EXPONENT(shifted) < 4) {
    product = wide_multiply(product, shifted);
    shifted = wide_add(shifted, WIDE_ONE);
  }
  Wide logarithm = wide_stirling(shifted), dividend = WIDE_ONE, divisor = product;
  if (SIGN(x)) {
    // gamma(x) gamma(-x) = -pi / (x sin(pi x))
    logarithm = wide_negate(logarithm);
    dividend = wide_multiply(WIDE_PI, product);
    divisor = wide_multiply(wide_size(x), wide_sinpi(x));
  }
  return (long8)(logarithm, 0, wide_divide(dividend, divisor), 0);
}

Wide wide_tgamma(Wide x) {
  long8 parts = wide_gamma_parts(x);
  return wide_multiply(wide_exp(parts.s012), parts.s456);
}

Wide wide_lgamma(Wide x) {
  // Next to the zeros at 1 and 2 the sum below cancels, and three terms of Taylor's series do better.
  int zero = EXPONENT(x) < 2 ? wide_to_int(x) : 0;
  Wide t = wide_subtract(x, wide_from_int(zero));
  if (zero >= 1 && zero <= 2 && EXPONENT(t) < -14) {
    // At 2: 1 - Euler's constant, (zeta(2) - 1) / 2 and (1 - zeta(3)) / 3.
    Wide first = WIDE(0xd8773039049e70b6UL, -2, 0), second = WIDE(0xa51a6625307d3231UL, -2, 0);
    Wide third = WIDE(0x89f000d2abb03409UL, -4, 1);
    Wide at_two = wide_multiply(t, wide_add(first, wide_multiply(t, wide_add(second, wide_multiply(t, third)))));
    return zero == 2 ? at_two : wide_subtract(at_two, wide_log1p(t));
  }
  long8 parts = wide_gamma_parts(x);
  return wide_add(parts.s012, wide_log(wide_size(parts.s456)));
}
