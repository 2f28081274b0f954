#include "prelude.h"

constexpr int log2_of(int n) { return n < 2 ? 0 : 1 + log2_of(n / 2); }
constexpr int digits(unsigned n) {
  int count = 0;
  do count++; while (n /= 10);
  return count;
}
constexpr int chosen(int n) {
  switch (n) {
  case 1: n += 10;
  case 2: n += 100; break;
  default: return -1;
  }
  return n;
}
struct Sizes { int rows, columns; constexpr int area() const { return rows * columns; } };
constexpr Sizes sizes_for(int n) { return n > 4 ? Sizes{n, 2} : Sizes{1, 1}; }
struct Squares {
  int at[8];
  constexpr Squares() : at{} { for (int i = 0; i < 8; ++i) at[i] = i * i; }
};
constexpr void twice(int &n) { n *= 2; }
constexpr int through_reference(int n) { twice(n); return n; }
template <int N> struct Int { static constexpr int value = N; constexpr operator int() const { return N; } };
static_assert(log2_of(1024) == 10 && digits(12345) == 5 && chosen(1) == 111 && chosen(3) == -1, "");

template <class F> __device__ int repeat(int times, F body) {
  for (int i = 0; i < times; i++) body(i);
  return times;
}
struct Scaler {
  int factor;
  __device__ int apply(int x) const { return [=] { return x * factor; }(); }
};

TEST {
  constexpr Sizes sizes = sizes_for(6);
  constexpr Squares squares;
  const int count = sizes.area() + through_reference(2);
  char array[count];
  CHECK(sizeof array == 16 && Int<squares.at[5]>::value == 25 && squares.at[one + 2] == 9 && one << log2_of(8) == 8);
  CHECK(Int<Int<3>{} + 1>::value == 4 && Int<(4 > 3)>::value == 1 && digits(one * 100) == 3);

  int total = 0, step = 2;
  repeat(3, [&](int i) { total += i * step + count; });
  auto by_value = [=](auto x) { return x + step; };
  auto counter = [n = 10]() mutable { return n++; };
  step = 100;
  CHECK(total == 54 && by_value(1) == 3 && by_value(0.5) == 2.5 && counter() == 10 && counter() == 11);
  auto outer = [&total, step](int x) -> long { return [&] { return total = x + step; }(); };
  CHECK(outer(one) == 101 && total == 101 && Scaler{3}.apply(2) == 6);
  constexpr auto cube = [](int x) { return x * x * x; };
  CHECK(Int<cube(2)>::value == 8);
}
