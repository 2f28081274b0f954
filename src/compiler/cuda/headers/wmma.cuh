// mma.h, for halves and bfloat16s, through the PTX instruction `mma`.
//
// As in that instruction, a fragment is cut into blocks of 8 by 8, column by column, and a lane has two neighbours of
// each block. The second operand is held transposed.

@in nvcuda::wmma
@with nvcuda
struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };
template <class Use, int M, int N, int K, class T, class Layout = void> struct fragment {
  static_assert(M == 16 && N == 16 && K == 16, "clscope supports only fragments of 16 by 16 by 16");
  static_assert(__is_same(Use, accumulator) || sizeof(T) == 2, "clscope multiplies only halves and bfloat16s");
  typedef T element_type;
  typedef T storage_element_type;
  // CUDA gives an operand of halves twice the elements that it needs.
  enum {
    num_elements = !__is_same(Use, accumulator) && __is_same(T, __half) ? 16 : 8,
    num_storage_elements = num_elements
  };
  __align__(4) T x[num_elements];
};
unsigned __offset_of_element(int i, unsigned stride, bool is_by_rows) {
  unsigned row = __lane_id() / 4 + (i & 2) * 4, column = __lane_id() % 4 * 2 + (i & 1) + (i & 4) * 2;
  return is_by_rows ? row * stride + column : column * stride + row;
}
template <class Use, int M, int N, int K, class T, class Layout, class V>
  void fill_fragment(fragment<Use, M, N, K, T, Layout> &to, const V &value) {
  #pragma unroll
  for (int i = 0; i < to.num_elements; i++) to.x[i] = T(value);
}
template <class Use, int M, int N, int K, class T, class Layout>
  void load_matrix_sync(fragment<Use, M, N, K, T, Layout> &to, const T *from, unsigned stride,
    layout_t layout = __is_same(Layout, row_major) ? mem_row_major : mem_col_major) {
  bool is_by_rows = (layout == mem_row_major) != __is_same(Use, matrix_b);
  __syncwarp();
  #pragma unroll
  for (int i = 0; i < to.num_elements; i++) to.x[i] = from[__offset_of_element(i, stride, is_by_rows)];
  __syncwarp();
}
template <int M, int N, int K, class T>
  void store_matrix_sync(T *to, const fragment<accumulator, M, N, K, T> &from, unsigned stride, layout_t layout) {
  __syncwarp();
  #pragma unroll
  for (int i = 0; i < 8; i++) to[__offset_of_element(i, stride, layout == mem_row_major)] = from.x[i];
  __syncwarp();
}

@in nvcuda::wmma
@with nvcuda
@for T,P = __half,f16 | __nv_bfloat16,bf16
template <class D, class A, class B, class C>
  void mma_sync(fragment<accumulator, 16, 16, 16, D> &d, const fragment<matrix_a, 16, 16, 16, $T, A> &a,
    const fragment<matrix_b, 16, 16, 16, $T, B> &b, const fragment<accumulator, 16, 16, 16, C> &c, bool = false) {
  const unsigned *left = (const unsigned *)a.x, *right = (const unsigned *)b.x;
  #pragma unroll
  for (int side = 0; side < 2; side++) {
    float sums[4];
    #pragma unroll
    for (int i = 0; i < 4; i++) sums[i] = (float)c.x[4 * side + i];
    asm("mma.sync.aligned.m16n8k16.row.col.f32.$P.$P.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(left[0]), "r"(left[1]), "r"(left[2]), "r"(left[3]), "r"(right[side]), "r"(right[side + 2]));
    #pragma unroll
    for (int i = 0; i < 4; i++) d.x[4 * side + i] = D(sums[i]);
  }
}
