kernel void k(global const float *restrict a, __local int *b, constant char *c, const global volatile int *const d) {
    global const float *p = a + 1; local int *private q = b; private int x; int *r = &x; global void *v = 0;
    p = NULL; q = (local int *)0;  x = p == NULL || !q || v != 0 || (size_t)p & 3;
}

kernel void k(global float data[], global int grid[][4], local float4 tile[8]) { data[0] = grid[1][2] + tile[3].x; }

// options: -cl-std=CL2.0
global int counter = 1; int total; static global int *last = &counter;
void add(int *p) { *p += 1; static int calls; calls++; }
kernel void k(global int *g, local int *l, global int *global *table) {
    int x = 0; add(g); add(l); add(&x); int *any = x ? (int *)g : l;
    global int *back = (global int *)any; back = to_global(any); l = to_local(any); x = any == g; x = get_fence(any);
}

// options: -cl-std=CL2.0
global atomic_int hits = ATOMIC_VAR_INIT(0);
kernel void k(global atomic_uint *p, local atomic_flag *f) {
    uint expected = atomic_load(p); atomic_compare_exchange_strong(p, &expected, 1);
    atomic_fetch_add_explicit(&hits, 1, memory_order_relaxed, memory_scope_device); atomic_flag_test_and_set(f);
}

// options: -cl-std=CL2.0
kernel void k(global atomic_int *p) { *p = 1; } // error: cannot be accessed directly

// options: -cl-std=CL2.0
void f(int *p); kernel void k(constant int *c) { f(c); } // error: changes the address space

// options: -cl-std=CL2.0
void f(int *p) { global int *g = p; } // error: changes the address space

void f(float *p);
kernel void k(global float *g) { f(g); } // error: changes the address space // hint: write '__global float *'

kernel void k(global float *g) { float4 v = *(float4 *)g; } // error: changes the address space // hint: '__global float4 *'

kernel void k(global int *g, local int *l) { int same = g == l; } // error: invalid operands to '=='

kernel void k(constant int *p) { *p = 1; } // error: cannot write to '__constant' memory

kernel void k(global const int *p) { p[0]++; } // error: const-qualified

void f(void) { char *s = "text"; } // error: changes the address space

int x = 1; // error: program scope variable must reside in constant address space

const float pi = 3.14f; // error: must reside in constant address space // hint: write 'constant'

local float tile[4]; // error: must reside in constant // hint: inside the kernel

constant int x; // error: must be initialized

void f(void) { static int calls; } // error: static variable must reside in constant

void f(void) { local int x; } // error: only a kernel can declare a __local variable

void f(void) { constant int x = 1; } // error: only a kernel can declare a __constant variable

kernel void k(int n) { if (n) { local int x; } } // error: outermost scope of a kernel

kernel void k(void) { local int x = 0; } // error: cannot have an initializer

kernel void k(void) { global int x; } // error: function scope variable cannot be declared in the __global

kernel void k(global int n) {} // error: parameter may not be qualified with an address space

void f(global local int *p); // error: multiple address spaces

struct S { global int x; }; // error: field may not be qualified

global int f(void); // error: return value cannot be qualified

kernel void k(float *out) {} // error: must reside in '__global', '__constant' or '__local' // hint: '__global float *out'

kernel void k(float out[4]) {} // error: must reside in

kernel void k(global float **rows) {} // error: pointer to a pointer

kernel int k(void) { return 0; } // error: kernel must have void return type

static kernel void k(void) {} // error: cannot be declared static

kernel void k(bool flag) {} // error: 'bool' cannot be used as the type of a kernel parameter

typedef size_t length; kernel void k(length n) {} // error: cannot be used as the type of a kernel parameter

kernel void k(event_t e) {} // error: cannot be used

struct S { struct { bool b[2]; } inner; }; kernel void k(struct S s) {} // error: cannot be used

struct S { global int *p; }; kernel void k(struct S s) {} // error: cannot be used // hint: an argument of its own

struct S { global int *p; bool b; }; kernel void k(global struct S *s, global bool *b, global size_t *n) {}

__attribute__((reqd_work_group_size(8, 1, 1))) void f(void) {} // error: only be applied to a kernel

__attribute__((reqd_work_group_size(8, 0, 1))) kernel void k(void) {} // error: must be from 1

__attribute__((reqd_work_group_size(8, 8))) kernel void k(void) {} // error: takes 3 arguments
