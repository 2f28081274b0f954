// The intrinsics of floats and integers, and the casts.

@for F = sin cos tan exp exp10 log log2 log10
float __$Ff(float x) { return __ocl_native_$F(x); }

float __tanhf(float x) { return __ocl_tanh(x); }
float __powf(float x, float y) { return __ocl_native_exp2(y * __ocl_native_log2(x)); }
float __fdividef(float x, float y) { return __ocl_native_divide(x, y); }
float __saturatef(float x) { return __ocl_fmin(__ocl_fmax(x, 0.0f), 1.0f); }
void __sincosf(float x, float *sine, float *cosine) { *sine = __sinf(x), *cosine = __cosf(x); }
float __frsqrt_rn(float x) { return (float)(1 / __ocl_sqrt((double)x)); }

@for N,T,M,U = float,float,int,int | float,float,uint,unsigned | double,double,longlong,long long
$U __$N_as_$M($T x) { return __builtin_bit_cast($U, x); }
$T __$M_as_$N($U x) { return __builtin_bit_cast($T, x); }

int __double2hiint(double x) { return (int)(__double_as_longlong(x) >> 32); }
int __double2loint(double x) { return (int)__double_as_longlong(x); }
double __hiloint2double(int high, int low) { return __longlong_as_double((long long)high << 32 | (unsigned)low); }

// The sum, with its last bit set if it is inexact. Rounding that to a narrower type gives what one rounding would.
double __clscope_odd_sum(double a, double b) {
  double sum = a + b, b_part = sum - a, error = (a - (sum - b_part)) + (b - b_part);
  long long bits = __double_as_longlong(sum);
  if (!__ocl_isfinite(sum) || error == 0 || bits & 1) return sum;
  return __longlong_as_double((error < 0) == (sum < 0) ? bits + 1 : bits - 1);
}

@for P,T = f,float | d,double
@for F,O = add,+ | sub,- | mul,* | div,/
$T __$P$F_rn($T a, $T b) { return a $O b; }

@for P,T,S = f,float,f | d,double,
$T __$Prcp_rn($T x) { return 1 / x; }
$T __$Psqrt_rn($T x) { return __ocl_sqrt(x); }
$T __fma$S_rn($T x, $T y, $T z) { return __ocl_fma(x, y, z); }

// A double holds the product of two floats, and tells an inexact quotient or root from every float. Rounding down
// makes a sum that cancels -0, so the sum is negated twice: `S` is that sign.
@for R,M,S = rz,rtz,+ | ru,rtp,+ | rd,rtn,-
float __fmaf_$R(float x, float y, float z) {
  return __ocl_convert_float_$M($S __clscope_odd_sum($S (double)x * y, $S (double)z));
}
float __fadd_$R(float a, float b) { return __fmaf_$R(a, 1, b); }
float __fsub_$R(float a, float b) { return __fmaf_$R(a, 1, -b); }
float __fmul_$R(float a, float b) { return __ocl_convert_float_$M((double)a * b); }
float __fdiv_$R(float a, float b) { return __ocl_convert_float_$M((double)a / b); }
float __frcp_$R(float x) { return __fdiv_$R(1, x); }
float __fsqrt_$R(float x) { return __ocl_convert_float_$M(__ocl_sqrt((double)x)); }

// Each of these gives the nearest double, and a number with the sign of what that lacks.
double2 __clscope_dadd(double a, double b) {
  double sum = a + b, b_part = sum - a;
  return {sum, isinf(sum) && isfinite(a) && isfinite(b) ? -sum : (a - (sum - b_part)) + (b - b_part)};
}
double2 __clscope_dmul(double a, double b) {
  // Without their exponents, the error cannot underflow.
  int a_power, b_power;
  double a_digits = frexp(a, &a_power), b_digits = frexp(b, &b_power);
  return {a * b, fma(a_digits, b_digits, -ldexp(a * b, -a_power - b_power))};
}
double2 __clscope_ddiv(double a, double b) {
  int a_power, b_power;
  double a_digits = frexp(a, &a_power), b_digits = frexp(b, &b_power);
  return {a / b, fma(-ldexp(a / b, b_power - a_power), b_digits, a_digits) * b_digits};
}
double2 __clscope_dsqrt(double x) {
  double scale = x < 1 ? 0x1p200 : 1, root = sqrt(x) * scale;
  return {sqrt(x), fma(-root, root, x * scale * scale)};
}

// `C` says whether the nearest lies on the wrong side, `T` where to go from there, and `S` is as above.
@for R,C,T,S = rz,near.x < 0 ? near.y > 0 : near.x > 0 && near.y < 0,0.0,+ | ru,near.y > 0,HUGE_VAL,+ | rd,near.y < 0,-HUGE_VAL,-
double __clscope_$R(double2 near) { return ($C) ? nextafter(near.x, $T) : near.x; }
double __dadd_$R(double a, double b) { return a + b == 0 ? $S($S a + $S b) : __clscope_$R(__clscope_dadd(a, b)); }
double __dsub_$R(double a, double b) { return __dadd_$R(a, -b); }
double __dmul_$R(double a, double b) { return __clscope_$R(__clscope_dmul(a, b)); }
double __ddiv_$R(double a, double b) { return __clscope_$R(__clscope_ddiv(a, b)); }
double __drcp_$R(double x) { return __ddiv_$R(1, x); }
double __dsqrt_$R(double x) { return __clscope_$R(__clscope_dsqrt(x)); }
double __clscope_unsupported___fma_$R(double, double, double);
double __fma_$R(double a, double b, double c) { return __clscope_unsupported___fma_$R(a, b, c); }

// `Z` is what a NaN becomes.
@for R,M = rn,rte | rz,rtz | ru,rtp | rd,rtn
@for F = float double
@for N,T,O,Z = int,int,int,0 | uint,unsigned,uint,0 | ll,long long,long,LLONG_MIN | ull,unsigned long long,ulong,LLONG_MIN
$T __$F2$N_$R($F x) { return $Z && __ocl_isnan(x) ? ($T)$Z : ($T)__ocl_convert_$O_sat_$M(x); }
$F __$N2$F_$R($T x) { return __ocl_convert_$F_$M(x); }

@for R,M = rn,rte | rz,rtz | ru,rtp | rd,rtn
float __double2float_$R(double x) { return __ocl_convert_float_$M(x); }

template <class T> T __clscope_reverse_bits(T);

@for S,T = ,int | ll,long long
int __clz$S($T x) { return __ocl_clz(x); }
int __ffs$S($T x) { return x ? (int)__ocl_ctz(x) + 1 : 0; }
int __popc$S(unsigned $T x) { return __ocl_popcount(x); }
unsigned $T __brev$S(unsigned $T x) { return __clscope_reverse_bits(x); }

@for U,T = ,int | u,unsigned int
$T __$Umulhi($T a, $T b) { return __ocl_mul_hi(a, b); }
long long $T __$Umul64hi(long long $T a, long long $T b) { return __ocl_mul_hi(a, b); }
$T __$Umul24($T a, $T b) { return (unsigned)(($T)((unsigned)a << 8) >> 8) * (($T)((unsigned)b << 8) >> 8); }
unsigned __$Usad($T a, $T b, unsigned c) { return __ocl_abs_diff(a, b) + c; }
$T __$Uhadd($T a, $T b) { return __ocl_hadd(a, b); }
$T __$Urhadd($T a, $T b) { return __ocl_rhadd(a, b); }

@for C,S = ,shift & 31 | c,__ocl_min(shift\, 32u)
unsigned __funnelshift_l$C(unsigned low, unsigned high, unsigned shift) {
  return ((unsigned long)high << 32 | low) << ($S) >> 32;
}
unsigned __funnelshift_r$C(unsigned low, unsigned high, unsigned shift) {
  return ((unsigned long)high << 32 | low) >> ($S);
}

unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
  unsigned result = 0;
  #pragma unroll
  for (int i = 0; i < 4; i++) {
    unsigned selector = selectors >> 4 * i;
    result |= ((selector & 4 ? high : low) >> 8 * (selector & 3) & 255) << 8 * i;
  }
  return result;
}

@for T,B,H,V = int,signed char,short, | unsigned,unsigned char,unsigned short,u
$T __dp4a($T a, $T b, $T c) {
  #pragma unroll
  for (int at = 0; at < 32; at += 8) c += ($B)(a >> at) * ($B)(b >> at);
  return c;
}
$T __dp4a($Vchar4 a, $Vchar4 b, $T c) { return c + a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }
$T __dp2a_lo($T a, $T b, $T c) { return c + ($H)a * ($B)b + ($H)(a >> 16) * ($B)(b >> 8); }
$T __dp2a_hi($T a, $T b, $T c) { return __dp2a_lo(a, b >> 16, c); }

// The SIMD functions: `N` lanes of `W` bits, as `S` if signed and `U` if not.
@for N,W,S,U = 2,16,short,unsigned short | 4,8,signed char,unsigned char
@for F,T,E = add,$U,a + b | sub,$U,a - b | addss,$S,__ocl_add_sat(a\, b) | addus,$U,__ocl_add_sat(a\, b)
  | subss,$S,__ocl_sub_sat(a\, b) | subus,$U,__ocl_sub_sat(a\, b) | absdiffs,$S,__ocl_abs_diff(a\, b)
  | absdiffu,$U,__ocl_abs_diff(a\, b) | avgu,$U,__ocl_rhadd(a\, b) | haddu,$U,__ocl_hadd(a\, b)
  | maxs,$S,__ocl_max(a\, b) | maxu,$U,__ocl_max(a\, b) | mins,$S,__ocl_min(a\, b) | minu,$U,__ocl_min(a\, b)
  | cmpeq,$U,-(a == b) | cmpne,$U,-(a != b) | cmpges,$S,-(a >= b) | cmpgeu,$U,-(a >= b) | cmpgts,$S,-(a > b)
  | cmpgtu,$U,-(a > b) | cmples,$S,-(a <= b) | cmpleu,$U,-(a <= b) | cmplts,$S,-(a < b) | cmpltu,$U,-(a < b)
  | seteq,$U,a == b | setne,$U,a != b | setges,$S,a >= b | setgeu,$U,a >= b | setgts,$S,a > b | setgtu,$U,a > b
  | setles,$S,a <= b | setleu,$U,a <= b | setlts,$S,a < b | setltu,$U,a < b
unsigned __v$F$N(unsigned x, unsigned y) {
  unsigned result = 0;
  #pragma unroll
  for (int at = 0; at < 32; at += $W) {
    $T a = x >> at, b = y >> at;
    result |= (unsigned)($U)($E) << at;
  }
  return result;
}

@for N = 2 4
unsigned __vneg$N(unsigned x) { return __vsub$N(0, x); }
unsigned __vabs$N(unsigned x) { return __vabsdiffs$N(x, 0); }

@for S = s u
unsigned __vsad$S2(unsigned x, unsigned y) { return __dp2a_lo(__vabsdiff$S2(x, y), 0x101u, 0u); }
unsigned __vsad$S4(unsigned x, unsigned y) { return __dp4a(__vabsdiff$S4(x, y), 0x1010101u, 0u); }

// Hopper's instructions for dynamic programming.
@for S,T = s32,int | u32,unsigned
@for F = min max
$T __vi$F3_$S($T a, $T b, $T c) { return $F($F(a, b), c); }
$T __viadd$F_$S($T a, $T b, $T c) { return $F(a + b, c); }
