// cuda_fp8.h: floats of 8 bits. E4M3 has no infinity and goes up to 448. E5M2 is the upper byte of a half.

@with __nv_saturation_t __NV_NOSAT __NV_SATFINITE
enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };

@with __nv_fp8_interpretation_t __NV_E4M3 __NV_E5M2
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned __nv_fp8x4_storage_t;
unsigned char __nv_cvt_float_to_fp8(float x, __nv_saturation_t saturation, __nv_fp8_interpretation_t format) {
  if (__ocl_isnan(x)) return 0x7f;
  bool is_e4m3 = format == __NV_E4M3;
  unsigned dropped = is_e4m3 ? 20 : 21, bias = is_e4m3 ? 7 : 15, largest = is_e4m3 ? 0x7e : 0x7b;
  unsigned size = __float_as_uint(x) & 0x7fffffff, least_normal = (128 - bias) << 23, code;
  if (size < least_normal) code = __ocl_rint(__uint_as_float(size) * (is_e4m3 ? 0x1p9f : 0x1p16f));
  else code = (size - ((127 - bias) << 23) + (1 << (dropped - 1)) - 1 + (size >> dropped & 1)) >> dropped;
  return __float_as_uint(x) >> 31 << 7 | min(code, largest + (saturation == __NV_NOSAT));
}
__half_raw __nv_cvt_fp8_to_halfraw(unsigned char bits, __nv_fp8_interpretation_t format) {
  if (format == __NV_E5M2) return {(unsigned short)((bits & 0x7f) > 0x7c ? 0x7fff : bits << 8)};
  if ((bits & 0x7f) == 0x7f) return {0x7fff};
  return {__clscope_to_half_rn(__clscope_from_half((bits & 0x80) << 8 | (bits & 0x7f) << 7) * 256)};
}
__half2_raw __nv_cvt_fp8x2_to_halfraw2(unsigned short bits, __nv_fp8_interpretation_t format) {
  return {__nv_cvt_fp8_to_halfraw(bits, format).x, __nv_cvt_fp8_to_halfraw(bits >> 8, format).x};
}

// E8M0 is an exponent alone, with no sign and no zero.
__nv_bfloat16_raw __nv_cvt_e8m0_to_bf16raw(unsigned char bits) {
  return {(unsigned short)(bits == 255 ? 0x7fff : bits == 0 ? 0x40 : bits << 7)};
}

@for N,T,E = double,double,__clscope_odd_float(x) | halfraw,__half_raw,__clscope_from_half(x.x)
  | bfloat16raw,__nv_bfloat16_raw,__clscope_from_bfloat16(x.x)
unsigned char __nv_cvt_$N_to_fp8($T x, __nv_saturation_t saturation, __nv_fp8_interpretation_t format) {
  return __nv_cvt_float_to_fp8($E, saturation, format);
}

unsigned short __nv_cvt_float2_to_fp8x2(float2 v, __nv_saturation_t saturation, __nv_fp8_interpretation_t format) {
  return __nv_cvt_float_to_fp8(v.x, saturation, format) | __nv_cvt_float_to_fp8(v.y, saturation, format) << 8;
}

@for N,F = e4m3,__NV_E4M3 | e5m2,__NV_E5M2
struct __nv_fp8_$N {
  typedef void __is_narrow_float;
  unsigned char __x;
  __nv_fp8_$N() = default;
  template <class T, class = typename __clscope_number<T>::promoted>
  explicit __nv_fp8_$N(T x) : __x(__nv_cvt_float_to_fp8(__clscope_odd_float(x), __NV_SATFINITE, $F)) {}
  explicit __nv_fp8_$N(__half x) : __x(__nv_cvt_float_to_fp8(x.__value(), __NV_SATFINITE, $F)) {}
  explicit __nv_fp8_$N(__nv_bfloat16 x) : __x(__nv_cvt_float_to_fp8(x.__value(), __NV_SATFINITE, $F)) {}
  float __value() const { return __clscope_from_half(__nv_cvt_fp8_to_halfraw(__x, $F).x); }
  explicit operator float() const { return __value(); }
  explicit operator double() const { return __value(); }
  explicit operator char() const { return __ocl_convert_char_sat(__value()); }
  explicit operator signed char() const { return __ocl_convert_char_sat(__value()); }
  explicit operator unsigned char() const { return __ocl_convert_uchar_sat(__value()); }
  explicit operator short() const { return __ocl_convert_short_sat(__value()); }
  explicit operator unsigned short() const { return __ocl_convert_ushort_sat(__value()); }
  explicit operator int() const { return __float2int_rz(__value()); }
  explicit operator unsigned() const { return __float2uint_rz(__value()); }
  explicit operator long() const { return __float2ll_rz(__value()); }
  explicit operator unsigned long() const { return __float2ull_rz(__value()); }
  explicit operator long long() const { return __float2ll_rz(__value()); }
  explicit operator unsigned long long() const { return __float2ull_rz(__value()); }
  explicit operator bool() const { return __x & 0x7f; }
};
struct __nv_fp8x2_$N {
  unsigned short __x;
  __nv_fp8x2_$N() = default;
  explicit __nv_fp8x2_$N(float2 v) : __x(__nv_cvt_float2_to_fp8x2(v, __NV_SATFINITE, $F)) {}
  explicit __nv_fp8x2_$N(__half2 v) : __x(__nv_cvt_float2_to_fp8x2(__half22float2(v), __NV_SATFINITE, $F)) {}
  explicit operator __half2() const { return __half2(__nv_cvt_fp8x2_to_halfraw2(__x, $F)); }
  explicit operator float2() const { return __half22float2(__half2(__nv_cvt_fp8x2_to_halfraw2(__x, $F))); }
};
struct __nv_fp8x4_$N {
  unsigned __x;
  __nv_fp8x4_$N() = default;
  explicit __nv_fp8x4_$N(float4 v)
    : __x(__nv_fp8x2_$N(float2{v.x, v.y}).__x | (unsigned)__nv_fp8x2_$N(float2{v.z, v.w}).__x << 16) {}
  explicit operator float4() const {
    __half2 low(__nv_cvt_fp8x2_to_halfraw2(__x, $F)), high(__nv_cvt_fp8x2_to_halfraw2(__x >> 16, $F));
    return {low.x.__value(), low.y.__value(), high.x.__value(), high.y.__value()};
  }
};
