#include "prelude.h"

template <bool, class T = void> struct enable {};
template <class T> struct enable<true, T> { typedef T type; };
template <class A, class B> constexpr bool same = false;
template <class A> constexpr bool same<A, A> = true;
template <class...> using void_of = void;
template <class T, class = void> struct has_type { static constexpr bool value = false; };
template <class T> struct has_type<T, void_of<typename T::type>> { static constexpr bool value = true; };

template <class T, int N = 2> struct Vec {
  T at[N];
  enum { size = N };
  template <class U> __device__ Vec<U, N> as() const;
  __device__ T sum() const;
};
template <class T, int N> __device__ T Vec<T, N>::sum() const { T total{}; for (T x : at) total += x; return total; }
template <> __device__ char Vec<char, 1>::sum() const { return 'x'; }
template <class T, int N> template <class U> __device__ Vec<U, N> Vec<T, N>::as() const {
  Vec<U, N> result;
  for (int i = 0; i < N; i++) result.at[i] = U(at[i]);
  return result;
}
template <class T> using Triple = Vec<T, 3>;
template <class T, int N> __device__ int length(const Vec<T, N> &) { return N; }
template <class T> __device__ T last(Triple<T> v) { return v.at[2]; }
template <class T, unsigned N> __device__ unsigned count(T (&)[N]) { return N; }
template <template <class, int> class C, class T> __device__ int rebuilt(T) { return sizeof(C<T, 4>); }

template <class A, class B> struct Pick { static const int value = 0; };
template <class A> struct Pick<A, A> { static const int value = 1; };
template <class A, class B> struct Pick<A *, B> { static const int value = 2; };
template <class A> struct Pick<A *, A *> { static const int value = 3; };
template <> struct Pick<int, int> { static const int value = 4; };
template <int N> struct Factorial { static constexpr long value = N * Factorial<N - 1>::value; };
template <> struct Factorial<0> { static constexpr long value = 1; };
template <int N> struct Holder { static const int depth = 5; };
template <int depth> struct Derived : Holder<depth> { static const int value = depth; };
template <int depth> struct Hidden : Holder<1> { static const int value = depth; };

template <class T> __device__ typename enable<sizeof(T) == 4, int>::type width(T) { return 4; }
template <class T, typename enable<(sizeof(T) > 4), int>::type = 0> __device__ int width(T) { return 8; }
template <class T> __device__ auto has_sum(T t, int) -> decltype(t.sum(), true) { return true; }
template <class T> __device__ bool has_sum(T, long) { return false; }
template <int N> __device__ auto unrolled() { if constexpr (N == 0) return 0.5; else return N + unrolled<N - 1>(); }

__device__ int total() { return 0; }
template <class T, class... Rest> __device__ int total(T first, Rest... rest) { return first + total(rest...); }
template <class... T> __device__ int from_right(T... x) { return (x - ...); }
template <class... T> __device__ int from_left(const T &...x) { return (100 - ... - x) + sizeof...(T); }
template <int... N> struct List { static constexpr int size = sizeof...(N); };
template <int... N> __device__ int squares(List<N...>) { int all[] = {N * N...}; return all[2]; }
template <class... T> struct Tuple {};
template <class T, class... Rest> struct Tuple<T, Rest...> { T head; Tuple<Rest...> tail; };
template <class T> __device__ bool is_lvalue(T &&) { return same<T, int &>; }

__device__ int doubled(int x) { return 2 * x; }
template <int (*F)(int)> __device__ int apply(int x) { return F(x); }
template <class T> __device__ T negated(T x) { return -x; }
template <class F> __device__ int twice_over(F function, int x) { return function(function(x)); }
template <class T> __device__ T zero();
template <> __device__ float zero() { return -0.5f; }

TEST {
  Triple<float> v = {1.5f, 2.5f, 3.5f};
  CHECK(v.sum() == 7.5f && v.as<int>().sum() == 6 && length(v) == 3 && last(v) == 3.5f && count(v.at) == 3);
  CHECK(Vec<char, 1>().sum() == 'x' && Vec<Vec<short>>::size == 2 && rebuilt<Vec>(1.0) == 32);
  CHECK(Pick<int, char>::value == 0 && Pick<char, char>::value == 1 && Pick<int *, int>::value == 2);
  CHECK(Pick<int *, int *>::value == 3 && Pick<int, int>::value == 4 && Factorial<15>::value == 1307674368000);
  CHECK(has_type<enable<true>>::value && !has_type<enable<false>>::value && !has_type<int>::value);
  CHECK(Derived<9>::value == 9 && Hidden<9>::value == 5);
  CHECK(width(1.f) == 4 && width(1.0) == 8 && has_sum(v, 0) && !has_sum(1, 0) && unrolled<3>() == 6.5);
  CHECK(total(one, 2.5, 'a') == 100 && from_right(10, 4, one) == 7 && from_left(10, one) == 91 && from_left() == 100);
  Tuple<char, double> pair{'a', {2.5}};
  CHECK(squares(List<1, 2, 3>{}) == 9 && List<>::size == 0 && pair.tail.head == 2.5 && is_lvalue(one) && !is_lvalue(1));
  int (*table[])(int) = {doubled, negated};
  CHECK(table[one](3) == -3 && (*table[one - 1])(3) == 6 && twice_over(doubled, one) == 4 && table[0] == &doubled);
  CHECK(apply<doubled>(one) == 2 && apply<&doubled>(4) == 8 && zero<float>() == -0.5f);
  CHECK(same<decltype(one), int> && same<decltype((one)), int &> && same<decltype(v.at[0] + 1), float> && !same<long, long long>);
}
