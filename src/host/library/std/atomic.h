// What the toolkit's atomics are built on. No two of the host's threads run at once, so plain accesses serve.

@in cuda

template <thread_scope, class T> T __clscope_load(memory_order, T *address) { return *address; }
template <thread_scope, class T> void __clscope_store(memory_order, T *address, T x) { *address = x; }
template <thread_scope, class T> T __clscope_compare(memory_order, T *address, T expected, T x) {
  return *address == expected ? std::exchange(*address, x) : *address;
}

@for F,E = Exch,x | Add,old + x | Min,x < old ? x : old | Max,old < x ? x : old | And,old & x | Or,old bitor x
  | Xor,old ^ x
template <thread_scope, class T, class V> T __clscope_$F(memory_order, T *address, V x) {
  T old = *address;
  return *address = $E, old;
}
