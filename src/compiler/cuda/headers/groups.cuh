// cooperative_groups.h: blocks, tiles within a warp, and the grid.

void __clscope_grid_barrier();

@in cooperative_groups
@with cooperative_groups
struct thread_block {
  static void sync() { __syncthreads(); }
  static dim3 group_index() { return dim3(blockIdx.x, blockIdx.y, blockIdx.z); }
  static dim3 thread_index() { return dim3(threadIdx.x, threadIdx.y, threadIdx.z); }
  static dim3 dim_threads() { return dim3(blockDim.x, blockDim.y, blockDim.z); }
  static dim3 group_dim() { return dim_threads(); }
  static unsigned thread_rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
  static unsigned num_threads() { return blockDim.x * blockDim.y * blockDim.z; }
  static unsigned size() { return num_threads(); }
};

@in cooperative_groups
thread_block this_thread_block() { return {}; }
template <unsigned Threads = 1024> struct block_tile_memory {};
template <unsigned Threads> thread_block this_thread_block(block_tile_memory<Threads> &) { return {}; }
template <class Group> void wait(const Group &group) { group.sync(); }
template <unsigned Prior, class Group> void wait_prior(const Group &group) { group.sync(); }
template <class Group, class T, class Size> void memcpy_async(const Group &group, T *to, const void *from, Size bytes) {
  __clscope_copy_together(to, from, bytes, group.thread_rank(), group.size());
}
template <class Group, class T> void memcpy_async(const Group &group, T *to, size_t room, const T *from, size_t count) {
  __clscope_copy_together(to, from, min(room, count) * sizeof(T), group.thread_rank(), group.size());
}
template <class Group, class F, class... Arguments> void invoke_one(const Group &group, F &&callee, Arguments &&...arguments) {
  if (group.thread_rank() == 0) callee(arguments...);
}
template <class Group> void sync(const Group &group) { group.sync(); }
template <class Group> unsigned long long thread_rank(const Group &group) { return group.thread_rank(); }
template <class Group> unsigned long long group_size(const Group &group) { return group.size(); }
struct grid_group {
  static void sync() { __clscope_grid_barrier(); }
  static dim3 block_index() { return thread_block::group_index(); }
  static dim3 dim_blocks() { return dim3(gridDim.x, gridDim.y, gridDim.z); }
  static dim3 group_dim() { return dim_blocks(); }
  static unsigned long long num_blocks() { return (unsigned long long)gridDim.x * gridDim.y * gridDim.z; }
  static unsigned long long block_rank() {
    return ((unsigned long long)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  }
  static unsigned long long thread_rank() { return block_rank() * thread_block::size() + thread_block::thread_rank(); }
  static unsigned long long num_threads() { return num_blocks() * thread_block::size(); }
  static unsigned long long size() { return num_threads(); }
};
grid_group this_grid() { return {}; }
template <unsigned Size, class Parent = void> struct thread_block_tile {
  unsigned __rank, __count;
  thread_block_tile(unsigned rank, unsigned count) : __rank(rank), __count(count) {}
  template <class Other>
  thread_block_tile(const thread_block_tile<Size, Other> &tile) : __rank(tile.__rank), __count(tile.__count) {}
  static unsigned __first() { return __lane_id() & -Size; }
  static __clscope_mask __mask() {
    if constexpr (Size > warpSize) return __clscope_split_barrier(), -1;
    else return (__clscope_mask)-1 >> (warpSize - Size) << __first();
  }
  static constexpr unsigned size() { return Size; }
  static constexpr unsigned num_threads() { return Size; }
  static unsigned thread_rank() { return (Size > warpSize ? thread_block::thread_rank() : __lane_id()) % Size; }
  unsigned meta_group_rank() const { return __rank; }
  unsigned meta_group_size() const { return __count; }
  static void sync() { __syncwarp(__mask()); }
  template <class T> T shfl(T x, int by) const { return __clscope_shuffle(__mask(), x, __clscope_source(by, Size)); }
  template <class T> T shfl_up(T x, unsigned by) const {
    return __clscope_shuffle(__mask(), x, __clscope_source_up(by, Size));
  }
  template <class T> T shfl_down(T x, unsigned by) const {
    return __clscope_shuffle(__mask(), x, __clscope_source_down(by, Size));
  }
  template <class T> T shfl_xor(T x, unsigned by) const {
    return __clscope_shuffle(__mask(), x, __clscope_source_xor(by, Size));
  }
  int any(int vote) const { return __any_sync(__mask(), vote); }
  int all(int vote) const { return __all_sync(__mask(), vote); }
  __clscope_mask ballot(int vote) const { return __ballot_sync(__mask(), vote) >> __first(); }
  template <class T> __clscope_mask match_any(T x) const { return __match_any_sync(__mask(), x) >> __first(); }
  template <class T> __clscope_mask match_all(T x, int &are_same) const {
    return __match_all_sync(__mask(), x, &are_same) >> __first();
  }
};
template <unsigned Size, class Parent> thread_block_tile<Size, Parent> tiled_partition(const Parent &parent) {
  return thread_block_tile<Size, Parent>(parent.thread_rank() / Size, (parent.size() + Size - 1) / Size);
}
struct thread_group {
  // The size of a tile, or 0 for the block.
  unsigned __tile;
  explicit thread_group(unsigned tile) : __tile(tile) {}
  thread_group(const thread_block &) : __tile(0) {}
  template <unsigned Size, class Parent> thread_group(const thread_block_tile<Size, Parent> &) : __tile(Size) {}
  unsigned size() const { return __tile ? __tile : thread_block::size(); }
  unsigned num_threads() const { return size(); }
  unsigned thread_rank() const { return __tile ? __lane_id() & (__tile - 1) : thread_block::thread_rank(); }
  void sync() const {
    if (__tile) __syncwarp((__clscope_mask)-1 >> (warpSize - __tile) << (__lane_id() & -__tile));
    else __syncthreads();
  }
};
thread_group tiled_partition(const thread_group &, unsigned size) { return thread_group(size); }
struct coalesced_group {
  __clscope_mask __lanes;
  unsigned size() const { return __ocl_popcount(__lanes); }
  unsigned num_threads() const { return size(); }
  unsigned thread_rank() const { return __ocl_popcount(__lanes & (((__clscope_mask)1 << __lane_id()) - 1)); }
  void sync() const { __syncwarp(__lanes); }
  int any(int vote) const { return __any_sync(__lanes, vote); }
  int all(int vote) const { return __all_sync(__lanes, vote); }
  template <class T> T shfl(T x, unsigned rank) const {
    __clscope_mask rest = __lanes;
    for (unsigned i = 0; i < rank; i++) rest &= rest - 1;
    return __clscope_shuffle(__lanes, x, __ocl_ctz(rest));
  }
  template <class T> T shfl_up(T x, unsigned by) const { return shfl(x, thread_rank() - (by <= thread_rank() ? by : 0)); }
  template <class T> T shfl_down(T x, unsigned by) const { return shfl(x, thread_rank() + (by < size() - thread_rank() ? by : 0)); }
  __clscope_mask ballot(int vote) const {
    __clscope_mask votes = __ballot_sync(__lanes, vote), packed = 0, bit = 1;
    for (__clscope_mask rest = __lanes; rest; rest &= rest - 1, bit *= 2) packed |= votes & rest & -rest ? bit : 0;
    return packed;
  }
  __clscope_mask __mask() const { return __lanes; }
};
template <class Group, class Label> coalesced_group labeled_partition(const Group &group, Label label) {
  return {__match_any_sync(group.__mask(), label)};
}
template <class Group> coalesced_group binary_partition(const Group &group, bool side) {
  __clscope_mask ayes = __ballot_sync(group.__mask(), side);
  return {side ? ayes : group.__mask() & ~ayes};
}
coalesced_group coalesced_threads() { return {__activemask()}; }

@in cooperative_groups
@for F,E = plus,a + b | less,b < a ? b : a | greater,a < b ? b : a | bit_and,a & b | bit_or,a ^ (~a & b) | bit_xor,a ^ b
template <class T> struct $F { T operator()(T a, T b) const { return $E; } };

@in cooperative_groups
template <unsigned Size, class Parent, class T, class Op>
  T reduce(const thread_block_tile<Size, Parent> &tile, T x, Op op) {
  #pragma unroll
  for (unsigned by = Size / 2; by > 0; by /= 2) x = op(x, tile.shfl_xor(x, by));
  return x;
}
template <class Group, class T, class Op = plus<T>> T inclusive_scan(const Group &tile, T x, Op op = Op()) {
  #pragma unroll
  for (unsigned by = 1; by < warpSize; by *= 2) {
    if (!__is_same(Group, coalesced_group) && by >= tile.size()) break;
    T earlier = tile.shfl_up(x, by);
    if (by <= tile.thread_rank()) x = op(x, earlier);
  }
  return x;
}
template <class T, class Op> T reduce(const coalesced_group &group, T x, Op op) {
  return group.shfl(inclusive_scan(group, x, op), group.size() - 1);
}
template <class Group, class T, class Op = plus<T>> T exclusive_scan(const Group &tile, T x, Op op = Op()) {
  T earlier = tile.shfl_up(inclusive_scan(tile, x, op), 1);
  return tile.thread_rank() == 0 ? T() : earlier;
}
