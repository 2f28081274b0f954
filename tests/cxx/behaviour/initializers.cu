#include "prelude.h"

enum Colour { RED, GREEN, BLUE };
struct Flags {
  char tag;
  unsigned low : 3, : 2, high : 7;
  int sign : 4;
  bool is_set : 1;
  Colour colour : 2;
  unsigned long long wide : 40;
};
struct Counter { unsigned count : 4; __device__ Counter() : count(14) {} };
__constant__ Flags preset = {'p', 5, 100, -2};

struct Sum {
  int total = 0, how;
  __device__ Sum() : how(0) {}
  __device__ Sum(int a, int b) : total(a * b), how(1) {}
  __device__ Sum(std::initializer_list<int> all) : how(2) { for (int each : all) total += each; }
};
struct Wrapper { int total; __device__ Wrapper(Sum sum) : total(sum.total) {} };
template <class T> __device__ int count(std::initializer_list<T> all) { return all.size() * sizeof(T); }
template <class A, class B> struct Both { A a; B b; __device__ Both(A a, B b) : a(a), b(b) {} };
template <class T> struct Box { T value; };
template <class T> Box(T) -> Box<T>;
struct Chained { int a = 2, b = a + 1; };
struct Range { int values[3]; };
__device__ const int *begin(const Range &range) { return range.values; }
__device__ const int *end(const Range &range) { return range.values + 3; }
__device__ constexpr unsigned long long operator""_kB(unsigned long long count) { return count << 10; }
__device__ constexpr int operator""_length(const char *, decltype(sizeof 0) length) { return length; }
struct Reference { __device__ int f() & { return 1; } __device__ int f() && { return 2; } };

TEST {
  Flags flags = {'a', 9, 127, 7, true, BLUE, 1ull << 39};
  CHECK(sizeof(Flags) == 16 && flags.tag == 'a' && flags.low == 1 && flags.high == 127 && flags.wide >> 39 == 1);
  flags.sign += one;
  flags.high++;
  CHECK(flags.sign == -8 && flags.high == 0 && flags.low - 2 < 0 && flags.is_set && flags.colour == BLUE);
  CHECK((flags.low = 12) == 4 && flags.low-- == 4 && flags.low == 3 && flags.tag == 'a');
  Counter counter;
  CHECK(++counter.count == 15 && preset.tag == 'p' && preset.high == 100 && preset.sign == -2);

  CHECK(Sum{}.how == 0 && Sum(2, 3).total == 6 && Sum{2, 3}.total == 5 && Sum({one, 2, 3}).total == 6);
  CHECK(Wrapper({1, 2, 3}).total == 6 && count({1.0, 2.0}) == 16);
  auto list = {one, 2, 3};
  CHECK(list.size() == 3 && list.begin()[2] == 3);
  Both both(one, 2.5);
  Box box{'x'};
  CHECK(sizeof both.b == 8 && sizeof box == 1 && Both('a', 'b').b == 'b');
  Chained chained, listed{};
  CHECK(chained.b == 3 && listed.b == 3);

  int total = 0, *self = (int *)sizeof *self;
  for (int each : Range{{1, 2, 3}}) total += each;
  Both<int, int> pairs[] = {{1, 2}, {3, 4}};
  for (auto &[a, b] : pairs) total += a * b;
  while (int left = 22 - total) total += left > 0;
  CHECK(total == 22 && (long)self == 4);
  CHECK(2_kB == 2048 && "four"_length == 4);
  union { int whole; char bytes[4]; };
  whole = one;
  Reference reference;
  CHECK(bytes[0] == 1 && reference.f() == 1 && Reference().f() == 2);
  CHECK([](auto... all) { return (all + ...); }(1, 2, one) == 4);
  int row[2] = {}, index = 0, &stored = row[index++] = 5;
  CHECK(&stored == row && index == 1);
}
