// Conversions between floats and the bits of the 16-bit formats.

// A float whose last bit is set if it is inexact, so that rounding it again to fewer digits is right.
template <class T> float __clscope_odd_float(T x) {
  float below = __ocl_convert_float_rtn(x);
  return __float_as_int(below) & 1 ? below : __ocl_convert_float_rtp(x);
}
float __clscope_odd_float(float x) { return x; }
float __clscope_from_half(unsigned short bits) { return (float)__builtin_bit_cast(_Float16, bits); }
float __clscope_from_bfloat16(unsigned short bits) { return __uint_as_float((unsigned)bits << 16); }

// `I` is what is added to the bits of a float before their lower half is dropped.
@for R,M,I = rn,rte,0x7fff + (bits >> 16 & 1) | rz,rtz,0 | ru,rtp,bits >> 31 ? 0 : 0xffff | rd,rtn,bits >> 31 ? 0xffff : 0
template <class T> unsigned short __clscope_to_half_$R(T x) {
  return __builtin_bit_cast(unsigned short, __ocl_convert_half_$M(x));
}
template <class T> unsigned short __clscope_to_bfloat16_$R(T x) {
  unsigned bits = __float_as_uint(__clscope_odd_float(x));
  return bits << 1 > 0xff000000 ? 0x7fff : (bits + ($I)) >> 16;
}
