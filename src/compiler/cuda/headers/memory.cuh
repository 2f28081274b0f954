// Atomics, fences, loads with cache hints, and what device code has of the C library.

@for F = ldg ldca ldcg ldcs ldlu ldcv
template <class T> T __$F(const T *address) { return *address; }

@for F = stwb stcg stcs stwt
template <class T, class V> void __$F(T *address, V value) { *address = value; }

@for S,M = ,device | _system,device | _block,work_group
void __clscope_fence_$M();
void __threadfence$S() { __clscope_fence_$M(); }

@for M = device work_group ordered_device ordered_work_group
template <class T> T __clscope_atomic_load_$M(T *);
template <class T> void __clscope_atomic_store_$M(T *, T);
template <class T> T __clscope_atomic_compare_$M(T *, T, T);

@for M = device work_group ordered_device ordered_work_group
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

unsigned __clscope_shared_address(unsigned long);
void *__clscope_shared_pointer(unsigned);
size_t __cvta_generic_to_shared(const void *pointer) { return __clscope_shared_address((unsigned long)pointer); }
void *__cvta_shared_to_generic(size_t address) { return __clscope_shared_pointer(address); }
size_t __cvta_generic_to_global(const void *pointer) { return (size_t)pointer; }

@for F,S = Shared,shared | Local,local | Global,global
bool __clscope_is_$S(const void *);
unsigned __is$F(const void *pointer) { return __clscope_is_$S(pointer); }

// An asynchronous copy is made at once, so there is nothing to wait for. It moves pieces as large as the alignment that
// its size names, or else that of its pointer's type.
@with __clscope_copy_together
template <size_t Bytes> struct alignas(Bytes) __clscope_piece { char bytes[Bytes]; };
template <class T> __clscope_piece<alignof(T)> __clscope_piece_for(T *, size_t);
char __clscope_piece_for(void *, size_t);
template <class T, class Size> __clscope_piece<(Size::align > 16 ? 16 : Size::align)> __clscope_piece_for(T *, const Size &);
template <class T, class Size> void __clscope_copy_together(T *to, const void *from, Size size, unsigned rank, unsigned threads) {
  typedef decltype(__clscope_piece_for(to, size)) Piece;
  unsigned bytes = size, pieces = bytes / sizeof(Piece);
  for (unsigned i = rank; i < pieces; i += threads) ((Piece *)to)[i] = ((const Piece *)from)[i];
  for (unsigned i = pieces * sizeof(Piece) + rank; i < bytes; i += threads) ((char *)to)[i] = ((const char *)from)[i];
}

void __pipeline_memcpy_async(void *to, const void *from, size_t bytes, size_t zeros = 0) {
  if (bytes == 16 && !zeros) *(uint4 *)to = *(const uint4 *)from;
  else if (!zeros) __clscope_copy_together((unsigned *)to, from, bytes, 0, 1);
  else for (unsigned i = 0; i < bytes; i++) ((char *)to)[i] = i + zeros < bytes ? ((const char *)from)[i] : 0;
}
void __pipeline_commit() {}
void __pipeline_wait_prior(size_t) {}
void cudaGridDependencySynchronize() {}
void cudaTriggerProgrammaticLaunchCompletion() {}
void __clscope_fail_barrier();
void __clscope_split_barrier();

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

long long __clscope_clock();
long clock() { return __clscope_clock(); }
long long clock64() { return __clscope_clock(); }

void __clscope_exhaust_heap();

// The heap is never reused, so threads need agree on nothing but its end. A request past CUDA's default heap fails.
void *malloc(unsigned long bytes) {
  struct __align__(16) Unit { char bytes[16]; };
  static Unit device_heap[1 << 21];
  static unsigned used;
  if (bytes > 8 << 20) return nullptr;
  unsigned units = (bytes + 15) / 16, start = __clscope_atomic_Add_device(&used, units);
  if (start + units > 1 << 21) __clscope_exhaust_heap();
  return device_heap + start;
}
void free(void *) {}
