#include "prelude.h"

namespace geometry {
struct Point {
  float x, y = 2;
  static constexpr int dimensions = 2;
  __device__ float dot(const Point &other) const { return x * other.x + y * other.y; }
  __device__ Point &operator+=(const Point &other) { x += other.x, y += other.y; return *this; }
  __device__ float &operator[](int index) { return index ? y : x; }
  __device__ float operator[](int) const { return -1; }
  __device__ friend Point operator-(Point p) { return {-p.x, -p.y}; }
  __device__ static Point origin();
};
__device__ Point Point::origin() { return Point{0, 0}; }
__device__ Point operator*(float k, Point p) { return {k * p.x, k * p.y}; }
__device__ float length2(Point p) { return p.dot(p); }
}

class Fixed {
  int raw;
public:
  __device__ Fixed() : Fixed(1.0f) {}
  __device__ Fixed(float value) : raw(value * 256) {}
  __device__ explicit Fixed(int raw, bool) : raw(raw) {}
  __device__ operator float() const { return raw / 256.0f; }
  __device__ Fixed operator++(int) { Fixed old = *this; raw += 256; return old; }
};

struct Counted {
  int copies = 0;
  Counted() = default;
  __device__ Counted(const Counted &other) : copies(other.copies + 1) {}
  __device__ Counted &operator=(const Counted &other) { copies = other.copies + 10; return *this; }
};
__device__ int copies_of(Counted counted) { return counted.copies; }

struct Empty {};
struct A { int a; __device__ A(int a) : a(a) {} __device__ int name() const { return 1; } };
struct B { double b = 4; __device__ double twice() const { return 2 * b; } };
struct C : Empty, A, B {
  int c;
  __device__ C(int value) : A(value), c(a + 1) {}
  __device__ int name() const { return A::name() + 10; }
};
template <class Derived> struct Shape { __device__ int area() { return static_cast<Derived *>(this)->side * 2; } };
struct Square : Shape<Square> { int side = 3; };

struct Stack {
  int items[4], *top;
  __device__ Stack() : items{}, top(items) {}
  __device__ void push(int item) { *top++ = item; }
  __device__ int *begin() { return items; }
  __device__ int *end() { return top; }
};
struct Handle {
  A *target;
  __device__ A *operator->() const { return target; }
  __device__ explicit operator bool() const { return target; }
};
struct alignas(16) Tagged { char tag; union { int i; float f; }; int &outside; };

TEST {
  geometry::Point p{3}, q = {1, 1};
  const auto &view = p;
  (p += q) += q;
  p[0] += one;
  CHECK(p.x == 6 && p.y == 4 && view[0] == -1 && length2(2 * -q) == 8 && p.dimensions == 2 && p.origin().y == 0);
  Fixed f, g = 2.5f, many[2], h(128, true);
  CHECK(f == 1 && g * 2 == 5 && many[one] + h == 1.5f && g++ == 2.5f && g > 3);
  f = 0.25;
  CHECK((one ? f : g) == 0.25f && int(Fixed(7.5f)) == 7);
  Counted first, second = first, third = Counted();
  CHECK(second.copies == 1 && third.copies == 0 && copies_of(second) == 2 && (third = second).copies == 11);
  C c(one);
  B *as_b = &c;
  const A &as_a = c;
  CHECK(sizeof(Empty) == 1 && sizeof(C) == 24 && c.c == 2 && c.name() == 11 && as_a.name() == 1 && c.twice() == 8);
  CHECK((char *)as_b - (char *)&c == 8 && static_cast<C *>(as_b) == &c && as_b == &c && B(c).b == 4);
  CHECK((B *)(one ? (C *)0 : &c) == nullptr && Square().area() == 6 && sizeof(Square) == 4);
  Stack stack = Stack();
  stack.push(4), stack.push(one);
  int total = 0;
  for (int item : stack) total += item;
  CHECK(total == 5 && stack.items[0] == 4 && stack.items[3] == 0);
  Handle handle{&c}, null{};
  CHECK(handle && !null && handle->a == 1);
  Tagged tagged{'t', {5}, total};
  tagged.outside = tagged.i + 1;
  CHECK(total == 6 && sizeof(Tagged) == 16 && alignof(Tagged) == 16);
}
