#include "prelude.h"

struct Shape {
  int id = kind();
  __device__ virtual int kind() const { return 0; }
  __device__ virtual int area() const = 0;
  __device__ virtual Shape *self() { return this; }
  __device__ virtual ~Shape() {}
};
struct Square : Shape {
  int side;
  __device__ Square(int side) : side(side) {}
  __device__ int kind() const override { return 1; }
  __device__ int area() const { return side * side; }
};
struct Named {
  int *ended = nullptr;
  __device__ virtual char letter() { return 'n'; }
  __device__ virtual ~Named() { if (ended) *ended += 1; }
};
struct Tile final : Named, Square {
  using Square::Square;
  __device__ int area() const override { return Square::area() + 1; }
  __device__ char letter() override { return 't'; }
  __device__ Tile *self() override { return this; }
  __device__ ~Tile() { if (ended) *ended += 10; }
};
struct Padded { int a; char b; __device__ Padded(int a = 0) : a(a), b(a) {} };
struct InPadding : Padded { char c = 7; };
class Hidden { int a; public: char b; };
struct AfterHidden : Hidden { char c; };
struct Point {
  int x, y;
  __device__ int sum(int extra) const { return x + y + extra; }
};

TEST {
  Square square(2);
  Tile tile(3);
  Shape *shapes[] = {&square, &tile};
  CHECK(shapes[one - 1]->area() == 4 && shapes[one]->area() == 10);
  CHECK(square.id == 0 && shapes[one]->kind() == 1);
  Named &named = tile;
  CHECK(named.letter() == 't' && named.Named::letter() == 'n');
  CHECK(shapes[one]->self() == &tile && (void *)shapes[one] != (void *)&tile);
  Square sliced = tile;
  Shape &view = sliced;
  CHECK(view.area() == 9);
  CHECK(dynamic_cast<Tile *>(shapes[one]) == &tile && !dynamic_cast<Tile *>(shapes[one - 1]));
  CHECK(dynamic_cast<Named *>(shapes[one]) == &named && !dynamic_cast<Tile *>((Shape *)nullptr));
  int ended = 0;
  alignas(Tile) char room[sizeof(Tile)];
  Tile *placed = new (room) Tile(1);
  placed->ended = &ended;
  static_cast<Shape *>(placed)->~Shape();
  CHECK(ended == 11);
  CHECK(sizeof(Shape) == 16 && sizeof(Square) == 16 && sizeof(Tile) == 32);
  CHECK(__is_abstract(Shape) && !__is_abstract(Square) && __is_polymorphic(Tile) && !__is_polymorphic(Point));

  InPadding derived;
  Padded &base = derived;
  base = Padded(one);
  CHECK(sizeof(InPadding) == 8 && sizeof(AfterHidden) == 8 && derived.b == 1 && derived.c == 7);

  Point point{1, 2}, *pointer = &point;
  int Point::*field = one ? &Point::y : nullptr;
  int (Point::*method)(int) const = &Point::sum;
  point.*field += 3;
  CHECK(field && pointer->*field == 5 && (pointer->*method)(1) == 7);
  auto area = &Shape::area;
  CHECK((shapes[one]->*area)() == 10);
  int (*twice)(int) = [](int x) { return 2 * x; };
  CHECK(twice(one) == 2);
}
