#include "prelude.h"
typedef struct { int x, y; } Point;
typedef struct { char tag; Point corners[2]; union { float f; uint bits; }; char name[4]; } Shape;
typedef struct __attribute__((packed)) { char c; int i; short s[2]; Point p; } Packed;
struct Aligned { char c; int i __attribute__((aligned(16))); };
#pragma pack(push, 2)
struct Pragma { char c; long l; };
#pragma pack(pop)
struct Natural { char c; long l; };
constant Shape shapes[] = { 'a', 1, 2, 3, 4, 1.0f, "one", [2] = { .corners[1] = {5}, .bits = 7, "tw" }, { 'z' } };
constant int grid[][3] = { {1}, 2, 3, 4, [3 ... 4] = {[1] = 8, 9}, [0][2] = 6 };
constant char *constant words[] = { "zero", "a one" + 2, 0 };
constant int *constant cell = &grid[1][1] + 1;
Point flipped(Point p) { int x = p.x; p.x = p.y; p.y = x; return p; }
Shape named(void) { return shapes[0]; }
TEST {
    CHECK(sizeof(Shape) == 28 && sizeof(Packed) == 17 && sizeof(struct Aligned) == 32 && sizeof shapes == 4 * 28);
    CHECK(sizeof(struct Pragma) == 10 && sizeof(struct Natural) == 16 && sizeof grid == 60);
    CHECK(shapes[one - 1].corners[1].x == 3 && shapes[0].bits == 0x3f800000 && shapes[0].name[2 * one] == 'e');
    CHECK(shapes[one].tag == 0 && shapes[2].corners[one].x == 5 && shapes[2].name[one] == 'w' && shapes[3].tag == 'z');
    CHECK(grid[0][one] == 0 && grid[0][2] == 6 && grid[one][2] == 4 && grid[3][2] == 9 && grid[4][one] == 8);
    CHECK(words[one][0] == 'o' && !words[one + 1] && *cell == 4 && cell - grid[0] == 5);
    Point p = { .y = one }, q = flipped(p);
    CHECK(p.x == 0 && p.y == 1 && q.x == 1 && q.y == 0);
    p = flipped(p); CHECK(p.x == 1 && flipped(flipped(p)).x == 1);
    CHECK((one ? shapes[0].corners[1] : p).y == 4 && (q = shapes[0].corners[0]).y == 2 && named().name[one] == 'n');
    Shape s = { .corners = { p, [1].y = 9 }, .corners[0] = { 7 } };
    CHECK(s.corners[0].x == 7 && s.corners[0].y == 0 && s.corners[1].y == 9 && s.f == 0);
    Packed packed = { 1, 0x01020304 * one, {5, 6}, {7, 8} };
    packed.i += 1; packed.s[one]++; q = packed.p;
    CHECK(((uchar *)&packed)[1] == 5 && packed.s[1] == 7 && q.y == 8);
    CHECK(((int[]){one, 2, 3})[one] == 2 && (Point){3, 4}.y == 4 && (&(Point){one})->x == 1);
    for (int round = 0; round < 2; round++) {
        int fresh[4] = {1, 2}; const int fixed[] = {4, 5, 6};
        CHECK(fresh[one] == 2 && fresh[3] == 0 && fixed[round + one] == 5 + round);
        fresh[one] = fresh[3] = 9;
    }
    int a[2][3] = {{1, 2, 3}, {4, 5, 6}}, (*row)[3] = a, *end = a[1] + 3;
    CHECK((*++row)[one] == 5 && end[-one] == 6 && *(end - 2u) == 5 && end - *a == 6 && *a - end == -6 && end > *row);
    char text[] = "hi", exact[2] = "hi";
    text[0]++; CHECK(sizeof text == 3 && text[0] == 'i' && text[2] == 0 && exact[one] == 'i');
}
