#include "prelude.h"

enum Small { SMALL };
enum Flags { READ = 1, WRITE = 2 };
__device__ Flags operator|(Flags a, Flags b) { return Flags(int(a) | int(b) | 4); }
struct Base {};
struct Middle : Base {};
struct Leaf : Middle {};
struct Wrapped { __device__ Wrapped(double) {} };
__device__ int operator*(Wrapped, Wrapped) { return -1; }

__device__ int number(int) { return 1; }
__device__ int number(long) { return 2; }
__device__ int number(long long) { return 3; }
__device__ int number(double) { return 4; }
__device__ int number(unsigned) { return 5; }
__device__ int pointer(const int *) { return 1; }
__device__ int pointer(int *) { return 2; }
__device__ int pointer(const void *) { return 3; }
__device__ int pointer(bool) { return 4; }
__device__ int reference(const int &) { return 1; }
__device__ int reference(int &) { return 2; }
__device__ int reference(int &&) { return 3; }
__device__ int family(const Base &) { return 1; }
__device__ int family(const Middle &) { return 2; }
__device__ int user(Wrapped) { return 1; }
__device__ int user(char) { return 2; }
template <class T> __device__ int order(T) { return 1; }
template <class T> __device__ int order(T *) { return 2; }
template <class T> __device__ int order(const T *) { return 3; }
__device__ int order(float) { return 4; }
template <> __device__ int order(char) { return 5; }

namespace outer {
__device__ int which() { return 1; }
inline namespace v2 { __device__ int version() { return 2; } }
namespace inner { __device__ int which() { return 2; } __device__ int call() { return which() + 10 * outer::which(); } }
__device__ int number(char) { return 6; }
}
namespace { __device__ int hidden() { return 3; } }
namespace shorter = outer::inner;

__device__ int early(double) { return 1; }
__device__ int calls_early() { return early(1); }
__device__ int early(int) { return 2; }

TEST {
  CHECK(number('a') == 1 && number(1L) == 2 && number(1LL) == 3 && number(1.f) == 4 && number(SMALL) == 1);
  CHECK(number(1u + 1) == 5 && number(1u + 1L) == 2 && number(1L + 1LL) == 3 && number(true) == 1 && number(1 << 1L) == 1);
  const int fixed = 1;
  float real = 0;
  CHECK(pointer(&fixed) == 1 && pointer(&one) == 2 && pointer(&real) == 3 && pointer(real) == 4);
  CHECK(reference(fixed) == 1 && reference(one) == 2 && reference(one + 1) == 3 && reference(real) == 3);
  CHECK(family(Leaf()) == 2 && family(Base{}) == 1 && user(1.5) == 2);
  CHECK((READ | WRITE) == 7 && (READ | 2) == 3 && WRITE * 2.0f == 4 && Wrapped(1) * 2 == -1);
  CHECK(order(1) == 1 && order(&one) == 2 && order(&fixed) == 3 && order(real) == 4 && order<>(real) == 1 && order('a') == 5);
  CHECK(shorter::call() == 12 && outer::version() == 2 && hidden() == 3 && calls_early() == 1 && early(1) == 2);
  {
    using namespace outer;
    CHECK(number('a') == 6 && number(1) == 1 && ::number('a') == 1);
    using inner::which;
    CHECK(which() == 2);
  }
}
