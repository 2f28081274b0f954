// Bessel's functions and erfcx. Near a zero their error is absolute, as is that of NVIDIA's for large arguments.

template <class T> struct __clscope_bessel {
  // J and Y of orders 0 and 1, and J of the order that was asked for.
  T j[2], y[2], wanted;
  __clscope_bessel(int order, T x) {
    if (x > 25 && order < x) by_expansion(x), wanted = climb(j, order, x);
    else by_ratios(order, x);
  }
  static T climb(const T *start, int order, T x) {
    T lower = start[0], upper = start[1];
    for (int k = 1; k < order && !isinf(upper); k++) {
      T next = 2 * k / x * upper - lower;
      lower = upper, upper = next;
    }
    return order ? upper : lower;
  }
  // Hankel's.
  void by_expansion(T x) {
    T sine = sin(x), cosine = cos(x), scale = rsqrt((T)M_PI) * rsqrt(x);
    #pragma unroll
    for (int order = 0; order < 2; order++) {
      T even = 0, odd = 0, term = 1, along = order ? sine - cosine : sine + cosine, across = order ? -sine - cosine : sine - cosine;
      #pragma unroll 1
      for (int k = 1; k < 20; k += 2) {
        even += term, term *= (4 * order - (2 * k - 1) * (2 * k - 1)) / (8 * k * x);
        odd += term, term *= ((2 * k + 1) * (2 * k + 1) - 4 * order) / (8 * (k + 1) * x);
      }
      j[order] = isinf(x) ? 0 : (even * along - odd * across) * scale;
      y[order] = isinf(x) ? 0 : (even * across + odd * along) * scale;
    }
  }
  // Miller's recurrence on J(k) / J(k - 1), downwards. The even J sum to 1, and Neumann's series give Y.
  void by_ratios(int order, T x) {
    T ratio = 0, product = 1, total = 0, evens = 0, odds = 0, top = fmax((T)order, x);
    #pragma unroll 1
    for (int k = top + 12 * cbrt(top) + 12; k > 0; k--) {
      T half = k / 2, sign = k & 2 ? -1 : 1, below = 2 * k - x * ratio;
      ratio = x / (below == 0 ? (T)1e-20 : below), product *= k <= order ? ratio : 1;
      total = ratio * (total + (k & 1 ? 0 : 2)), evens = ratio * (evens + (k & 1 ? 0 : sign / half));
      odds = ratio * (odds + (k & 1 && k > 1 ? sign * k / (half * (half + 1)) : 0));
    }
    T logarithm = log(x) - (T)0.115931515658412448811;
    j[0] = 1 / (1 + total), j[1] = j[0] * ratio, wanted = j[0] * product;
    y[0] = (T)M_2_PI * j[0] * (logarithm - 2 * evens);
    y[1] = x == 0 ? y[0] : (T)M_2_PI * ((logarithm - 1) * j[1] - j[0] / x - j[0] * odds);
  }
};
template <class T> T __clscope_modified_bessel(int order, T x) {
  T term = order ? x / 2 : 1, sum = term;
  for (int k = 1; fabs(term) > fabs(sum) * (T)1e-18 && isfinite(sum); k++) sum += term *= x / (2 * k) * (x / (2 * (k + order)));
  return isinf(x) || isnan(x) ? (order ? x : fabs(x)) : sum;
}

@for T,S = float,f | float, | double,
$T jn$S(int order, $T x) { return order < 0 ? NAN : __clscope_bessel<$T>(order, fabs(x)).wanted * (order & signbit(x) ? -1 : 1); }
$T yn$S(int order, $T x) { return order < 0 || x < 0 ? NAN : __clscope_bessel<$T>::climb(__clscope_bessel<$T>(0, x).y, order, x); }
$T erfcx$S($T x) {
  if (x < -27) return INFINITY;
  // `fma` gives what the square lost in rounding.
  if (!(x > 6)) return exp(x * x) * erfc(x) * (1 + fma(x, x, -(x * x)));
  $T fraction = x;
  #pragma unroll 1
  for (int k = 16; k > 0; k--) fraction = x + k / (2 * fraction);
  return ($T)(M_2_SQRTPI / 2) / fraction;
}

@for T,S = float,f | float, | double,
@for N = 0 1
$T j$N$S($T x) { return jn$S($N, x); }
$T y$N$S($T x) { return yn$S($N, x); }
$T cyl_bessel_i$N$S($T x) { return __clscope_modified_bessel($N, x); }
