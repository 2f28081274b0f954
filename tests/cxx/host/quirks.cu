// Rarer corners of the language, and the extensions of g++.
#include "check.h"
#include <stddef.h>

struct Node {
  Node *self = this, *next = &head;
  static Node head;
};
Node Node::head;
struct Ring { Ring *next; } ring = {&ring};

struct Outer { struct Inner { int size(); }; };
int Outer::Inner::size() { return 1; }
template <class T> struct Box {
  struct Cursor { int size(); };
  template <class U> U as() const;
  static int count;
};
template <class T> int Box<T>::Cursor::size() { return sizeof(T); }
template <class T> template <class U> U Box<T>::as() const { return 2.5; }
template <class T> int Box<T>::count = 3;

struct Layout { int a; struct { float x, y; } point; char name[4]; };
struct Defaults { int a = 1, b = a + 1; };
struct Holder { const Noisy &held; };
using Named = struct { int value; };

struct Sized {
  int values[3];
  void operator delete(void *block, size_t size) { note('0' + size / 4), ::operator delete(block); }
};

struct Unique { Unique() {} Unique(const Unique &) = delete; };
struct Owner { Unique owned; };
template <class T> auto is_copied(const T &value, int) -> decltype(T(value), true) { return true; }
template <class T> bool is_copied(const T &, long) { return false; }

struct Counted { int count; };
template <int A, int B> int count() { return A + B; }
struct Number {
  operator int() const { return 1; }
  operator const char *() const { return "two"; }
};
template <class T> T negated(T x) { return -x; }
template <class T, T (*Function)(T)> T applied(T x) { return Function(x); }
int twice(int x) { return 2 * x; }
template <class F> int apply(F &function) { return function(2); }
constexpr long operator""us(unsigned long long count) { return count * 1000; }
void take(const Noisy &, const Noisy &) {}
struct Called { int result; template <class F> Called(F function) : result(function()) {} };

int main() {
  CHECK(Node::head.next == &Node::head && Node::head.self == &Node::head && ring.next == &ring);
  CHECK(Outer::Inner().size() == 1 && Box<short>::Cursor().size() == 2);
  CHECK(Box<int>().as<int>() == 2 && Box<int>::count == 3);
  CHECK(offsetof(Layout, point.y) == 8 && offsetof(Layout, name[2]) == 14);
  CHECK(Defaults{5}.b == 6 && Named{7}.value == 7);
  CHECK(apply(twice) == 4 && 25us == 25000 && sizeof u8"ab" == 3 && (int[]){4, 5}[1] == 5);
  CHECK(Counted{1}.count < 4 >> 1 && (ring.next ? &count<1, 2> : &count<3, 4>)() == 3);
  CHECK(Number().operator int() == 1 && *Number().operator const char *() == 't');
  CHECK(applied<double, negated>(0.5) == -0.5 && applied<int, &negated>(2) == -2 && applied<int, twice>(2) == 4);
  decltype(&twice) function = twice;
  decltype(&Outer::Inner::size) method = &Outer::Inner::size;
  CHECK(function(3) == 6 && (Outer::Inner().*method)() == 1);
  CHECK(is_copied(Defaults(), 0) && !is_copied(Owner(), 0));
  Called plain([] { return 4; });
  Called capturing([&]() { return plain.result + 1; });
  CHECK(capturing.result == 5);

  delete new Sized;
  CHECK(noted("3"));
  take('a', 'b');
  CHECK(noted("baAB"));
  {
    Holder holder{'h'};
    note('.');
  }
  CHECK(noted("h.H"));

  for (int step = 0; int left = 3 - step; step++) {
    switch (left) {
      case 2 ... 9: note('0' + left); break;
      default: note('-');
    }
  }
  CHECK(noted("32-"));

  auto chosen = +[](int x) { return x + 1; };
  CHECK(chosen(1) == 2);
  chosen = [](int x) { return x * 5; };
  CHECK(chosen(2) == 10);
  puts("done");
}
