// Barriers, and the functions of a warp. `__clscope_mask` has a bit for each lane.

// Says which lanes must arrive at the warp function that follows.
void __clscope_meet(__clscope_mask lanes);
void __clscope_warp_barrier();
__clscope_mask __clscope_ballot(bool vote);
unsigned __lane_id() { return __ocl_get_sub_group_local_id(); }
__clscope_mask __activemask() { return __clscope_ballot(true); }
void __syncthreads() { __ocl_barrier(3); }
void __syncwarp(__clscope_mask mask = -1) { __clscope_meet(mask), __clscope_warp_barrier(); }

// A counter, unlike a reduction over the block, leaves out the threads that have exited.
int __syncthreads_count(int vote) {
  __shared__ int votes;
  __clscope_atomic_Exch_work_group(&votes, 0);
  __syncthreads();
  if (vote) __clscope_atomic_Add_work_group(&votes, 1);
  __syncthreads();
  int count = votes;
  __syncthreads();
  return count;
}
int __syncthreads_or(int vote) { return __syncthreads_count(vote) != 0; }
int __syncthreads_and(int vote) { return __syncthreads_count(!vote) == 0; }

__clscope_mask __ballot_sync(__clscope_mask mask, int vote) { return __clscope_meet(mask), __clscope_ballot(vote) & mask; }
int __any_sync(__clscope_mask mask, int vote) { return __ballot_sync(mask, vote) != 0; }
int __all_sync(__clscope_mask mask, int vote) { return __ballot_sync(mask, !vote) == 0; }
int __uni_sync(__clscope_mask mask, int vote) { return __all_sync(mask, vote) | !__any_sync(mask, vote); }

// The forms with no mask are HIP's, and take whichever lanes are active.
unsigned long long __ballot(int vote) { return __clscope_ballot(vote); }
int __any(int vote) { return __clscope_ballot(vote) != 0; }
int __all(int vote) { return __clscope_ballot(!vote) == 0; }

// The lane to read, given the `first` and `last` of this one's group of `width`.
@for S,E = ,first + (by & (width - 1)) | _up,lane - first >= by ? lane - by : lane
  | _down,lane + by <= last ? lane + by : lane | _xor,(lane ^ by) <= last ? lane ^ by : lane
unsigned __clscope_source$S(unsigned operand, unsigned width) {
  unsigned lane = __lane_id(), by = operand % warpSize, first = lane & -width, last = first + width - 1;
  return $E;
}

@for S,P = ,int | _up,unsigned | _down,unsigned | _xor,int
@for T = int | unsigned | long | unsigned long | long long | unsigned long long | float | double
$T __shfl$S($T x, $P by, int width = warpSize) { return __ocl_sub_group_shuffle(x, __clscope_source$S(by, width)); }
$T __shfl$S_sync(__clscope_mask mask, $T x, $P by, int width = warpSize) {
  return __clscope_meet(mask), __shfl$S(x, by, width);
}

// Shuffles a value of any type, a word at a time.
template <class T> T __clscope_shuffle(__clscope_mask mask, T x, unsigned lane) {
  unsigned words[(sizeof(T) + 3) / 4] = {};
  memcpy(words, &x, sizeof(T));
  #pragma unroll
  for (unsigned i = 0; i < (sizeof(T) + 3) / 4; i++) words[i] = __shfl_sync(mask, words[i], lane);
  memcpy(&x, words, sizeof(T));
  return x;
}

@for T,B = int,int | unsigned,int | long,long | unsigned long,long | long long,long | unsigned long long,long
  | float,int | double,long
__clscope_mask __match_any_sync(__clscope_mask mask, $T x) {
  __clscope_mask present = __ballot_sync(mask, 1), same = 0;
  $B bits = __builtin_bit_cast($B, x);
  #pragma unroll 1
  for (unsigned lane = 0; lane < warpSize; lane++) {
    $B other = __shfl_sync(mask, bits, lane);
    if (present >> lane & 1) same |= (__clscope_mask)(other == bits) << lane;
  }
  return same;
}
__clscope_mask __match_all_sync(__clscope_mask mask, $T x, int *are_same) {
  __clscope_mask present = __ballot_sync(mask, 1);
  *are_same = __match_any_sync(mask, x) == present;
  return *are_same ? mask : 0;
}

// Lanes with different masks may be here together, so each combines the values of its own mask in turn.
@for F,T,E = add,int,total + other | add,unsigned,total + other | min,int,min(total\, other)
  | min,unsigned,min(total\, other) | max,int,max(total\, other) | max,unsigned,max(total\, other)
  | and,unsigned,total & other | or,unsigned,~(~total & ~other) | xor,unsigned,total ^ other
$T __reduce_$F_sync(__clscope_mask mask, $T x) {
  __clscope_mask others = __ballot_sync(mask, 1) & ~((__clscope_mask)1 << __lane_id());
  $T total = x;
  #pragma unroll 1
  for (unsigned lane = 0; lane < warpSize; lane++) {
    $T other = __shfl_sync(mask, x, lane);
    if (others >> lane & 1) total = $E;
  }
  return total;
}
