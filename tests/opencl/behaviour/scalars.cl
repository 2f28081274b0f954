#include "prelude.h"
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
// Checks an expression both folded and at run time.
#define BOTH(e) do { { const int n = 1; CHECK(e); } { int n = one; CHECK(e); } } while (0)
int bump(int *p) { return ++*p; }
enum __attribute__((packed)) Small { LOW, HIGH = 200 };
TEST {
    BOTH(-7 * n / 2 == -3 && -7 * n % 2 == -1);
    BOTH(-n > 0u && -n < 0L && (long)-n < 1u && (ulong)-n == ULONG_MAX);
    BOTH((char)(200 * n) == -56 && (uchar)-n == 255 && (short)(65535 * n) == -1);
    BOTH((uchar)(200 * n) + (uchar)100 == 300 && ~(uchar)n == -2);
    BOTH((n << 33) == 2 && ((long)n << 33) == 0x200000000 && ((char)n << 9) == 512);
    BOTH((-8 * n >> 1) == -4 && ((uint)(-8 * n) >> 28) == 15 && (-8 * n >> 1u) == -4);
    BOTH((int)(-2.7f * n) == -2 && (uint)(3e9f * n) == 3000000000u && (float)(uint)-n == 4294967296.0f);
    BOTH((bool)(0.25f * n) == 1 && (bool)(256 * n) == 1 && (float)(bool)n == 1 && !(0.0f * -n));
    BOTH(n / 2 * 2.0f == 0 && n / 2.0f == 0.5f && 0.1f * n != 0.1 && (float)(0.1 * n) == 0.1f);
    BOTH((n ? -1 : 1u) > 0 && (n - 1 ?: 5) == 5 && (n, 3) == 3);
    BOTH((n | 2 ^ 3 & 5) == 3 && (n + 2 << 3 - 1) == 12 && (3 > 2 > n) == 0 && 8 - 4 - 2 * n == 2);
    BOTH(!(NAN * n == NAN) && NAN * n != NAN && !(NAN * n >= 0) && INFINITY * n > FLT_MAX);
    BOTH(as_uint(-(0.0f * n)) == 0x80000000 && as_float(0x3f800000 * n) == 1);
    BOTH(__builtin_bswap32(0x01020304 * n) == 0x04030201 && __builtin_popcount(7 * n) == 3 && __builtin_clzl(n) == 63);
    CHECK(0x1.8p1f == 3 && 0x.1p4 == 1 && as_uint(0x1p-149f) == 1 && as_uint(0x1.000001p0f) == 0x3f800000);
    CHECK(as_uint(0x1.00000100000000000001p0f) == 0x3f800001 && as_uint(1.00000005960464477539062501f) == 0x3f800001);
    CHECK('\n' == 10 && '\101' == 'A' && '\'' == 39 && 'ab' == 0x6162 && 017 == 15 && 1e2f == 100 && .5f == 5.e-1f);
    CHECK(sizeof(enum Small) == 1 && (enum Small)-1 == 255);

    char c = 127; c += one; CHECK(c == -128);
    uchar u = 250; u /= -one; CHECK(u == 6);
    int i = 7; i *= 0.5f; CHECK(i == 3);
    CHECK(i++ == 3 && i == 4 && --i == 3);
    bool b = one; b++; CHECK(b == 1); b = 0; b -= 2; CHECK(b == 1);
    float f = 0.5f; f++; CHECK(f == 1.5f);
    int calls = 0;
    CHECK((one || bump(&calls)) && !(!one && bump(&calls)) && (one ? 1 : bump(&calls)) && calls == 0);
    CHECK((bump(&calls) ?: 9) == 1 && sizeof(bump(&calls)) == 4 && calls == 1);
    int a[3] = {0}; a[bump(&calls)] += 5; CHECK(a[2] == 5 && calls == 2);
    calls += bump(&calls); CHECK(calls == 6);
    CHECK((c = 300) == 44 && (i = c = -1) == -1);
}
