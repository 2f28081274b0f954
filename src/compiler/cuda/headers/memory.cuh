// Atomics, fences, loads with cache hints, textures, and what device code has of the C library.

@for F = ldg ldca ldcg ldcs ldlu ldcv
template <class T> T __$F(const T *address) { return *address; }

@for F = stwb stcg stcs stwt
template <class T, class V> void __$F(T *address, V value) { *address = value; }

@for S,M = ,device | _system,device | _block,work_group
void __clscope_fence_$M();
void __threadfence$S() { __clscope_fence_$M(); }

@for M = device work_group
template <class T> T __clscope_atomic_load_$M(T *);
template <class T> T __clscope_atomic_compare_$M(T *, T, T);

@for M = device work_group
@for F = Add Sub Min Max And Or Xor Exch
template <class T> T __clscope_atomic_$F_$M(T *, T);

@for S,M = ,device | _system,device | _block,work_group
@for T = int | unsigned | unsigned long long
@for F = Add Sub Min Max And Or Xor Exch
$T atomic$F$S($T *address, $T value) { return __clscope_atomic_$F_$M(address, value); }

@for S,M = ,device | _system,device | _block,work_group
@for F,T = Add,float | Add,double | Exch,float | Min,long long | Max,long long | And,long long | Or,long long
  | Xor,long long
$T atomic$F$S($T *address, $T value) { return __clscope_atomic_$F_$M(address, value); }

@for S,M = ,device | _system,device | _block,work_group
@for T = int | unsigned | unsigned long long | unsigned short
$T atomicCAS$S($T *address, $T expected, $T value) { return __clscope_atomic_compare_$M(address, expected, value); }

@for S,M = ,device | _system,device | _block,work_group
@for F,E = Inc,old >= limit ? 0 : old + 1 | Dec,old - 1 >= limit ? limit : old - 1
unsigned atomic$F$S(unsigned *address, unsigned limit) {
  for (unsigned old = __clscope_atomic_load_$M(address);;) {
    unsigned found = atomicCAS$S(address, old, $E);
    if (found == old) return old;
    old = found;
  }
}

float2 atomicAdd(float2 *to, float2 v) { return {atomicAdd(&to->x, v.x), atomicAdd(&to->y, v.y)}; }
float4 atomicAdd(float4 *to, float4 v) {
  return {atomicAdd(&to->x, v.x), atomicAdd(&to->y, v.y), atomicAdd(&to->z, v.z), atomicAdd(&to->w, v.w)};
}

@for F = unsafeAtomicAdd safeAtomicAdd
@for T = float double
$T $F($T *address, $T value) { return atomicAdd(address, value); }

void *memcpy(void *to, const void *from, unsigned long count) {
  for (unsigned long i = 0; i < count; i++) ((char *)to)[i] = ((const char *)from)[i];
  return to;
}
void *memset(void *to, int byte, unsigned long count) {
  for (unsigned long i = 0; i < count; i++) ((char *)to)[i] = byte;
  return to;
}
void __clscope_fail_assertion();
void __clscope_trap();
void __trap() { __clscope_trap(); }
void __brkpt() { __clscope_trap(); }
void __nanosleep(unsigned) {}

@for F,T = clock,long | clock64,long long
$T __clscope_unsupported_$F();
$T $F() { return __clscope_unsupported_$F(); }

@for F,T,P = malloc,void *,unsigned long | free,void,void * | __cvta_generic_to_shared,unsigned long,const void *
  | __cvta_generic_to_global,unsigned long,const void * | __isShared,unsigned,const void *
  | __isGlobal,unsigned,const void *
$T __clscope_unsupported_$F($P);
$T $F($P operand) { return __clscope_unsupported_$F(operand); }

// A texel is fetched a word at a time, so that it takes as many registers as it should.
unsigned __clscope_texture(unsigned long long object, float x, float y, float z);
template <class T> T __clscope_texel(unsigned long long object, float x, float y, float z) {
  union { unsigned words[(sizeof(T) + 3) / 4]; T texel; } fetched;
  #pragma unroll
  for (unsigned i = 0; i < (sizeof(T) + 3) / 4; i++) fetched.words[i] = __clscope_texture(object, x, y, z);
  return fetched.texel;
}

@for F,P,A = tex1Dfetch,int x,x\, 0\, 0 | tex1D,float x,x\, 0\, 0 | tex2D,float x\, float y,x\, y\, 0
  | tex3D,float x\, float y\, float z,x\, y\, z | tex1DLayered,float x\, int y,x\, y\, 0
  | tex2DLayered,float x\, float y\, int z,x\, y\, z | tex2DLod,float x\, float y\, float z,x\, y\, z
  | texCubemap,float x\, float y\, float z,x\, y\, z
template <class T> T $F(unsigned long long object, $P) { return __clscope_texel<T>(object, $A); }
template <class T> void $F(T *texel, unsigned long long object, $P) { *texel = __clscope_texel<T>(object, $A); }

@with cudaSurfaceBoundaryMode cudaBoundaryModeZero cudaBoundaryModeClamp cudaBoundaryModeTrap
enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };

@for D,P,A = 1,int x,x\, 0\, 0 | 2,int x\, int y,x\, y\, 0 | 3,int x\, int y\, int z,x\, y\, z
template <class T> T surf$DDread(unsigned long long object, $P, int = 0) { return __clscope_texel<T>(object, $A); }
template <class T> void surf$DDread(T *texel, unsigned long long object, $P, int = 0) {
  *texel = __clscope_texel<T>(object, $A);
}
template <class T> void surf$DDwrite(T texel, unsigned long long object, $P, int = 0) {
  __clscope_texel<T>(object ^ *(unsigned char *)&texel, $A);
}
