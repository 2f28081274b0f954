// What the kernels of PyTorch's extensions use, and enough of its dispatch for their launches to be found.

#define C10_HOST_DEVICE __host__ __device__
#define C10_DEVICE __device__
#define C10_WARP_SIZE __clscope_warp_size
#define C10_LAUNCH_BOUNDS_1(threads) __launch_bounds__(threads)
#define C10_LAUNCH_BOUNDS_2(threads, blocks) __launch_bounds__(threads, blocks)
#define CUDA_KERNEL_ASSERT(...) assert(__VA_ARGS__)
#define CUDA_KERNEL_LOOP_TYPE(i, n, T) long __next_##i = (long)blockIdx.x * blockDim.x + threadIdx.x; for (T i = __next_##i; __next_##i < (n); i = __next_##i += blockDim.x * gridDim.x)
#define CUDA_KERNEL_LOOP(i, n) CUDA_KERNEL_LOOP_TYPE(i, n, int)
#define AT_DISPATCH_SWITCH(type, name, ...) [&] { __VA_ARGS__ }()
#define __clscope_case(T, name, ...) { using name = T; __VA_ARGS__(); }
#define AT_DISPATCH_CASE(kind, ...) __clscope_case(typename c10::__scalar<kind>::type, scalar_t, __VA_ARGS__)
#define AT_DISPATCH_CASE_FLOATING_TYPES(...) AT_DISPATCH_CASE(c10::kDouble, __VA_ARGS__) AT_DISPATCH_CASE(c10::kFloat, __VA_ARGS__)
#define AT_DISPATCH_CASE_FLOATING_TYPES_AND_HALF(...) AT_DISPATCH_CASE_FLOATING_TYPES(__VA_ARGS__) AT_DISPATCH_CASE(c10::kHalf, __VA_ARGS__)
#define AT_DISPATCH_CASE_REDUCED_FLOATING_TYPES(...) AT_DISPATCH_CASE(c10::kHalf, __VA_ARGS__) AT_DISPATCH_CASE(c10::kBFloat16, __VA_ARGS__)
#define AT_DISPATCH_CASE_INTEGRAL_TYPES(...) AT_DISPATCH_CASE(c10::kByte, __VA_ARGS__) AT_DISPATCH_CASE(c10::kChar, __VA_ARGS__) AT_DISPATCH_CASE(c10::kInt, __VA_ARGS__) AT_DISPATCH_CASE(c10::kLong, __VA_ARGS__) AT_DISPATCH_CASE(c10::kShort, __VA_ARGS__)
#define AT_DISPATCH_CASE_ALL_TYPES(...) AT_DISPATCH_CASE_INTEGRAL_TYPES(__VA_ARGS__) AT_DISPATCH_CASE_FLOATING_TYPES(__VA_ARGS__)
#define AT_DISPATCH_INDEX_TYPES(type, name, ...) [&] { __clscope_case(int, index_t, __VA_ARGS__) __clscope_case(long, index_t, __VA_ARGS__) }()

@for G = FLOATING_TYPES FLOATING_TYPES_AND_HALF REDUCED_FLOATING_TYPES INTEGRAL_TYPES ALL_TYPES
#define AT_DISPATCH_$G(type, name, ...) [&] { AT_DISPATCH_CASE_$G(__VA_ARGS__) }()
#define AT_DISPATCH_$G_AND(a, type, name, ...) [&] { AT_DISPATCH_CASE_$G(__VA_ARGS__) AT_DISPATCH_CASE(a, __VA_ARGS__) }()
#define AT_DISPATCH_$G_AND2(a, b, type, name, ...) [&] { AT_DISPATCH_$G_AND(a, type, name, __VA_ARGS__); AT_DISPATCH_CASE(b, __VA_ARGS__) }()
#define AT_DISPATCH_$G_AND3(a, b, c, type, name, ...) [&] { AT_DISPATCH_$G_AND2(a, b, type, name, __VA_ARGS__); AT_DISPATCH_CASE(c, __VA_ARGS__) }()

@with c10 at torch
namespace c10 {}
namespace at { using namespace c10; }
namespace torch { using namespace at; }

@in c10
@for H,N,C = Half,half,__half | BFloat16,bfloat16,__nv_bfloat16
struct __align__(2) $H {
  unsigned short x;
  $H() = default;
  $H(float value) : x(__clscope_to_$N_rn(value)) {}
  $H(const $C &value) : x(value.__x) {}
  operator float() const { return __clscope_from_$N(x); }
  operator $C() const { return __ushort_as_$N(x); }
};

// `T` is the other operand, and `R` the result.
@in c10
@for H = Half BFloat16
@with $H
@for O = + - * /
@for T,R = float,float | double,double | int,$H | long,$H
$R operator$O($H a, $T b) { return (float)a $O ($R)b; }
$R operator$O($T a, $H b) { return ($R)a $O (float)b; }

@in c10
@for H = Half BFloat16
@with $H
@for O = + - * /
$H operator$O($H a, $H b) { return (float)a $O (float)b; }
$H &operator$O=($H &a, $H b) { return a = a $O b; }
float &operator$O=(float &a, $H b) { return a $O= (float)b; }

@in c10
@for H = Half BFloat16
@with $H
@for O = == != < <= > >=
bool operator$O($H a, $H b) { return (float)a $O (float)b; }

@for H,G,L,E = Half,65504,0x1p-14f,0x1p-10f | BFloat16,0x1.fep127f,0x1p-126f,0x1p-7f
@with $H
namespace c10 { $H operator-($H a) { return -(float)a; } }
namespace std {
  template <> struct numeric_limits<c10::$H> {
    static constexpr bool is_specialized = true, is_integer = false, is_signed = true, has_infinity = true;
    static c10::$H max() { return $G; }
    static c10::$H lowest() { return -$G; }
    static c10::$H min() { return $L; }
    static c10::$H epsilon() { return $E; }
    static c10::$H infinity() { return INFINITY; }
    static c10::$H quiet_NaN() { return NAN; }
  };
}

@in c10
@with ScalarType __scalar
enum class ScalarType : signed char { Byte, Char, Short, Int, Long, Half, Float, Double, Bool = 11, BFloat16 = 15 };
template <ScalarType> struct __scalar;

@in c10
@for K,T,A = Byte,unsigned char,UInt8 | Char,signed char,Int8 | Short,short,Int16 | Int,int,Int32 | Long,long,Int64
  | Half,Half,Float16 | Float,float,Float32 | Double,double,Float64 | Bool,bool,Boolean | BFloat16,BFloat16,BF16
@with __scalar k$K k$A
constexpr ScalarType k$K = ScalarType::$K, k$A = k$K;
template <> struct __scalar<k$K> { typedef $T type; };

@in at
template <class T> using opmath_type = std::conditional_t<__is_class(T) && sizeof(T) == 2, float, T>;
template <class T, bool is_cuda> using acc_type = std::conditional_t<std::is_integral_v<T> && !__is_same(T, bool), long,
  std::conditional_t<!is_cuda && __is_same(T, float), double, opmath_type<T>>>;
template <class T> constexpr T ceil_div(T a, T b) { return (a + b - 1) / b; }
template <class T> struct DefaultPtrTraits { typedef T *PtrType; };
template <class T> struct RestrictPtrTraits { typedef T *__restrict__ PtrType; };
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, class Index = long> struct TensorAccessor {
  T *data_;
  const Index *sizes_, *strides_;
  Index size(Index axis) const { return sizes_[axis]; }
  Index stride(Index axis) const { return strides_[axis]; }
  T *data() const { return data_; }
  decltype(auto) operator[](Index i) const {
    if constexpr (N == 1) return data_[strides_[0] * i];
    else return TensorAccessor<T, N - 1, Traits, Index>{data_ + strides_[0] * i, sizes_ + 1, strides_ + 1};
  }
};
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, class Index = long> struct GenericPackedTensorAccessor {
  T *data_;
  Index sizes_[N], strides_[N];
  Index size(Index axis) const { return sizes_[axis]; }
  Index stride(Index axis) const { return strides_[axis]; }
  T *data() const { return data_; }
  decltype(auto) operator[](Index i) const { return TensorAccessor<T, N, Traits, Index>{data_, sizes_, strides_}[i]; }
};
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, class Index = long>
  using PackedTensorAccessor = GenericPackedTensorAccessor<T, N, Traits, Index>;

@in at
@for B,I = 32,int | 64,long
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
  using PackedTensorAccessor$B = GenericPackedTensorAccessor<T, N, Traits, $I>;

@in at::cuda::detail
template <class T, class Index> struct TensorInfo { T *data; Index sizes[25], strides[25]; int dims; };
template <class T, class Index, int Dimensions> struct IndexToOffset {
  static Index get(Index linear, const TensorInfo<T, Index> &tensor) {
    Index offset = 0;
    for (int axis = (Dimensions < 0 ? tensor.dims : Dimensions) - 1; axis > 0; linear /= tensor.sizes[axis--]) {
      offset += linear % tensor.sizes[axis] * tensor.strides[axis];
    }
    return offset + linear * tensor.strides[0];
  }
};

// The front end puts this in place of a tensor, to learn the types of a launch's arguments.
@with data data_ptr mutable_data_ptr const_data_ptr packed_accessor packed_accessor32 packed_accessor64
struct __clscope_any_tensor {
  template <class T> static T *data();
  template <class T> static T *data_ptr();
  template <class T> static T *mutable_data_ptr();
  template <class T> static const T *const_data_ptr();
  template <class T, size_t N, template <class> class Traits = at::DefaultPtrTraits, class Index = long>
  static at::PackedTensorAccessor<T, N, Traits, Index> packed_accessor();
  template <class T, size_t N, template <class> class Traits = at::DefaultPtrTraits>
  static at::PackedTensorAccessor32<T, N, Traits> packed_accessor32();
  template <class T, size_t N, template <class> class Traits = at::DefaultPtrTraits>
  static at::PackedTensorAccessor64<T, N, Traits> packed_accessor64();
};
constexpr __clscope_any_tensor __clscope_tensor = {};

// These are templates, so a program's own versions win.
@for T,C = c10::Half,__half | c10::BFloat16,__nv_bfloat16 | long,unsigned long long
@with atomicAdd
template <class = void> $T atomicAdd($T *address, $T value) { return atomicAdd(($C *)address, __builtin_bit_cast($C, value)); }

@for F = gpuAtomicAdd gpuAtomicAddNoReturn
template <class T> T $F(T *address, std::type_identity_t<T> value) { return atomicAdd(address, value); }

@for F,S,P = WARP_SHFL,,int | WARP_SHFL_UP,_up,unsigned | WARP_SHFL_DOWN,_down,unsigned | WARP_SHFL_XOR,_xor,int
template <class T> T $F(T x, $P by, int width = warpSize, __clscope_mask mask = -1) {
  return __clscope_shuffle(mask, x, __clscope_source$S(by, width));
}
