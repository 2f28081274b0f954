// The math library. Each function has C's `f` form, C++'s overloads, and a template for integer and mixed arguments.

template <class T> struct __clscope_number {};

@for T = bool | char | signed char | unsigned char | short | unsigned short | int | unsigned | long | unsigned long
  | long long | unsigned long long | float | double
template <> struct __clscope_number<$T> { typedef double promoted; };

@for F = sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp exp2 expm1 log log2 log10 log1p logb sqrt cbrt
  erf erfc lgamma tgamma fabs floor ceil trunc rint round exp10 rsqrt sinpi cospi
float $Ff(float x) { return __ocl_$F(x); }
float $F(float x) { return __ocl_$F(x); }
double $F(double x) { return __ocl_$F(x); }
template <class T> typename __clscope_number<T>::promoted $F(T x) { return __ocl_$F((double)x); }

@for F = pow atan2 copysign fdim fmod hypot nextafter remainder fmin fmax
float $Ff(float x, float y) { return __ocl_$F(x, y); }
float $F(float x, float y) { return __ocl_$F(x, y); }
double $F(double x, double y) { return __ocl_$F(x, y); }
template <class A, class B, class = typename __clscope_number<A>::promoted>
  typename __clscope_number<B>::promoted $F(A x, B y) { return __ocl_$F((double)x, (double)y); }

template <class A, class B, class C, class = typename __clscope_number<A>::promoted,
  class = typename __clscope_number<B>::promoted>
  typename __clscope_number<C>::promoted fma(A x, B y, C z) { return __ocl_fma((double)x, (double)y, (double)z); }

@for F = isnan isinf isfinite isnormal signbit
bool $F(float x) { return __ocl_$F(x); }
bool $F(double x) { return __ocl_$F(x); }
template <class T, class = typename __clscope_number<T>::promoted> bool $F(T x) { return __ocl_$F((double)x); }

@for F = isnan isinf signbit
int __$Ff(float x) { return __ocl_$F(x); }
int __$F(double x) { return __ocl_$F(x); }

int __finitef(float x) { return __ocl_isfinite(x); }
int __finite(double x) { return __ocl_isfinite(x); }

// The `x` at which erf is `y` and erfc is `rest`, both positive. Halley's method starts from a bound on erfc.
template <class T> T __clscope_invert_erf(T y, T rest) {
  if (!(rest > 0)) return rest == 0 ? (T)INFINITY : (T)NAN;
  bool is_tail = y > (T)0.5;
  T x = y * (T)(1 / M_2_SQRTPI);
  if (is_tail) {
    T power = -__ocl_log(rest);
    x = __ocl_sqrt(power - __ocl_log(1 + (T)M_PI * power) / 2);
  }
  #pragma unroll 1
  for (int step = 0; step < 5; step++) {
    T error = is_tail ? rest - __ocl_erfc(x) : __ocl_erf(x) - y, root = __ocl_exp(x * x / 2);
    T move = error * root * root * (T)(1 / M_2_SQRTPI);
    x -= move / (1 + x * move);
  }
  return x;
}

// The length of a vector, which is scaled so that no square overflows.
template <class T> T __clscope_length(int count, const T *parts) {
  T largest = 0, sum = 0;
  for (int i = 0; i < count; i++) largest = __ocl_fmax(largest, __ocl_fabs(parts[i]));
  if (__ocl_isinf(largest)) return largest;
  int exponent = largest == 0 ? 0 : __ocl_ilogb(largest);
  for (int i = 0; i < count; i++) {
    T part = __ocl_ldexp(parts[i], -exponent);
    sum += part * part;
  }
  return __ocl_ldexp(__ocl_sqrt(sum), exponent);
}

// `L` is the error of the square root of a half in the type.
@for T,S,L = float,f,1.21016175e-8f | float,,1.21016175e-8f | double,,-4.8336466567264567e-17
$T fma$S($T x, $T y, $T z) { return __ocl_fma(x, y, z); }
$T nearbyint$S($T x) { return __ocl_rint(x); }
long lrint$S($T x) { return (long)__ocl_rint(x); }
long lround$S($T x) { return (long)__ocl_round(x); }
long long llrint$S($T x) { return (long long)__ocl_rint(x); }
long long llround$S($T x) { return (long long)__ocl_round(x); }
int ilogb$S($T x) { return __ocl_isnan(x) ? INT_MIN : __ocl_ilogb(x); }
$T ldexp$S($T x, int n) { return __ocl_ldexp(x, n); }
$T scalbn$S($T x, int n) { return __ocl_ldexp(x, n); }
$T scalbln$S($T x, long n) { return __ocl_ldexp(x, __ocl_convert_int_sat(n)); }
$T frexp$S($T x, int *exponent) { return __ocl_frexp(x, exponent); }
$T modf$S($T x, $T *whole) { return __ocl_modf(x, whole); }
$T remquo$S($T x, $T y, int *quotient) { return __ocl_remquo(x, y, quotient); }
void sincos$S($T x, $T *sine, $T *cosine) { *sine = __ocl_sin(x), *cosine = __ocl_cos(x); }
void sincospi$S($T x, $T *sine, $T *cosine) { *sine = __ocl_sinpi(x), *cosine = __ocl_cospi(x); }
$T rcbrt$S($T x) { return 1 / __ocl_cbrt(x); }
$T rhypot$S($T x, $T y) { return 1 / __ocl_hypot(x, y); }
$T norm3d$S($T x, $T y, $T z) { return __ocl_hypot(__ocl_hypot(x, y), z); }
$T norm4d$S($T x, $T y, $T z, $T w) { return __ocl_hypot(__ocl_hypot(x, y), __ocl_hypot(z, w)); }
$T rnorm3d$S($T x, $T y, $T z) { return 1 / norm3d$S(x, y, z); }
$T rnorm4d$S($T x, $T y, $T z, $T w) { return 1 / norm4d$S(x, y, z, w); }
$T norm$S(int count, const $T *parts) { return __clscope_length(count, parts); }
$T rnorm$S(int count, const $T *parts) { return 1 / __clscope_length(count, parts); }
$T erfinv$S($T y) { return __ocl_copysign(__clscope_invert_erf(__ocl_fabs(y), 1 - __ocl_fabs(y)), y); }
$T erfcinv$S($T y) { return __ocl_copysign(__clscope_invert_erf(__ocl_fabs(1 - y), y > 1 ? 2 - y : y), 1 - y); }
$T normcdfinv$S($T p) { return -($T)M_SQRT2 * erfcinv$S(2 * p); }
$T normcdf$S($T x) {
  // In the tail, erfc magnifies what its argument lost in rounding, so that is put back.
  $T t = -x * ($T)M_SQRT1_2, lost = __ocl_fma(-x, ($T)M_SQRT1_2, -t) - x * $L, result = __ocl_erfc(t) / 2;
  return t > 1 && t < 30 ? result - result * 2 * t * lost : result;
}

float nanf(const char *) { return NAN; }
double nan(const char *) { return __builtin_nan(""); }
float fdividef(float x, float y) { return x / y; }

@for T,P = int, | long,l | long long,ll
@for F = min max
$T $F($T a, $T b) { return __ocl_$F(a, b); }
unsigned $T $F(unsigned $T a, unsigned $T b) { return __ocl_$F(a, b); }
unsigned $T $F($T a, unsigned $T b) { return __ocl_$F((unsigned $T)a, b); }
unsigned $T $F(unsigned $T a, $T b) { return __ocl_$F(a, (unsigned $T)b); }

@for F = min max
float $F(float a, float b) { return __ocl_f$F(a, b); }
double $F(double a, double b) { return __ocl_f$F(a, b); }
double $F(float a, double b) { return __ocl_f$F((double)a, b); }
double $F(double a, float b) { return __ocl_f$F(a, (double)b); }
unsigned u$F(unsigned a, unsigned b) { return __ocl_$F(a, b); }
long long ll$F(long long a, long long b) { return __ocl_$F(a, b); }
unsigned long long ull$F(unsigned long long a, unsigned long long b) { return __ocl_$F(a, b); }

@for F,T = abs,int | abs,long | abs,long long | labs,long | llabs,long long
$T $F($T x) { return __ocl_abs(x); }

@for T = float double
$T abs($T x) { return __ocl_fabs(x); }
