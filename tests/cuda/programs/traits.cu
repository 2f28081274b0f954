// The type traits, limits and function objects of `std`, and accesses with hints for the caches.
#include <algorithm>
#include <cassert>
#include <cuda/functional>
#include <cuda/std/bit>
#include <cuda_fp8.h>
#include <functional>
#include <limits>
#include <thrust/functional.h>
#include <tuple>
#include <type_traits>

using namespace std;

struct Base {};
struct Derived : Base { int x; };
union Either { int a; float b; };
enum class Small : short {};
template <class T, class = void> struct HasX : bool_constant<false> {};
template <class T> struct HasX<T, void_t<decltype(T::x)>> : true_type {};

static_assert(HasX<Derived>::value && !HasX<Base>::value && is_same<enable_if_t<true, int>, int>::value);
static_assert(is_same_v<add_pointer_t<add_const_t<int>>, const int *> && is_same_v<underlying_type_t<Small>, short>);
static_assert(is_same_v<make_signed_t<unsigned>, int> && is_same_v<make_unsigned_t<long>, unsigned long>);
static_assert(is_same_v<common_type_t<char, float>, float> && is_same_v<cuda::std::remove_cvref_t<const int &>, int>);
static_assert(is_base_of_v<Base, Derived> && !is_base_of<Derived, Base>::value && is_convertible_v<Derived, Base>);
static_assert(!is_convertible<Small, int>::value && is_enum_v<Small> && is_class_v<Base> && !is_class_v<Either>);
static_assert(is_union_v<Either> && is_empty_v<Base> && !is_empty_v<Derived> && is_trivially_copyable_v<Derived>);
static_assert(is_floating_point_v<const float> && is_signed_v<float> && !is_signed_v<unsigned> && is_void_v<void>);
static_assert(is_const_v<int *const> && !is_const_v<const int *> && is_volatile_v<volatile int> && is_reference_v<int &&>);
static_assert(is_pointer_v<int *> && !is_pointer_v<int[2]> && is_array_v<int[2]> && tuple_size<tuple<int, int>>::value == 2);
static_assert(sizeof(aligned_storage<12, 8>::type) == 16 && alignof(aligned_storage<12, 8>::type) == 8);
static_assert(std::max({1, 3, 2}) == 3 && std::min({2, 1, 3}) == 1);
static_assert(numeric_limits<float>::denorm_min() == 0x1p-149f);
static_assert(less_equal<int>()(1, 1) && !greater_equal<>()(1, 1.5) && not_equal_to<int>()(1, 2));

__global__ void test(unsigned *memory) {
  unsigned t = threadIdx.x, *own = memory + 4 * (64 * blockIdx.x + t);
  assert(cuda::std::bit_cast<unsigned>(1.0f) == 0x3f800000);
  assert(thrust::minimum<unsigned>()(t, 5u) == min(t, 5u) && cuda::minimum<>()(t, 5u) == min(t, 5u));
  assert(__nv_cvt_e8m0_to_bf16raw(127).x == 0x3f80 && __nv_cvt_e8m0_to_bf16raw(0).x == 0x40);
  __stwb(own, 1u), __stcg(own + 1, 2u), __stcs(own + 2, 3u), __stwt(own + 3, t);
  __syncthreads();
  assert(__ldca(own) == 1 && __ldcg(own + 1) == 2 && __ldcs(own + 2) == 3 && __ldcv(own + 3) == t && __ldlu(own) == 1);
  assert(__ldg(memory + 1000) == 0);
}
