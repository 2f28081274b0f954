// What HIP adds: operators on vectors, and the commonest built-ins of AMD's compiler.

// Only vectors have a `__lane`. These are templates, so a program's own operators win.
@with __lane
@for O = + - * / % & ^ << >>
template <class V, class T = typename V::__lane> V &operator$O=(V &a, const V &b) {
  #pragma unroll
  for (unsigned i = 0; i < sizeof(V) / sizeof(T); i++) ((T *)&a)[i] $O= ((const T *)&b)[i];
  return a;
}

@with __lane
template <class V, class T = typename V::__lane> V &operator|=(V &a, const V &b) {
  V both = a;
  both &= b, a ^= b;
  return a ^= both;
}
template <class V> V __clscope_spread(typename V::__lane x) {
  V all;
  #pragma unroll
  for (unsigned i = 0; i < sizeof(V) / sizeof(x); i++) ((typename V::__lane *)&all)[i] = x;
  return all;
}
template <class V, class T = typename V::__lane> V operator-(V v) { return v *= __clscope_spread<V>(-1); }
template <class V, class T = typename V::__lane> V operator~(V v) { return v ^= __clscope_spread<V>(-1); }
template <class V, class T = typename V::__lane> bool operator==(const V &a, const V &b) {
  bool are_equal = true;
  #pragma unroll
  for (unsigned i = 0; i < sizeof(V) / sizeof(T); i++) are_equal &= ((const T *)&a)[i] == ((const T *)&b)[i];
  return are_equal;
}
template <class V, class T = typename V::__lane> bool operator!=(const V &a, const V &b) { return !(a == b); }
template <class V, class T = typename V::__lane> V operator|(V a, const V &b) { return a |= b; }

@with __lane
@for O = + - * / % & ^ << >>
template <class V, class T = typename V::__lane> V operator$O(V a, const V &b) { return a $O= b; }
template <class V> V &operator$O=(V &a, typename V::__lane b) { return a $O= __clscope_spread<V>(b); }
template <class V> V operator$O(V a, typename V::__lane b) { return a $O= b; }
template <class V> V operator$O(typename V::__lane a, const V &b) { return __clscope_spread<V>(a) $O b; }

template <class T> T __builtin_nontemporal_load(const T *address) { return *address; }
template <class V, class T> void __builtin_nontemporal_store(V value, T *address) { *address = value; }
unsigned __bitextract_u32(unsigned x, unsigned start, unsigned length) { return x >> (start & 31) & ((1u << (length & 31)) - 1); }

// Each is a name, its result, its parameters and its value.
@for F,T,P,E = s_barrier,void,,__syncthreads() | wave_barrier,void,,__syncwarp(__activemask()) | sched_barrier,void,int,
  | s_setprio,void,int, | s_sleep,void,int, | s_waitcnt,void,int, | wavefrontsize,unsigned,,warpSize
  | read_exec,unsigned long long,,__activemask() | ballot_w32,unsigned,bool vote,__ballot(vote)
  | ballot_w64,unsigned long long,bool vote,__ballot(vote) | readlane,int,int x\, int lane,__shfl(x\, lane)
  | readfirstlane,int,int x,__shfl(x\, __ocl_ctz(__activemask())) | ds_bpermute,int,int address\, int x,__shfl(x\, address >> 2)
  | mbcnt_lo,unsigned,unsigned mask\, unsigned base,base + __popc(mask & ((1ul << __lane_id()) - 1))
  | mbcnt_hi,unsigned,unsigned mask\, unsigned base,base + __popc(mask & ((1ul << __lane_id()) - 1) >> 32)
  | rcpf,float,float x,__fdividef(1\, x) | rsqf,float,float x,__ocl_native_rsqrt(x) | sqrtf,float,float x,__ocl_native_sqrt(x)
  | exp2f,float,float x,__ocl_native_exp2(x) | logf,float,float x,__log2f(x)
  | fmed3f,float,float a\, float b\, float c,fmaxf(fminf(a\, b)\, fminf(fmaxf(a\, b)\, c))
  | sdot4,int,int a\, int b\, int c\, bool clamps,clamps ? __ocl_add_sat(__dp4a(a\, b\, 0)\, c) : __dp4a(a\, b\, c)
  | udot4,unsigned,unsigned a\, unsigned b\, unsigned c\, bool clamps,clamps ? __ocl_add_sat(__dp4a(a\, b\, 0u)\, c) : __dp4a(a\, b\, c)
  | alignbit,unsigned,unsigned high\, unsigned low\, unsigned shift,__funnelshift_r(low\, high\, shift)
$T __builtin_amdgcn_$F($P) { return $E; }

// A selector from 8 to 11 gives the sign of an odd byte, 12 gives zeros, and a greater one gives ones.
unsigned __builtin_amdgcn_perm(unsigned high, unsigned low, unsigned selectors) {
  unsigned result = 0;
  #pragma unroll
  for (int at = 0; at < 32; at += 8) {
    unsigned selector = selectors >> at & 255, byte = __byte_perm(low, high, selector < 8 ? selector : 2 * selector + 1) & 255;
    result |= (selector < 8 ? byte : (selector < 12 ? byte > 127 : selector > 12) ? 255 : 0) << at;
  }
  return result;
}

@for D = x y z
@for F,V = workitem_id,threadIdx | workgroup_id,blockIdx
unsigned __builtin_amdgcn_$F_$D() { return $V.$D; }
