int f(int n) {
    #pragma unroll 4
    for (int i = 0, j = 1; i < n; i++, j--) if (i) continue; else break;
    __attribute__((opencl_unroll_hint(2))) while (n--) ;
    do n++; while (n < 0);
    switch (n) { int unused; default: n++; __attribute__((fallthrough)); case 1 ... 3: case 'a': { break; } }
    switch (n) case 1: n++;
    for (;;) { goto end; }
end:
    return n;
}

void g(void); void f(int n) { n ? g() : (void)0; (void)n; return g(); }

struct P { int x, y; }; struct Q { struct P p[2]; char name[4]; float4 v; };
constant struct Q a = { 1, 2, 3, 4, "abc", 5 }, b = { .p[1].y = 1, .name = {"ab"}, .v = {1, 2, 3, 4} }, c = {0}, d = {};
constant int e[] = { [3] = 1, [0 ... 1] = 2 }; constant float4 g[] = { (float4)(1), (float4)(1, 2, 3, 4) * 2, {1, 2, 3, 4} };
constant char *constant names[] = { "a", "bc" + 1 }; constant int *constant last = &e[3]; constant float h = M_PI_F / 2;
constant struct P p = (struct P){1, 2}; constant float2 inf = (float2)(INFINITY, -INFINITY);
_Static_assert(sizeof e == 16, "");

void f(void) { int a[2] = {1, 2, 3}; } // warning: excess elements

void f(void) { float4 v = {1, 2}; } // error: too few elements

void f(void) { float4 v = {0}; } // error: too few elements

void f(void) { int a[2] = {[2] = 1}; } // error: designator is outside 'int[2]'

struct P { int x; }; void f(void) { struct P p = {.y = 1}; } // error: no member named 'y'

void f(void) { int a[2] = 0; } // error: must be a list in braces

int g(void); constant int x = g(); // error: not a compile-time constant

constant float x = sqrt(2.0f); // error: not a compile-time constant

kernel void k(int n) { constant int x = n; } // error: not a compile-time constant

void f(void) { break; } // error: 'break' statement not in loop or switch

void f(int n) { switch (n) { case 0: continue; } } // error: 'continue' statement not in loop

void f(void) { case 1: ; } // error: not in a switch

void f(int n) { switch (n) { case 1: case 2 - 1: ; } } // error: duplicate case value '1'

void f(int n) { switch (n) { case 1 ... 5: case 3: ; } } // error: duplicate case value '3'

void f(int n) { switch (n) { default: default: ; } } // error: multiple default labels

void f(int n) { switch (n) { case n: ; } } // error: must be an integer constant

void f(float x) { switch (x) {} } // error: a switch requires an integer

void f(void) { goto away; } // error: use of undeclared label 'away'

void f(void) { a: a: ; } // error: redefinition of 'a'

void f(void) { goto in; ({ in: 1; }); } // error: cannot jump into a statement expression

int f(void) { return; } // error: should return a value

kernel void k(void) { return 1; } // error: should not return a value

int f(void) {} // warning: does not return a value

int f(int x) { if (x > 5) return 1; } // warning: does not return a value in all control paths
int g(int x) { while (x) return 1; } // warning: in all control paths
int h(int x) { for (;;) { if (x) break; return 1; } } // warning: in all control paths
int i(int x) { do { if (x) continue; return 1; } while (0); } // warning: in all control paths
int j(int x) { switch (x) { case 0: return 1; } } // warning: in all control paths
int k(int x) { switch (x) { case 0: break; default: return 1; } } // warning: in all control paths
int l(int x) { goto last; early: goto out; last: if (x) goto early; return 1; out: ; } // warning: in all control paths
enum E { A, B }; int m(enum E e) { switch (e) { case A: return 1; } } // warning: in all control paths

int f(int x) { if (x) return 1; else if (x > 1) return 2; else return 3; }
int g(int x) { while (1) { switch (x) { case 0: break; } for (;;) break; } }
int h(int x) { for (;;) if (x++) return 1; }
int i(int x) { do { return 1; } while (0); }
int j(int x) { switch (x) { case 0: case 1: x++; default: return 1; case 2: return 2; } }
int k(int x) { again: if (x--) return 1; goto again; }
int l(int x) { if (sizeof(x) == 4) return 1; }
int m(int x) { return x; x++; unused: ; }
int n(int x) { switch (2) { case 2: return 1; } }
int o(int x) { while (true) { if (0) break; } }

typedef enum { A, B = 5 } E; int f(const E e) { switch (e) { case A: return 1; case B: return 2; } }
int g(int x) { if (x) return 1; __builtin_unreachable(); }
int h(int x) { if (x) return 1; (void)x, __builtin_trap(); }
__attribute__((noreturn)) void spin(void) { for (;;) {} } int i(int x) { if (x) return 1; spin(); }
int j(int x) { ({ return x; }); }

void f(int n) { if (n); } // warning: empty body

void f(int n) { for (int i = 0; i < n; i++) {} n = i; } // error: undeclared identifier 'i'

// clang differs: it leaves this to the linker.
int g(int); kernel void k(global int *p) { *p = g(1); } // error: 'g' is declared but never defined
