#include "prelude.h"

#define NARROW(name, T)                                                                     \
    TEST(name) {                                                                            \
        T##2 a = (T##2)((T)EDGE_A, (T)RANDOM(0)), b = (T##2)((T)EDGE_B, (T)RANDOM(1));      \
        T##2 divisor = (b & (T)0x77) | (T)2;                                                \
        T##2 results[] = {a + b, a - b, a * b, a / divisor, a % divisor, a << b, a >> b, ~a, \
                          min(a, b), mul_hi(a, b), clz(a), popcount(a), add_sat(a, b),      \
                          rotate(a, b), as_##T##2(a < b), convert_##T##2(abs_diff(a, b))};  \
        for (int i = 0; i < 16; i++) OUT(2 * i) = results[i].x, OUT(2 * i + 1) = results[i].y; \
    }
NARROW(chars, char)
NARROW(uchars, uchar)
NARROW(shorts, short)
NARROW(ushorts, ushort)

#define WIDE(name, T, first, second)                                                    \
    TEST(name) {                                                                        \
        T a = first, b = second, divisor = b == 0 || b == -1 ? 3 : b;                   \
        OUT64(0, (ulong)a + b), OUT64(1, (ulong)a - b), OUT64(2, (ulong)a * b);         \
        OUT64(3, a / divisor), OUT64(4, a % divisor), OUT64(5, mul_hi(a, b));           \
        OUT64(6, (ulong)a << b), OUT64(7, a >> b), OUT64(8, a >> 7), OUT64(9, a >> 40); \
        OUT64(10, (ulong)a << 33 | (ulong)a << 1), OUT64(11, max(a, b)), OUT64(12, rotate(a, b)); \
        OUT(26) = clz(a), OUT(27) = popcount(a), OUT(28) = as_uint((float)a);           \
        OUT(29) = (a < b) + 2 * (a <= b) + 4 * (a == b) + 8 * (a != b);                 \
        OUT64(15, (T)(float)(a >> 2));                                                  \
    }
WIDE(longs_at_boundaries, long, upsample(EDGE_A, EDGE_B), upsample(EDGE_B, in[(ID + 3) % 8]))
WIDE(ulongs_at_boundaries, ulong, upsample(EDGE_A, EDGE_B), upsample(EDGE_B, in[(ID + 3) % 8]))
WIDE(random_longs, long, RANDOM64(0), (long)RANDOM64(2) >> ID)
WIDE(random_ulongs, ulong, RANDOM64(0), RANDOM64(2) >> ID)

TEST(words) {
    int a = EDGE_A, b = EDGE_B, divisor = b == 0 || b == -1 ? -7 : b;
    OUT(0) = a / divisor, OUT(1) = a % divisor, OUT(2) = (uint)a / divisor, OUT(3) = (uint)a % divisor;
    OUT(4) = a >> b, OUT(5) = (uint)a >> b, OUT(6) = (uint)a << 35, OUT(7) = mul_hi(a, b), OUT(8) = mul_hi(EDGE_A, EDGE_B);
    OUT(9) = (a < b) + 2 * ((uint)a < b) + 4 * (a > INT_MIN) + 8 * (5 < a);
    OUT(10) = as_uint((float)a), OUT(11) = as_uint((float)(uint)a), OUT(12) = (uint)a - 1, OUT(13) = a & INT_MIN;
    OUT(14) = a < b ? a > 2 : b >> 1, OUT(15) = as_uint((float)(RANDOM(0) | 0x80000040));
}

TEST(constants_that_tint_refuses) {
    OUT(0) = 1;
    if (in[0] == 12345) {
        int unset;
        OUT(0) = EDGE_A / 0 + EDGE_A % 0 + 5 / unset + (int)native_log(as_float(unset)) + (int)(EDGE_A / 0.0f);
        OUT(1) = 100 / ((int)get_local_size(0) - 64) + (get_local_size(0) << 31);
    }
}

TEST(special_floats) {
    float values[] = {0.0f, -0.0f, 1.0f, -2.5f, INFINITY, -INFINITY, NAN, FLT_MAX};
    float a = values[ID % 8], b = values[ID / 8];
    OUT(0) = (a == b) + 2 * (a != b) + 4 * (a < b) + 8 * (a >= b) + 16 * !(a > b) + 32 * (a != a);
    OUT(1) = isnan(a) + 2 * isinf(a) + 4 * signbit(a) + 8 * (a == INFINITY) + 16 * (a > -FLT_MAX);
    OUT(2) = isnan(fmin(a, b)) ? 7 : as_uint(fmin(a, b) + 1.0f);
    OUT(3) = isnan(a + b) ? 7 : as_uint(a + b);
    OUT(4) = isnan(a) ? 7 : as_uint(-a);
    if (a != b) OUT(5) = 1;
    if (!(a <= b)) OUT(6) = 1;
}

TEST(half_storage) {
    float loaded = vload_half(ID + 16, (global const half *)in);
    OUT(0) = isnan(loaded) ? 7 : as_uint(loaded);
    float value = ldexp((float)(int)RANDOM(0), (int)ID - 62);
    vstore_half(value, 2, (global half *)&OUT(0));
    vstore_half_rtz(value, 3, (global half *)&OUT(0));
    vstore_half3((float3)(value, -value, 65520.0f), 0, (global half *)&OUT(2));
}

TEST(doubles) {
    double a = (double)(long)RANDOM64(0) / 1000, b = (int)RANDOM(2) * 0.125;
    OUT64(0, as_ulong(a + b)), OUT64(1, as_ulong(a * b)), OUT64(2, as_ulong(a / b)), OUT64(3, as_ulong(sqrt(fabs(a))));
    OUT64(4, (long)a), OUT64(5, as_ulong(floor(b))), OUT(12) = as_uint((float)a), OUT(13) = a < b;
}

int16 shuffled(int16 x, long weight, bool flip) {
    for (int i = 0; i < (weight & 3); i++) x = x.sfedcba9876543210 ^ x.s0123012301230123 >> 3 ^ (int)(weight >> 32);
    return flip ? ~x : x;
}

TEST(wide_vectors_through_calls) {
    int16 x = as_int16(vload16(ID, in));
    vstore16(as_uint16(shuffled(x, RANDOM64(0), ID & 1)), 0, &OUT(0));
    vstore16(as_uint16(shuffled(x >> 1, RANDOM64(2), ID & 2)), 1, &OUT(0));
}

TEST(identities_that_special_values_break) {
    const float specials[4] = { INFINITY, NAN, -0.0f, 3.0f };
    float x = specials[EDGE_A % 4];
    float results[7] = { x * 0.0f, mad(0.0f, x, 1.0f), x + 0.0f, x - x, x / x, 0.0f / x, 0.0f - x };
    for (int i = 0; i < 7; i++) OUT(i) = isnan(results[i]) ? 7 : i == 4 ? (uint)rint(results[i]) : as_uint(results[i]) >> 8;
}

TEST(sums_and_products_keep_their_order) {
    float x = (float)(RANDOM(0) % 4096) / 32, y = (float)(RANDOM(1) % 4096) * 0x1p-26f;
    OUT(0) = as_uint((x + 12582912.0f) - 12582912.0f), OUT(1) = as_uint(x + 0.1f + 0.2f);
    OUT(2) = as_uint((x + 1) * 1e30f * 1e30f * 1e-30f);
    float sum = x + y, part = sum - x;
    OUT(3) = as_uint(part - y), OUT(4) = as_uint((x - (sum - part)) + (y - part));
}
