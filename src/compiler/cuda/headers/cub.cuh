// CUB's reductions and scans over a warp or a block, and its loads and stores. Each `TempStorage` has the size of NVIDIA's,
// which `__layout` gives, whatever part of it is used here.

@with cub
namespace cub {}

@in cub

struct NullType {};
template <class K, class V> struct KeyValuePair {
  K key;
  V value;
  KeyValuePair() = default;
  KeyValuePair(K key, V value) : key(key), value(value) {}
};

@for F,E = Sum,a + b | Max,a < b ? b : a | Min,b < a ? b : a
  | ArgMax,a.value < b.value ? b : a.value == b.value && b.key < a.key ? b : a
  | ArgMin,b.value < a.value ? b : a.value == b.value && b.key < a.key ? b : a
struct $F { template <class T> T operator()(const T &a, const T &b) const { return $E; } };

@with BlockReduceAlgorithm BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY BLOCK_REDUCE_RAKING BLOCK_REDUCE_WARP_REDUCTIONS
enum BlockReduceAlgorithm { BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY, BLOCK_REDUCE_RAKING, BLOCK_REDUCE_WARP_REDUCTIONS };

@with BlockScanAlgorithm BLOCK_SCAN_RAKING BLOCK_SCAN_RAKING_MEMOIZE BLOCK_SCAN_WARP_SCANS
enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };

@for N,P = Load,BLOCK_LOAD | Store,BLOCK_STORE
@with Block$NAlgorithm $P_DIRECT $P_STRIPED $P_VECTORIZE $P_TRANSPOSE $P_WARP_TRANSPOSE
enum Block$NAlgorithm { $P_DIRECT, $P_STRIPED, $P_VECTORIZE, $P_TRANSPOSE, $P_WARP_TRANSPOSE };

@with __storage
template <class Layout> struct alignas(alignof(Layout) > 16 ? 16 : alignof(Layout)) __storage { char __bytes[sizeof(Layout)]; };

unsigned __rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }

// The item of a thread that has one, or one of its several.
template <class T> T &__item(T &only, int) { return only; }
template <class T, int N> T &__item(T (&items)[N], int i) { return items[i]; }
template <class T, class Items, class Op> T __fold(const Items &items, int count, Op op) {
  T total = __item(items, 0);
  #pragma unroll
  for (int i = 1; i < count; i++) total = op(total, __item(items, i));
  return total;
}

// `Width` neighbouring lanes, of which the first `present` are threads.
template <int Width> struct __lanes {
  static_assert(!(Width & (Width - 1)), "clscope supports only logical warps whose size is a power of two");
  int present = Width;
  static int rank() { return __lane_id() % Width; }
  template <class T> T from(T x, int other) const {
    unsigned first = __lane_id() - rank();
    return __clscope_shuffle((__clscope_mask)-1 >> (warpSize - present) << first, x, first + (other >= 0 && other < present ? other : rank()));
  }
  template <class T, class Op> T reduce(T x, Op op, int valid) const {
    #pragma unroll
    for (int by = 1; by < Width; by *= 2) {
      T later = from(x, rank() + by);
      if (rank() + by < valid) x = op(x, later);
    }
    return x;
  }
  template <class T, class Op> T scan(T x, Op op) const {
    #pragma unroll
    for (int by = 1; by < Width; by *= 2) {
      T earlier = from(x, rank() - by);
      if (rank() >= by) x = op(earlier, x);
    }
    return x;
  }
};
template <class T, int Width = 32> struct WarpReduce {
  struct TempStorage {};
  WarpReduce(TempStorage &) {}
  template <class Op> T Reduce(T x, Op op, int valid = Width) { return __lanes<Width>().reduce(x, op, valid); }
  T Sum(T x, int valid = Width) { return Reduce(x, cub::Sum(), valid); }
};
template <class T, int Width = 32> struct WarpScan {
  struct TempStorage {};
  WarpScan(TempStorage &) {}
  T Broadcast(T x, unsigned lane) { return __lanes<Width>().from(x, lane); }
  template <class Op, class... Total> void InclusiveScan(T x, T &result, Op op, Total &...total) {
    result = __lanes<Width>().scan(x, op);
    ((total = Broadcast(result, Width - 1)), ...);
  }
  template <class Op, class... Total> void ExclusiveScan(T x, T &result, T initial, Op op, Total &...total) {
    InclusiveScan(x, x, op, total...);
    T earlier = Broadcast(x, __lanes<Width>::rank() - 1);
    result = __lanes<Width>::rank() ? op(initial, earlier) : initial;
  }
  template <class... Total> void InclusiveSum(T x, T &result, Total &...total) { InclusiveScan(x, result, Sum(), total...); }
  template <class... Total> void ExclusiveSum(T x, T &result, Total &...total) { ExclusiveScan(x, result, T(), Sum(), total...); }
};

// What a block's primitives share. A constructor with no storage uses its own.
template <class T, int Threads, class Layout> struct __collective {
  typedef __storage<Layout> TempStorage;
  T *__shared;
  __collective(TempStorage &storage) : __shared((T *)&storage) {}
  static TempStorage &__own() {
    __shared__ TempStorage storage;
    return storage;
  }
  static __lanes<32> __warp() { return {Threads % 32 ? ::min(32, Threads - (int)(__rank() & -32)) : 32}; }
};
template <class T, int Threads> struct __align__(16) __raking_layout {
  static constexpr int segment = (Threads + 31) / 32;
  T items[(Threads + segment - 1) / segment * (segment + (segment > 2 && segment % 2 == 0))];
};
template <class T, int Threads, int Algorithm> struct __reduce_layout : __raking_layout<T, Threads> {};
template <class T, int Threads> struct __reduce_layout<T, Threads, BLOCK_REDUCE_WARP_REDUCTIONS> {
  char warps[(Threads + 31) / 32];
  T totals[(Threads + 31) / 32 + 1];
};
template <class T, int Threads> struct __reduce_layout<T, Threads, BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY> {
  union {
    struct { char warp; __raking_layout<T, (Threads > 32 ? Threads - 32 : 1)> others; } commuting;
    __raking_layout<T, Threads> all;
  };
};
template <class T, int X, BlockReduceAlgorithm Algorithm = BLOCK_REDUCE_WARP_REDUCTIONS, int Y = 1, int Z = 1>
  struct BlockReduce : __collective<T, X * Y * Z, __reduce_layout<T, X * Y * Z, Algorithm>> {
  typedef __collective<T, X * Y * Z, __reduce_layout<T, X * Y * Z, Algorithm>> __base;
  BlockReduce(typename __base::TempStorage &storage = __base::__own()) : __base(storage) {}
  template <class Op> T Reduce(T x, Op op, int valid = X * Y * Z) {
    int rank = __rank();
    x = this->__warp().reduce(x, op, ::min(32, ::min(valid, X * Y * Z) - (rank & -32)));
    if (rank % 32 == 0) this->__shared[rank / 32] = x;
    __syncthreads();
    #pragma unroll
    for (int first = 32; first < X * Y * Z; first += 32) if (rank == 0 && first < valid) x = op(x, this->__shared[first / 32]);
    return x;
  }
  template <int N, class Op> T Reduce(T (&items)[N], Op op) { return Reduce(__fold<T>(items, N, op), op); }
  T Sum(T x, int valid = X * Y * Z) { return Reduce(x, cub::Sum(), valid); }
  template <int N> T Sum(T (&items)[N]) { return Reduce(items, cub::Sum()); }
};
template <class T, int Threads, bool is_raking> struct __scan_layout { char warp; __raking_layout<T, Threads> items; T total; };
template <class T, int Threads> struct __align__(32) __scan_layout<T, Threads, false> {
  T totals[Threads / 32];
  char warps[Threads / 32];
  T prefix;
};
template <class T, int X, BlockScanAlgorithm Algorithm = BLOCK_SCAN_RAKING, int Y = 1, int Z = 1>
  struct BlockScan : __collective<T, X * Y * Z, __scan_layout<T, X * Y * Z, Algorithm != BLOCK_SCAN_WARP_SCANS || X * Y * Z % 32 != 0>> {
  typedef __collective<T, X * Y * Z, __scan_layout<T, X * Y * Z, Algorithm != BLOCK_SCAN_WARP_SCANS || X * Y * Z % 32 != 0>> __base;
  BlockScan(typename __base::TempStorage &storage = __base::__own()) : __base(storage) {}
  // `extra` takes the block's total, or is called with it to give what comes before the block.
  template <bool is_inclusive, class In, class Out, class Op, class... Extra>
  void __scan(const In &in, Out &out, Op op, bool has_start, T start, Extra &...extra) {
    constexpr int count = sizeof(Out) / sizeof(T), warps = (X * Y * Z + 31) / 32;
    int rank = __rank();
    T in_warp = this->__warp().scan(__fold<T>(in, count, op), op), earlier = this->__warp().from(in_warp, rank % 32 - 1);
    if (rank % 32 == this->__warp().present - 1) this->__shared[rank / 32] = in_warp;
    __syncthreads();
    T total = this->__shared[0];
    #pragma unroll
    for (int warp = 1; warp < warps; warp++) {
      if (warp == rank / 32) earlier = rank % 32 ? op(total, earlier) : total;
      total = op(total, this->__shared[warp]);
    }
    if constexpr ((__is_same(Extra, T) && ...)) ((extra = total), ...);
    else {
      if (rank < 32) start = (extra(total), ...);
      if (rank == 0) this->__shared[warps] = start;
      __syncthreads();
      start = this->__shared[warps], has_start = true;
    }
    if (rank > 0) start = has_start ? op(start, earlier) : earlier;
    #pragma unroll
    for (int i = 0; i < count; i++) {
      T x = __item(in, i), next = has_start || rank > 0 || i > 0 ? op(start, x) : x;
      __item(out, i) = is_inclusive ? next : start, start = next;
    }
  }
  template <class In, class Out, class Op, class... Extra> void InclusiveScan(const In &in, Out &out, Op op, Extra &...extra) {
    __scan<true>(in, out, op, false, T(), extra...);
  }
  template <class In, class Out, class First, class Second, class... Total>
  void ExclusiveScan(const In &in, Out &out, First first, Second &&second, Total &...total) {
    if constexpr (__is_convertible(First, T)) __scan<false>(in, out, second, true, first, total...);
    else __scan<false>(in, out, first, false, T(), second);
  }
  template <class In, class Out, class... Extra> void InclusiveSum(const In &in, Out &out, Extra &...extra) {
    __scan<true>(in, out, Sum(), false, T(), extra...);
  }
  template <class In, class Out, class... Extra> void ExclusiveSum(const In &in, Out &out, Extra &...extra) {
    __scan<false>(in, out, Sum(), true, T(), extra...);
  }
};

// A tile in memory, and a thread's `N` items of it. The algorithms from 3 on transpose them in shared memory.
template <class T, int Threads, int N, int Algorithm> struct __tile {
  static constexpr bool is_padded = N > 4 && !(N & (N - 1));
  struct alignas(16) Items { T items[Threads * N + is_padded * Threads * N / 32]; };
  struct ItemsAndCount { Items items; int count; };
  static int in_memory(int i) {
    int rank = __rank();
    return Algorithm == 4 ? (rank & -32) * N + i * 32 + rank % 32 : Algorithm % 2 ? i * Threads + rank : rank * N + i;
  }
  static void transpose(T *shared, T (&items)[N], bool is_load) {
    if constexpr (Algorithm >= 3) {
      auto slot = [&](int i, bool is_striped) -> T & {
        int at = is_striped ? in_memory(i) : __rank() * N + i;
        return shared[at + is_padded * at / 32];
      };
      #pragma unroll
      for (int i = 0; i < N; i++) slot(i, is_load) = items[i];
      Algorithm == 4 ? __syncwarp() : __syncthreads();
      #pragma unroll
      for (int i = 0; i < N; i++) items[i] = slot(i, !is_load);
    }
  }
};

@for F,P,L,B = Load,BLOCK_LOAD,Items,if (at < valid) items[i] = memory[at]; else ((items[i] = filler)\, ...);
  | Store,BLOCK_STORE,ItemsAndCount,if (at < valid) memory[at] = items[i];
template <class T, int X, int N, Block$FAlgorithm Algorithm = $P_DIRECT, int Y = 1, int Z = 1> struct Block$F {
  typedef __tile<T, X * Y * Z, N, Algorithm> __items;
  typedef __collective<T, X * Y * Z, std::conditional_t<(Algorithm >= 3), typename __items::$L, NullType>> __base;
  typedef typename __base::TempStorage TempStorage;
  __base __block;
  Block$F(TempStorage &storage = __base::__own()) : __block(storage) {}
  template <class Memory> void $F(Memory memory, T (&items)[N]) { $F(memory, items, X * Y * Z * N); }
  template <class Memory, class... Filler> void $F(Memory memory, T (&items)[N], int valid, Filler... filler) {
    constexpr bool is_load = __is_same(typename __items::$L, typename __items::Items);
    if (!is_load) __items::transpose(__block.__shared, items, false);
    #pragma unroll
    for (int i = 0; i < N; i++) {
      int at = __items::in_memory(i);
      $B
    }
    if (is_load) __items::transpose(__block.__shared, items, true);
  }
};
