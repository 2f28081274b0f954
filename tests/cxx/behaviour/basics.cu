#include "prelude.h"

enum Colour { RED, GREEN = 5, BLUE };
enum class Mode : unsigned char { Fast = 200, Slow };
typedef enum { NEGATIVE = -1, POSITIVE = 1 } sign_t;
typedef struct { int a; char b; } plain_t;
union Bits { float f; unsigned u; };
__constant__ int table[4] = {1, 2, 4, 8};
__device__ int counter = 7;
__device__ constexpr int primes[] = {2, 3, 5, 7};
const double half_of_one = 0.5;

__device__ int sum(const int *values, int count = 4) {
  int total = 0;
  while (count--) total += *values++;
  return total;
}
__device__ void exchange(int &a, int &b) { int old = a; a = b; b = old; }
__device__ int &larger(int &a, int &b) { return a < b ? b : a; }
__device__ int &bump(int &a) { return a += 2; }
__device__ int later(int, int = 3);
__device__ int next_ticket() { static int ticket = 10; return ticket++; }

TEST {
  // Names that OpenCL C reserves.
  int kernel = 1, global = 2, local = 3, constant = 4;
  CHECK(kernel + global + local + constant == 10);
  CHECK(sizeof(one < 2) == 1 && sizeof('a') == 1 && sizeof(1.0) == 8 && sizeof(1LL) == 8 && sizeof(one ? 'a' : 'b') == 1);
  CHECK(-one < 0u == false && -one < 0L && (unsigned char)(255 + one) == 0 && 1'000 == 1000);
  CHECK(BLUE == 6 && -GREEN < 0 && sizeof(Mode) == 1 && (int)Mode::Slow == 201 && NEGATIVE < POSITIVE);
  Mode mode = one ? Mode::Slow : Mode::Fast;
  CHECK(mode > Mode::Fast && static_cast<Mode>(200) == Mode::Fast && sign_t(-one) == NEGATIVE);
  CHECK(sum(table) == 15 && sum(primes, 3) == 10 && primes[one] == 3 && half_of_one * 4 == 2);
  int a = one, b = 5, own[] = {1, 1, 1, one};
  exchange(a, b);
  CHECK(a == 5 && b == 1 && sum(own) == 4);
  larger(a, b) = 9;
  bump(b)++;
  (one ? a : b) += 1;
  ++++b;
  CHECK(a == 10 && b == 6 && later(1) == 4);
  const int &temporary = a + b;
  CHECK(temporary == 16 && counter++ == 7 && counter == 8 && next_ticket() == 10 && next_ticket() == 11);
  Bits bits = {1.0f};
  plain_t plain{3}, many[2] = {1, 2, 3, 4};
  CHECK(bits.u == 0x3f800000 && plain.b == 0 && many[1].a == 3 && sizeof plain == 8);
  CHECK(reinterpret_cast<unsigned char *>(&bits)[3] == 0x3f && reinterpret_cast<unsigned &>(bits) == bits.u);
  __shared__ int tile[2][3];
  int (*row)[3] = tile, *none = nullptr;
  row[one][2] = 4;
  CHECK(tile[1][2] == 4 && !none && none == 0 && &tile[1][0] - &tile[0][0] == 3);
  int total = 0;
  for (int &value : own) value *= 2;
  for (auto value : own) total += value;
  for (int value : {1, 2, 3}) total += value;
  CHECK(total == 14);
  if (int twice = 2 * one; twice == 3) total = 0;
  else if (int zero = one - 1) total = 1;
  else total = twice + zero;
  switch (mode) {
  case Mode::Fast: total = 0; break;
  case Mode::Slow: total++; [[fallthrough]];
  default: total++;
  }
  char text[] = "ab";
  auto [first, second] = many[0];
  CHECK(total == 4 and sizeof text == 3 and text[one] == 'b' and first + second == 3);
}

__device__ int later(int a, int b) { return a + b; }
