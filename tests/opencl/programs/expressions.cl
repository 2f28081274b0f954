void f(float4 a, int4 i, uchar4 c, float s, float3 t, float16 w) {
    a = 1; a += s; a = 2 * a / 3; a = -a; i = a < 1; i = !a; i = ~i << 2 >> i; i++; i = i && a > 0 || 1;
    c = c + (uchar)1; c >>= 1; a = i ? a : 0.0f; a = s > 0 ? a : s; a = i < 0 ? 1.0f : 2.0f;
    a.xy = a.zw; a.lo.x = t.hi.x; a.s3 = w.sF + w.Sa; t = a.xxy; a = w.even.odd; a[1] = a[i.x]; t.odd = a.hi;
    a = (float4)(s, t); a = (float4)(a.xy, 1, 2); a = (float4)s; a = (float4)(a); s = (float4)(1, 2, 3, 4).y;
    a = (float4){1, 2, 3, 4}; a = (float4)(float)i.x; a = as_float4(t); i = convert_int4_sat_rte(a);
}

_Static_assert(vec_step(float3) == 4 && sizeof(float3) == 16 && sizeof(1 ? 'a' : 2) == 4 && sizeof "abc" == 4, "");
_Static_assert(sizeof(0x80000000) == 4 && sizeof(2147483648) == 8 && -1 > 0u && 0b101 == 05 && '\xff' == -1, "");
_Static_assert(sizeof((char)1 + (char)1) == 4 && sizeof(1.0) == 8 && sizeof(1.0f + 1L) == 4 && sizeof(1 << 2L) == 4, "");

// options: -cl-single-precision-constant
_Static_assert(sizeof(1.0) == 4, ""); float4 f(float4 v) { return v * 0.5; }

struct S { char a; struct { int b[3]; } c; };
_Static_assert(__builtin_offsetof(struct S, c.b[2]) == 12, ""); constant int at = (size_t)&((struct S *)0)->c;

int f(int x, global void *p) { return 1[&x] + (x ?: 2) + ({ int y = x; y + 1; }) + (p + 1 > p) + _Generic(x, float: 0, int: 1); }

float f(float x, int i, uint u, short h, global uint *p) {
    atomic_add(p, 1); atomic_inc(p); atom_max(p, 2u);
    return pow(x, 2) + fmax(x, 0) + clamp(x, 0.f, 1.f) + (max)(i, 1) + min(h, h) + mad24(i, i, 1) + abs(i) + select(x, 1.f, i > 0);
}

float4 f(float4 v, double d) { return clamp(v, 0, 1) + mix(v, v, d) + fmax(0.f, v) + pow(v, 2.f) + smoothstep(0.f, 1.f, v); }

__attribute__((overloadable)) int g(int x) { return 1; } __attribute__((overloadable)) float2 g(float2 x) { return x; }
int f(char c, float2 v) { return g(c) + g(v).x + g(1.0f); }

float sign(float x) { return x < 0 ? -1 : 1; } float lerp(float a, float b, float t) { return sign(a) + (b - a) * t; }

kernel void k(global float *g, local float *l) {
    event_t e = async_work_group_copy(l, g, 4, 0); e = async_work_group_copy(g, l, 4, e); wait_group_events(1, &e);
}

uint f(uint x) { __asm__ volatile("v_mov_b32 %0, %1" : "=v"(x) : "v"(x + 1) : "memory"); return __builtin_popcount(x); }

void f(int *p, float *q, const int *c) {
    p = q; // warning: incompatible pointer types assigning to '__private int *' from '__private float *'
    p = c; // warning: discards qualifiers
}

int f(int x) { if (x = 1) return 1; return 0; } // warning: assignment as a condition // hint: '=='

int f(int x) { return x / 0; } // warning: division by zero

int f(int x) { if (0) return x / 0; return 0 ? x % 0 : 1; }

float4 f(float4 v) { return v * 0.5; } // error: greater rank // hint: 0.5f

uchar4 f(uchar4 v) { return v + 1; } // error: greater rank

int4 f(int4 v) { return v * 2.0f; } // error: greater rank

float4 f(float4 a, int4 b) { return a + b; } // error: invalid operands to '+' ('float4' and 'int4') // hint: convert_float4

float4 f(int4 v) { return v; } // error: incompatible types returning 'int4' // hint: convert_float4

uint4 f(int4 v) { return (uint4)v; } // error: cannot cast 'int4' to 'uint4' // hint: convert_uint4

float f(float4 v) { return v; } // error: incompatible types // hint: v.x

float4 f(float2 v) { return (float4)(v, 1); } // error: too few elements for 'float4': expected 4, have 3

float4 f(float2 v) { return (float4)(v); } // error: 'float4'

float4 f(int2 v) { return (float4)(v, 0, 0); } // error: incompatible types

float f(float2 v) { return v.z; } // error: past the end of the vector

float f(float4 v) { return v.q; } // error: components are named

void f(float4 v) { v.xx = 1; } // error: more than once

void f(float4 v) { float *p = &v.x; } // error: address of a vector's component

void f(float4 v) { v++; } // error: cannot apply '++'

void f(int4 v) { if (v) {} } // error: a condition must be a scalar // hint: any(...)

float4 f(char4 c, float4 v) { return c ? v : v; } // error: differ in the number or size

int f(float x) { return x ? 1 : 2; } // error: floating type

int4 f(int4 v) { return 1 << v; } // error: invalid operands to '<<'

float f(float x) { return x % 2; } // error: invalid operands // hint: fmod

float f(float x) { return x ^ 2; } // error: invalid operands // hint: pow

int f(float x) { return ~x; } // error: invalid argument type 'float'

int f(short x) { return as_int(x); } // error: cannot reinterpret

int f(int a, uint b) { return max(a, b); } // error: call to 'max(int, uint)' is ambiguous

float f(void) { return sqrt(2); } // error: ambiguous

float f(float x) { return abs(x); } // error: ambiguous

float f(float x) { return dot(x); } // error: no matching function for call to 'dot(float)' // hint: dot(gentype, gentype)

void f(image2d_t image) { write_imagef(image, (int2)0, (float4)0); } // error: no matching function // hint: write_only

int g(int); int f(void) { return g(1, 2); } // error: too many arguments to 'g': expected 1, have 2

void g(void); int f(void) { return g() + 1; } // error: invalid operands

int f(int min) { return min(min, 1); } // error: 'min' is not a function // hint: hides the built-in

int g(void); int f(void) { return g; } // error: no function pointers

void f(int x) { x + 1 = 2; } // error: not assignable

void f(const int x) { x = 2; } // error: const-qualified

void f(void) { int a[2], b[2]; a = b; } // error: 'int[2]' is not assignable

struct S { int x; }; struct S g(void); void f(void) { g().x = 1; } // error: not assignable

void f(global int *p) { int x = p; } // error: incompatible types // hint: '[index]'

void f(int x) { int *p = x; } // error: incompatible types // hint: '&'

int f(int x) { return *x; } // error: indirection requires a pointer

int f(int x) { return x[0]; } // error: subscripted value is not an array

int f(int *p, float i) { return p[i]; } // error: a subscript must be an integer

struct S { int count; }; int f(struct S s) { return s.cuont; } // error: no member named 'cuont' // hint: 'count'

struct S { int x; }; int f(struct S *s) { return s.x; } // error: not a struct // hint: '->'

struct S { int x; }; int f(struct S s) { return s->x; } // error: is not a pointer // hint: '.'

struct S; int f(struct S *s) { return sizeof *s; } // error: incomplete type

float f(void) { return 1f; } // error: '1.0f'

int f(void) { return 089; } // error: invalid digit '8' in octal

// clang differs: it has 128-bit constants.
ulong f(void) { return 18446744073709551616; } // error: too large

float f(void) { return 1e+; } // error: exponent has no digits

int f(void) { int a[4] = {0}, *end = &a[4]; return a[4]; } // warning: array index 4 is outside 'int[4]'

float f(global float *p) { __typeof__(*p) *next = p + 1; return *next; }

union U { int i; float f; }; int f(float x) { return ((union U)x).i; }

uint f(uint x) { return __builtin_amdgcn_mbcnt_lo(x, 0) + __builtin_rotateleft32(x, 1) + __builtin_abs(x); }

void f(sampler_t a, sampler_t b, int c, image2d_t image) { read_imagef(image, c ? a : b, (int2)0); }

long f(int2 v) { return (long)v; } // error: cannot cast

// Only the type decides whether the parentheses after a cast are a vector literal, and so what `.x` applies to.
typedef float2 pair;
void f(float4 v, int a) {
    _Static_assert(sizeof((pair)(a, a).x) == 4 && sizeof((char)(a, v).x) == 1, "");
    a = (int)(); // error: expected an expression
}

// clang differs: it wants `__asm__`, where NVIDIA's compiler takes `asm` too.
uint f(uint x) { asm volatile("mov.u32 %0, %%laneid;" : "=r"(x)); return x; }
