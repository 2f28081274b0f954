#include "prelude.h"
constant int4 table[] = { (int4)(1, 2, 3, 4) * 2, (int4)(7, 6, (int2)(5)), 9, {1, 2, 3, 4} };
constant uchar4 bytes = (uchar4)(1, 2, 3, 260);
float3 twice(float3 v) { v *= 2; return v; }
TEST {
    int4 v = (int4)(one, 2, 3, 4);
    SAME(v.wzyx, (int4)(4, 3, 2, 1)); SAME(v.hi, (int2)(3, 4)); SAME(v.odd, (int2)(2, 4)); SAME(v.xxyy.s31, (int2)(2, 1));
    SAME(v > 2, (int4)(0, 0, -1, -1)); SAME(!(v - 2), (int4)(0, -1, 0, 0)); SAME(v - 1 && v - 4, (int4)(0, -1, -1, 0));
    SAME((int4)(-1, 1, 0, INT_MIN) ? v : 0, (int4)(1, 0, 0, 4));
    SAME((int4)(bool)one, (int4)(-1)); SAME((int4)((bool)one), (int4)(1)); SAME((int4)(one == 1), (int4)(1));
    SAME((char2)(one, 64) << 9, (char2)(2, -128)); SAME((uchar2)(200, one) + (uchar)100, (uchar2)(44, 101));
    CHECK(sizeof((char2)0 < (char2)1) == 2 && sizeof((long2)0 == 1) == 16);
    v.wx = v.xw; SAME(v, (int4)(4, 2, 3, 1));
    v.hi.y += 10; v.even *= 2; SAME(v, (int4)(8, 2, 6, 11));
    v[one] = 7; v.zyx[one + 1]--; CHECK(v[one] == 7 && v.x == 7 && (v + 1)[3 * one] == 12);
    SAME(v++, (int4)(7, 7, 6, 11)); SAME(-v, (int4)(-8, -8, -7, -12));
    float3 t = (float3)(one, (float2)(2, 3));
    SAME(twice(t), (float3)(2, 4, 6)); CHECK(t.x == 1 && t.hi.x == 3 && twice(t).z == 6);
    t.hi = (float2)(5, 6); SAME(t, (float3)(1, 2, 5)); SAME(as_float4(t).xyz, t);
    short16 w = (short16)((short8)(one), (short4)(2), (short2)(3), 4, 5.5f);
    CHECK(w.sF == 5 && w.se == 4 && w.s8 == 2 && w.hi.hi.lo.x == 3);
    CHECK(as_long((int2)(one, 2)) == 0x200000001 && as_ushort2(0x20001 * one).y == 2);
    SAME(table[one - 1], (int4)(2, 4, 6, 8)); SAME(table[one], (int4)(7, 6, 5, 5));
    SAME(table[one + 1], (int4)(9)); CHECK(table[3][one] == 2 && bytes.w == 4);
    global int4 *memory = (global int4 *)(out + 4);
    *memory = 0; memory->yw = (int2)(1, 2); (*memory)[2 * one] = 3;
    CHECK(out[4] == 0 && out[5] == 1 && out[6] == 3 && out[7] == 2);
}
