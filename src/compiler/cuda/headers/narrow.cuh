// cuda_fp16.h and cuda_bf16.h, as one text. `H` is the type and `N` its name in functions.
//
// Arithmetic is done in floats, which have so many more digits that rounding twice gives the same result as once.

struct __align__(2) $H_raw { unsigned short x; };
struct __align__(4) $H2_raw { unsigned short x, y; };
struct __align__(2) $H {
  typedef void __is_narrow_float;
  unsigned short __x;
  $H() = default;
  constexpr $H($H_raw raw) : __x(raw.x) {}
  $H(float x) : __x(__clscope_to_$N_rn(x)) {}
  $H(double x) : __x(__clscope_to_$N_rn(x)) {}
  $H(short x) : __x(__clscope_to_$N_rn((float)x)) {}
  $H(unsigned short x) : __x(__clscope_to_$N_rn((float)x)) {}
  $H(int x) : __x(__clscope_to_$N_rn(x)) {}
  $H(unsigned x) : __x(__clscope_to_$N_rn(x)) {}
  $H(long x) : __x(__clscope_to_$N_rn(x)) {}
  $H(unsigned long x) : __x(__clscope_to_$N_rn(x)) {}
  $H(long long x) : __x(__clscope_to_$N_rn(x)) {}
  $H(unsigned long long x) : __x(__clscope_to_$N_rn(x)) {}
  template <class T, class = typename T::__is_narrow_float>
  explicit $H(T other) : __x(__clscope_to_$N_rn(other.__value())) {}
  float __value() const { return __clscope_from_$N(__x); }
  operator $H_raw() const { return {__x}; }
  operator float() const { return __value(); }
  operator char() const { return __ocl_convert_char_sat(__value()); }
  operator signed char() const { return __ocl_convert_char_sat(__value()); }
  operator unsigned char() const { return __ocl_convert_uchar_sat(__value()); }
  operator short() const { return __ocl_convert_short_sat(__value()); }
  operator unsigned short() const { return __ocl_convert_ushort_sat(__value()); }
  operator int() const { return __float2int_rz(__value()); }
  operator unsigned() const { return __float2uint_rz(__value()); }
  operator long() const { return __float2ll_rz(__value()); }
  operator unsigned long() const { return __float2ull_rz(__value()); }
  operator long long() const { return __float2ll_rz(__value()); }
  operator unsigned long long() const { return __float2ull_rz(__value()); }
  constexpr operator bool() const { return __x & 0x7fff; }
};
$H __ushort_as_$N(unsigned short bits) { return $H($H_raw{bits}); }
$H __short_as_$N(short bits) { return __ushort_as_$N(bits); }
unsigned short __$N_as_ushort($H x) { return x.__x; }
short __$N_as_short($H x) { return x.__x; }
struct __align__(4) $H2 {
  $H x, y;
  $H2() = default;
  constexpr $H2(const $H &x, const $H &y) : x(x), y(y) {}
  $H2($H2_raw raw) : x(__ushort_as_$N(raw.x)), y(__ushort_as_$N(raw.y)) {}
  operator $H2_raw() const { return {x.__x, y.__x}; }
};

@for A = $A
typedef $H $A;
typedef $H2 $A2;

$H __float2$N(float x) { return $H(x); }
$H __double2$N(double x) { return $H(x); }
float __$N2float($H x) { return x.__value(); }
$H2 make_$N2($H x, $H y) { return $H2(x, y); }
$H2 __halves2$N2($H x, $H y) { return $H2(x, y); }
$H2 __$N2$N2($H x) { return $H2(x, x); }
$H2 __floats2$N2_rn(float x, float y) { return $H2($H(x), $H(y)); }
$H2 __float2$N2_rn(float x) { return __$N2$N2($H(x)); }
$H2 __float22$N2_rn(float2 v) { return __floats2$N2_rn(v.x, v.y); }
float2 __$N22float2($H2 v) { return {v.x.__value(), v.y.__value()}; }
$H2 __lowhigh2highlow($H2 v) { return $H2(v.y, v.x); }

@for P,M = low,x | high,y
$H __$P2$N($H2 v) { return v.$M; }
float __$P2float($H2 v) { return v.$M.__value(); }
$H2 __$P2$N2($H2 v) { return $H2(v.$M, v.$M); }
$H2 __$Ps2$N2($H2 a, $H2 b) { return $H2(a.$M, b.$M); }

@for R = rn rz ru rd
@for I,T = float,float | short,short | ushort,unsigned short | int,int | uint,unsigned | ll,long long
  | ull,unsigned long long
$H __$I2$N_$R($T x) { return __ushort_as_$N(__clscope_to_$N_$R(x)); }

@for R = rn rz ru rd
@for I,T = int,int | uint,unsigned | ll,long long | ull,unsigned long long
$T __$N2$I_$R($H x) { return __float2$I_$R(x.__value()); }

@for R,M = rn,rte | rz,rtz | ru,rtp | rd,rtn
@for I,T = short,short | ushort,unsigned short | char,signed char | uchar,unsigned char
$T __$N2$I_$R($H x) { return __ocl_convert_$I_sat_$M(x.__value()); }

@for F,O = add,+ | sub,- | mul,*
@for S,W = , | _rn, | _sat,__saturatef
$H __h$F$S($H a, $H b) { return $H($W(a.__value() $O b.__value())); }
$H2 __h$F2$S($H2 a, $H2 b) { return $H2(__h$F$S(a.x, b.x), __h$F$S(a.y, b.y)); }

$H __hdiv($H a, $H b) { return $H(a.__value() / b.__value()); }
$H2 __h2div($H2 a, $H2 b) { return $H2(__hdiv(a.x, b.x), __hdiv(a.y, b.y)); }
$H __hneg($H x) { return __ushort_as_$N(x.__x ^ 0x8000); }
$H __habs($H x) { return __ushort_as_$N(x.__x & 0x7fff); }
bool __hisnan($H x) { return __ocl_isnan(x.__value()); }
int __hisinf($H x) { return !__ocl_isinf(x.__value()) ? 0 : x.__x >> 15 ? -1 : 1; }
$H2 __hisnan2($H2 v) { return __floats2$N2_rn(__hisnan(v.x), __hisnan(v.y)); }
$H __hfma($H a, $H b, $H c) { return $H(__clscope_odd_sum((double)a.__value() * b.__value(), c.__value())); }
$H __hfma_sat($H a, $H b, $H c) { return $H(__saturatef(__hfma(a, b, c).__value())); }
$H __hfma_relu($H a, $H b, $H c) {
  $H sum = __hfma(a, b, c);
  return sum.__x >> 15 && !__hisnan(sum) ? __ushort_as_$N(0) : sum;
}

@for F = neg abs
$H2 __h$F2($H2 v) { return $H2(__h$F(v.x), __h$F(v.y)); }

@for S = | _sat | _relu
$H2 __hfma2$S($H2 a, $H2 b, $H2 c) { return $H2(__hfma$S(a.x, b.x, c.x), __hfma$S(a.y, b.y, c.y)); }

// Equal values differ at most in the sign of a zero, where +0 counts as greater.
@for F,O,T = max,>,a.__x & b.__x | min,<,a.__x ^ (~a.__x & b.__x)
$H __h$F($H a, $H b) {
  if (a.__value() == b.__value()) return __ushort_as_$N($T);
  return a.__value() $O b.__value() || __hisnan(b) ? a : b;
}
$H __h$F_nan($H a, $H b) { return __hisnan(a) || __hisnan(b) ? __ushort_as_$N(0x7fff) : __h$F(a, b); }
$H2 __h$F2($H2 a, $H2 b) { return $H2(__h$F(a.x, b.x), __h$F(a.y, b.y)); }
$H2 __h$F2_nan($H2 a, $H2 b) { return $H2(__h$F_nan(a.x, b.x), __h$F_nan(a.y, b.y)); }

// `U` is what a comparison with a NaN gives.
@for F,O = eq,== | ne,!= | lt,< | le,<= | gt,> | ge,>=
@for S,U = ,false | u,true
bool __h$F$S($H a, $H b) { return __hisnan(a) | __hisnan(b) ? $U : a.__value() $O b.__value(); }
bool __hb$F$S2($H2 a, $H2 b) { return __h$F$S(a.x, b.x) && __h$F$S(a.y, b.y); }
$H2 __h$F$S2($H2 a, $H2 b) { return __floats2$N2_rn(__h$F$S(a.x, b.x), __h$F$S(a.y, b.y)); }
unsigned __h$F$S2_mask($H2 a, $H2 b) { return __h$F$S(a.x, b.x) * 0xffffu | __h$F$S(a.y, b.y) * 0xffff0000u; }

@for F = sqrt rsqrt exp exp2 exp10 log log2 log10 sin cos tanh ceil floor trunc rint
$H h$F($H x) { return $H(__ocl_$F(x.__value())); }
$H2 h2$F($H2 v) { return $H2(h$F(v.x), h$F(v.y)); }

$H hrcp($H x) { return $H(1 / x.__value()); }
$H2 h2rcp($H2 v) { return $H2(hrcp(v.x), hrcp(v.y)); }

@with $H
@for O = + - * /
$H operator$O(const $H &a, const $H &b) { return $H(a.__value() $O b.__value()); }
$H &operator$O=($H &a, const $H &b) { return a = a $O b; }

@with $H
@for O = == != < <= > >=
bool operator$O(const $H &a, const $H &b) { return a.__value() $O b.__value(); }

@with $H
$H operator+(const $H &x) { return x; }
$H operator-(const $H &x) { return __hneg(x); }

@with $H
@for O = + -
$H &operator$O$O($H &x) { return x $O= $H(1.0f); }
$H operator$O$O($H &x, int) {
  $H old = x;
  return $O$Ox, old;
}

@with $H2
@for O = + - * /
$H2 operator$O(const $H2 &a, const $H2 &b) { return $H2(a.x $O b.x, a.y $O b.y); }
$H2 &operator$O=($H2 &a, const $H2 &b) { return a = a $O b; }

@with $H2
@for O = == != < <= > >=
bool operator$O(const $H2 &a, const $H2 &b) { return a.x $O b.x && a.y $O b.y; }

@with $H2
$H2 operator+(const $H2 &v) { return v; }
$H2 operator-(const $H2 &v) { return __hneg2(v); }

@for S,P = ,int | _up,unsigned | _down,unsigned | _xor,int
@for T,B = $H,unsigned short | $H2,unsigned
$T __shfl$S($T x, $P by, int width = warpSize) {
  return __builtin_bit_cast($T, ($B)__shfl$S((unsigned)__builtin_bit_cast($B, x), by, width));
}
$T __shfl$S_sync(__clscope_mask mask, $T x, $P by, int width = warpSize) {
  return __clscope_meet(mask), __shfl$S(x, by, width);
}

$H atomicAdd($H *address, $H value) {
  for (unsigned short old = __clscope_atomic_load_device(&address->__x);;) {
    unsigned short found = atomicCAS(&address->__x, old, __hadd(__ushort_as_$N(old), value).__x);
    if (found == old) return __ushort_as_$N(old);
    old = found;
  }
}
$H2 atomicAdd($H2 *address, $H2 value) {
  for (unsigned old = __clscope_atomic_load_device((unsigned *)address);;) {
    $H2 pair = __builtin_bit_cast($H2, old);
    unsigned found = atomicCAS((unsigned *)address, old, __builtin_bit_cast(unsigned, __hadd2(pair, value)));
    if (found == old) return pair;
    old = found;
  }
}
