// libcu++: atomics, barriers and pipelines. An asynchronous copy is made at once.

@in std
@with memory_order memory_order_relaxed memory_order_acquire memory_order_release memory_order_acq_rel memory_order_seq_cst
enum memory_order { memory_order_relaxed, memory_order_consume, memory_order_acquire, memory_order_release, memory_order_acq_rel, memory_order_seq_cst };

@in cuda

@for N = memory_order memory_order_relaxed memory_order_acquire memory_order_release memory_order_acq_rel memory_order_seq_cst
using std::$N;

@with thread_scope thread_scope_system thread_scope_device thread_scope_block thread_scope_thread
enum thread_scope { thread_scope_system, thread_scope_device, thread_scope_block, thread_scope_thread = 10 };

template <class A, class B> constexpr auto ceil_div(A a, B b) { return (a + b - 1) / b; }
template <class A, class B> constexpr auto round_up(A a, B b) { return cuda::ceil_div(a, b) * b; }
void atomic_thread_fence(memory_order order, thread_scope scope = thread_scope_system) {
  if (order != memory_order_relaxed) scope < thread_scope_block ? __threadfence() : __threadfence_block();
}

@for F,E = maximum,a < b ? b : a | minimum,b < a ? b : a
template <class T = void> struct $F { template <class U> constexpr U operator()(U a, U b) const { return $E; } };

// Any order but the relaxed one is taken as sequential.
@for F = load store compare Exch Add Min Max And Or Xor
template <thread_scope Scope, class T, class... V> auto __clscope_$F(memory_order order, T *address, V... values) {
  static_assert(sizeof(T) >= 4, "clscope's kernels have atomics only for numbers of 32 or 64 bits");
  constexpr bool is_wide = Scope < thread_scope_block;
  if (order == memory_order_relaxed) {
    return is_wide ? __clscope_atomic_$F_device(address, values...) : __clscope_atomic_$F_work_group(address, values...);
  }
  return is_wide ? __clscope_atomic_$F_ordered_device(address, values...) : __clscope_atomic_$F_ordered_work_group(address, values...);
}

// `H` holds the value or refers to it.
@for N,H,C = atomic_ref,T &__value,explicit atomic_ref(T &value) : __value(value) {}
  | atomic,mutable T __value,atomic() = default; constexpr atomic(T value) : __value(value) {}
template <class T, thread_scope Scope = thread_scope_system> struct $N {
  static_assert(std::is_arithmetic_v<T>, "clscope has atomics only for numbers");
  typedef std::conditional_t<(sizeof(T) < 4), T, std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>> __bits;
  $H;
  $C
  T load(memory_order order = memory_order_seq_cst) const { return __clscope_load<Scope>(order, &__value); }
  void store(T x, memory_order order = memory_order_seq_cst) const { __clscope_store<Scope>(order, &__value, x); }
  T exchange(T x, memory_order order = memory_order_seq_cst) const { return __clscope_Exch<Scope>(order, &__value, x); }
  T fetch_add(T x, memory_order order = memory_order_seq_cst) const { return __clscope_Add<Scope>(order, &__value, x); }
  T fetch_sub(T x, memory_order order = memory_order_seq_cst) const { return fetch_add(-x, order); }
  T fetch_and(T x, memory_order order = memory_order_seq_cst) const { return __clscope_And<Scope>(order, &__value, x & x); }
  T fetch_or(T x, memory_order order = memory_order_seq_cst) const { return __clscope_Or<Scope>(order, &__value, x & x); }
  T fetch_xor(T x, memory_order order = memory_order_seq_cst) const { return __clscope_Xor<Scope>(order, &__value, x & x); }
  template <bool is_max> T __bound(T x, memory_order order) const {
    if constexpr (std::is_integral_v<T>) {
      return is_max ? __clscope_Max<Scope>(order, &__value, x) : __clscope_Min<Scope>(order, &__value, x);
    }
    T old = load(order);
    while ((is_max ? old < x : x < old) && !compare_exchange_strong(old, x, order)) {}
    return old;
  }
  T fetch_min(T x, memory_order order = memory_order_seq_cst) const { return __bound<false>(x, order); }
  T fetch_max(T x, memory_order order = memory_order_seq_cst) const { return __bound<true>(x, order); }
  bool compare_exchange_strong(T &expected, T x, memory_order order = memory_order_seq_cst, memory_order = memory_order_relaxed) const {
    __bits old = __builtin_bit_cast(__bits, expected);
    __bits found = __clscope_compare<Scope>(order, (__bits *)&__value, old, __builtin_bit_cast(__bits, x));
    return expected = __builtin_bit_cast(T, found), found == old;
  }
  template <class... Orders> bool compare_exchange_weak(T &expected, T x, Orders... orders) const {
    return compare_exchange_strong(expected, x, orders...);
  }
  operator T() const { return load(); }
  T operator=(T x) const { return store(x), x; }
  T operator+=(T x) const { return fetch_add(x) + x; }
  T operator-=(T x) const { return fetch_sub(x) - x; }
  T operator++() const { return *this += 1; }
  T operator--() const { return *this -= 1; }
  T operator++(int) const { return fetch_add(1); }
  T operator--(int) const { return fetch_sub(1); }
};

@in std
@for N = atomic atomic_ref
template <class T> using $N = cuda::$N<T>;

template <size_t Alignment> struct aligned_size_t {
  static constexpr size_t align = Alignment;
  size_t value;
  explicit constexpr aligned_size_t(size_t bytes) : value(bytes) {}
  constexpr operator size_t() const { return value; }
};
template <thread_scope Scope> struct __align__(8) barrier {
  typedef unsigned long long arrival_token;
  unsigned __expected;
  friend void init(barrier *self, ptrdiff_t expected) { self->__expected = expected; }
  void arrive_and_wait() {
    if (__expected != blockDim.x * blockDim.y * blockDim.z) __clscope_fail_barrier();
    __syncthreads();
  }
  arrival_token arrive(ptrdiff_t = 1) { return __clscope_split_barrier(), 0; }
  void wait(arrival_token) const { __clscope_split_barrier(); }
  void arrive_and_drop() { __clscope_split_barrier(); }
};

@with pipeline_role
enum class pipeline_role { producer, consumer };

template <thread_scope Scope, unsigned char Stages> struct __align__(8) pipeline_shared_state { char __bytes[16 * Stages + 8]; };

// In a block's pipeline, every thread both produces and consumes. So one barrier frees a stage, and one fills it.
template <thread_scope Scope> struct pipeline {
  void producer_acquire() { consumer_wait(); }
  void producer_commit() {}
  void consumer_wait() { if constexpr (Scope != thread_scope_thread) __syncthreads(); }
  void consumer_release() {}
};
pipeline<thread_scope_thread> make_pipeline() { return {}; }
template <class Group, thread_scope Scope, unsigned char Stages, class... Role>
  pipeline<Scope> make_pipeline(const Group &group, pipeline_shared_state<Scope, Stages> *state, Role...) {
  // The state is written so that it counts as used.
  if (group.thread_rank() == 0) state->__bytes[0] = 0;
  if constexpr (sizeof...(Role) > 0) __clscope_split_barrier();
  if (group.size() != blockDim.x * blockDim.y * blockDim.z) __clscope_fail_barrier();
  return {};
}
template <unsigned char Prior> void pipeline_consumer_wait_prior(pipeline<thread_scope_thread> &) {}
template <class T, class U, class Size, class Sync> void memcpy_async(T *to, const U *from, Size bytes, Sync &) {
  __clscope_copy_together(to, from, bytes, 0, 1);
}
template <class Group, class T, class U, class Size, class Sync>
  void memcpy_async(const Group &group, T *to, const U *from, Size bytes, Sync &) {
  __clscope_copy_together(to, from, bytes, group.thread_rank(), group.size());
}
