typedef unsigned int uint; typedef float real; typedef float real;
long unsigned int f(signed a, short unsigned b, unsigned c, signed char d) { return a + b + c + d; }

typedef int T; void f(void) { T T = 1; { int x = T * 2; } }

typedef int T; struct S { T T; }; void f(T T) { T: goto T; }

void f(void) { int float4 = 1, uint = 2, size_t = 3, sin = float4 + uint + size_t; }

int (*f(int (*rows)[4]))[4] { return rows + 1; }
void g(int *[3], int (*)[2], int (x), int a[static const 4], int b[restrict], int c[][2]);

int f(); int f(void) { return 1; } extern int f(void); static inline int g(int); static inline int g(int x) { return x; }

void f(void) { int g(int); extern constant int n; g(n); }
constant int n = 3; int g(int x) { return x; } kernel void k(void) { f(); }

extern constant float table[]; constant float table[] = {1, 2, 3}; _Static_assert(sizeof table == 12, "");

; struct A; struct B { struct A *a; struct B *next; }; struct A { int x; };; int f(struct B b) { return b.a->x; };

struct S { struct { int a; union { float b; int c; }; }; int d; }; int f(struct S s) { return s.a + s.c + s.d; }

struct Empty {}; struct Tail { int n; float rest[]; }; struct Zero { int none[0]; };
_Static_assert(sizeof(struct Tail) == 4 && sizeof(struct Empty) == 0, "");

enum E { A, B = 5, C, D = C * 2, }; enum { N = -1 }; enum E f(enum E e) { int a[D]; return e == A ? B : N; }

constant int n = 4; void f(void) { const int m = n * 2; int a[m], b[n]; switch (m) { case n: break; } }

// clang differs: it has only the spellings with underscores.
void f(int x) { typeof(x) y = x; __typeof__(int *) p = &y; typeof(*p + 1.0f) z = 0; __extension__ int w; }

const sampler_t a = CLK_FILTER_NEAREST | CLK_ADDRESS_CLAMP; constant sampler_t b = CLK_FILTER_LINEAR;
kernel void k(image2d_t in, global float4 *out) {
    sampler_t c = CLK_NORMALIZED_COORDS_TRUE; const sampler_t d = CLK_FILTER_NEAREST;
    *out = read_imagef(in, a, (int2)0) + read_imagef(in, b, (float2)0) + read_imagef(in, c, (float2)0) + read_imagef(in, d, (int2)0);
}

int printf(constant const char *format, ...); kernel void k(void) { printf("%d %s\n", 1, "two"); }

typedef float vec4 __attribute__((ext_vector_type(4))); float4 f(vec4 v) { return v.wzyx; }

void __attribute__((always_inline, unused)) f(int x __attribute__((unused))) __attribute__((__const__));
void g(void) __attribute__((shiny)); // warning: unknown attribute 'shiny'

// clang differs: it allows no static variable in a function before OpenCL C 2.0.
kernel void k(void) { static constant int a[] = {1, 2}; constant float b = 1; local int c[4], d; constant char *s = "x"; }

void f(void) { int x; int x; } // error: redefinition of 'x'

void f(int x) { int x; } // error: redefinition of 'x'

void f(void) {}
void f(void) {} // error: redefinition of 'f'

int f(int x) { return x; }
int f(float x) { return x; } // error: conflicting types for 'f' // hint: overloadable

typedef int T;
typedef float T; // error: redefinition of 'T' as a different type

constant int a = 1;
constant int a = 2; // error: redefinition of 'a'

struct S { int a; };
struct S { int a; }; // error: redefinition of 'struct S'

struct S { int a; float a; }; // error: duplicate member 'a'

struct S { int a; }; union S u(void); // error: 'S' is not union's tag

struct S { struct S inner; }; // error: field has incomplete type 'struct S'

struct S { int a : 3; }; // error: bit-fields are not supported

enum { A, A }; // error: redefinition of 'A'

void f(int n) { float a[n]; } // error: variable length arrays // hint: 'local' pointer argument

void f(void) { int a[-1]; } // error: array size is negative

void f(void) { int a[2.5f]; } // error: must be an integer constant

void f(void) { int a[]; } // error: needs a size or an initializer

void f(void) { void v; } // error: variable has incomplete type 'void'

void f(void) { int (*p)(int); } // error: pointers to functions are not allowed

void f(int n, ...); // error: variadic functions are not allowed

void f(void) { register int i; } // error: does not support the 'register'

void f(void) { unsigned float x; } // error: cannot be combined

void f(restrict int *p); // error: restrict requires a pointer

f(void) { return 1; } // error: expected a type before 'f'

kernel void main(global int *p) {} // error: cannot be called 'main'

int f(void)[3]; // error: cannot return an array

_Static_assert(sizeof(int) == 8, "wide"); // error: static assertion failed: wide

void f(void) { int a __attribute__((aligned(3))); } // error: power of 2

void f(void) { image2d_t image; } // error: only be a function's parameter

struct S { sampler_t s; }; // error: a field cannot have type 'sampler_t'

void f(image2d_t *images); // error: a pointer to '__read_only image2d_t' is invalid

void f(read_only global int *p); // error: only an image can have an access qualifier

void f(read_write image2d_t image); // error: needs -cl-std=CL2.0

// clang differs: it makes the type 128 bits wide.
long long f(void); // warning: reserves 'long long'

enum E : uchar { A = 200 }; _Static_assert(sizeof(enum E) == 1 && sizeof A == 1, "");

struct S { int a }; // warning: expected ';'
