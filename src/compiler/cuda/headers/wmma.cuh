// mma.h, through the PTX instruction `mma`.
//
// As in that instruction, a fragment is cut into blocks of 8 rows, column by column, and a lane has a quarter of a row of
// each block. The second operand is held transposed.

@in nvcuda::wmma

@with nvcuda
struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
namespace precision { struct tf32; }
enum layout_t { mem_row_major, mem_col_major };
template <class T> struct __element { typedef T type; };
template <> struct __element<precision::tf32> { typedef float type; };
template <class T> struct __sum { typedef T type; };
template <> struct __sum<__half> { typedef float type; };
template <class Use, int M, int N, int K, class T, class Layout = void> struct fragment {
  typedef T element_type;
  typedef typename __element<T>::type storage_element_type;
  static constexpr bool __is_sum = __is_same(Use, accumulator);
  static constexpr int __rows = __is_same(Use, matrix_b) ? N : M, __count = __rows * (__is_sum ? N : K) / 32;
  // The neighbours that a lane has of each block.
  static constexpr int __run = __is_sum ? 2 : sizeof(storage_element_type) < 4 ? 4 / sizeof(storage_element_type) : 1;
  // CUDA gives an operand of halves 16 elements, though it needs fewer.
  enum { num_elements = !__is_sum && __is_same(T, __half) ? 16 : __count, num_storage_elements = num_elements };
  __align__(4) storage_element_type x[num_elements];
  static unsigned __offset(int i, unsigned stride, bool is_by_rows) {
    int block = i % __count / __run;
    unsigned row = block % (__rows / 8) * 8 + __lane_id() / 4, column = (block / (__rows / 8) * 4 + __lane_id() % 4) * __run + i % __run;
    return is_by_rows ? row * stride + column : column * stride + row;
  }
  // One register of an operand.
  auto __word(int row_block, int column_block) const {
    if constexpr (__is_same(T, double)) return x[0];
    else return ((const unsigned *)x)[column_block * (__rows / 8) + row_block];
  }
};

@with nvcuda
template <class Fragment, class V> void fill_fragment(Fragment &to, const V &value) {
  #pragma unroll
  for (int i = 0; i < to.num_elements; i++) to.x[i] = typename Fragment::storage_element_type(value);
}
template <class Use, int M, int N, int K, class T, class Layout>
  void load_matrix_sync(fragment<Use, M, N, K, T, Layout> &to, const typename __element<T>::type *from, unsigned stride,
    layout_t layout = __is_same(Layout, row_major) ? mem_row_major : mem_col_major) {
  bool is_by_rows = (layout == mem_row_major) != __is_same(Use, matrix_b);
  __syncwarp();
  #pragma unroll
  for (int i = 0; i < to.num_elements; i++) to.x[i] = from[to.__offset(i, stride, is_by_rows)];
  __syncwarp();
}
template <int M, int N, int K, class T>
  void store_matrix_sync(T *to, const fragment<accumulator, M, N, K, T> &from, unsigned stride, layout_t layout) {
  __syncwarp();
  #pragma unroll
  for (int i = 0; i < from.num_elements; i++) to[from.__offset(i, stride, layout == mem_row_major)] = from.x[i];
  __syncwarp();
}

float __float_to_tf32(float x) {
  asm("cvt.rna.tf32.f32 %0, %0;" : "+f"(x));
  return x;
}

// Adds to a tile of 16 by 8. One of 8 by 8 has zeros for its lower rows.
@with nvcuda
@for T,P,K = __half,f16,16 | __nv_bfloat16,bf16,16 | precision::tf32,tf32,8
template <int M, int N, class A, class B>
  void __multiply(float *sums, const fragment<matrix_a, M, N, $K, $T, A> &a, int row, const fragment<matrix_b, M, N, $K, $T, B> &b, int column) {
  asm("mma.sync.aligned.m16n8k$K.row.col.f32.$P.$P.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
    : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
    : "r"(a.__word(row, 0)), "r"(M > 8 ? a.__word(row + 1, 0) : 0), "r"(a.__word(row, 1)), "r"(M > 8 ? a.__word(row + 1, 1) : 0),
      "r"(b.__word(column, 0)), "r"(b.__word(column, 1)));
}

@with nvcuda
@for T,P = signed char,s8 | unsigned char,u8
template <int M, int N, class A, class B>
  void __multiply(int *sums, const fragment<matrix_a, M, N, 16, $T, A> &a, int row, const fragment<matrix_b, M, N, 16, $T, B> &b, int column) {
  asm("mma.sync.aligned.m16n8k16.row.col.s32.$P.$P.s32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
    : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
    : "r"(a.__word(row, 0)), "r"(M > 8 ? a.__word(row + 1, 0) : 0), "r"(b.__word(column, 0)));
}

@with nvcuda
template <class A, class B>
  void __multiply(double *sums, const fragment<matrix_a, 8, 8, 4, double, A> &a, int, const fragment<matrix_b, 8, 8, 4, double, B> &b, int) {
  asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
    : "+d"(sums[0]), "+d"(sums[1]) : "d"(a.x[0]), "d"(b.x[0]));
}
template <int M, int N, int K, class D, class A, class B, class C>
  void mma_sync(fragment<accumulator, M, N, K, D> &d, const A &a, const B &b, const fragment<accumulator, M, N, K, C> &c, bool = false) {
  constexpr int count = M > 8 ? 4 : 2;
  #pragma unroll
  for (int first = 0; first < d.num_elements; first += count) {
    typename __sum<D>::type sums[4] = {};
    #pragma unroll
    for (int i = 0; i < count; i++) sums[i] = c.x[first + i];
    __multiply(sums, a, first / 2 % (M / 8), b, first / 2 / (M / 8));
    #pragma unroll
    for (int i = 0; i < count; i++) d.x[first + i] = D(sums[i]);
  }
}
