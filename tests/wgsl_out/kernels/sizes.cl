// `size_t` has 64 bits, and is computed in 32 only where that gives the same.
#include "prelude.h"

TEST(ids_pass_32_bits) {
  size_t id = get_global_id(0), lane = get_local_id(0);
  OUT64(0, id * 2654435761u), OUT64(1, id - 1), OUT64(2, (lane - 8) / 3), OUT64(3, (long)(lane - 8) / 3);
  OUT64(4, id << 31), OUT64(5, (lane - 8) >> 1), OUT64(6, (long)(lane - 8) >> (id % 40)), OUT64(7, ~id);
  OUT64(8, min(lane - 8, id)), OUT64(9, max((long)lane - 8, -3L)), OUT64(10, (lane - 8) % 7), OUT64(11, id + EDGE_A);
  OUT(24) = lane - 8 < id, OUT(25) = id < (int)EDGE_A, OUT(26) = (long)id - 9 < (int)EDGE_B;
  OUT(27) = as_uint((float)(lane - 8)), OUT(28) = as_uint((float)((long)lane - 8)), OUT(29) = sizeof(size_t);
  OUT(30) = sizeof(struct { int a; global int *p; }), OUT(31) = (id | 0xffffff00u) + 0x100 > 0xffffffffu;
}

TEST(counters_pass_32_bits) {
  ulong sum = 0, last = 0;
  for (size_t i = get_global_id(0); i < EDGE_A; i += 0x3fffffffu) sum += i, last = i + 0x3fffffffu;
  OUT64(0, sum), OUT64(1, last);
  size_t down = get_local_id(0), steps = 0;
  while (down < 100) down -= 3, steps++;
  OUT64(2, down), OUT64(3, steps);
  size_t doubled = 1;
  for (uint i = 0; i < ID; i++) doubled += doubled;
  OUT64(4, doubled);
  long signed_down = get_global_id(0);
  for (; signed_down >= 0; signed_down -= 7) sum++;
  OUT64(5, signed_down), OUT64(6, sum);
}

TEST(indices_that_wrap_back_into_bounds) {
  uint minus_one = EDGE_A | 0xffffffffu << in[0];
  global uint *own = &OUT(0);
  own[minus_one * 4 + 4] = 1;
  own[minus_one + 2] = 2;
  (own + 8)[(int)minus_one] = 3;
  (own - 1000)[1003] = 4;
  for (global uint *p = own + 20; p != own + 16;) *--p = 5;
}

TEST(misaligned_casts) {
  global uchar *bytes = (global uchar *)&OUT(0);
  const global uchar *source = (const global uchar *)&RANDOM(0);
  uint skew = LANE % 4;
  *(global uint *)(bytes + skew) = *(const global uint *)(source + LANE);
  *(global ushort *)(bytes + 8 + skew) = *(const global ushort *)(source + 3 * skew);
  *(global ulong *)(bytes + 16 + LANE % 8) = *(const global ulong *)(source + LANE);
  *(global float *)(bytes + 40 + skew) = 1.5f;
  uchar own[12] __attribute__((aligned(4))) = {0};
  *(uint *)(own + skew) = RANDOM(5);
  OUT(16) = *(uint *)(own + LANE / 4);
  local uchar shared[16 * 8] __attribute__((aligned(4)));
  *(local uint *)(shared + 8 * LANE + skew) = RANDOM(6);
  OUT(17) = shared[8 * LANE + 3];
}

TEST(large_private_arrays) {
  uint words[3000], small[8];
  uchar bytes[9001];
  for (uint i = 0; i < 3000; i++) words[i] = i * ID, small[i % 8] = i;
  for (uint i = 0; i < 9001; i++) bytes[i] = i + ID;
  uint *chosen = ID & 1 ? words : small;
  OUT(0) = words[RANDOM(0) % 3000], OUT(1) = bytes[RANDOM(1) % 9001], OUT(2) = chosen[RANDOM(2) % 8];
}
