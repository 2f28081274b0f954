// Neighbouring stores, which are joined unless something between them can tell.
#include "prelude.h"

TEST(bytes_in_any_order) {
  global uchar *bytes = (global uchar *)out;
  uint at = ID * 128, x = RANDOM(0);
  bytes[at + 2] = x;
  bytes[at] = x >> 8;
  bytes[at + 3] = x >> 16;
  bytes[at + 1] = x >> 24;
  at += 8 + LANE;
  bytes[at] = x;
  bytes[at + 1] = x >> 3;
  bytes[at + 2] = x >> 6;
  global ushort *shorts = (global ushort *)&OUT(8) + LANE % 2;
  for (int i = 0; i < 11; i++) shorts[i] = x >> i;
}

TEST(read_or_overwritten_between) {
  uint other = RANDOM(0) % 2;
  OUT(0) = RANDOM(1);
  OUT(1) = OUT(other) + 1;
  OUT(4) = 1;
  OUT(4 + other) = 2;
  OUT(5) = 3;
  OUT(8) = RANDOM(2);
  OUT(9) = ((global uchar *)&OUT(8))[1];
  OUT(12) = 4;
  OUT(13) = atomic_add(&OUT(12), 5);
  OUT(16) = 6;
  if (other) OUT(16) = 7;
  OUT(17) = 8;
  OUT(20) = 9;
  if (other) return;
  OUT(21) = 10;
}

__attribute__((noinline)) uint peek(ulong address) {
  return *(global uint *)address;
}

TEST(seen_by_a_function) {
  OUT(0) = RANDOM(0);
  OUT(1) = peek((ulong)&OUT(0)) + 1;
}

TEST(across_a_barrier) {
  local uint pairs[32];
  pairs[2 * LANE] = RANDOM(0);
  barrier(CLK_LOCAL_MEM_FENCE);
  pairs[2 * LANE + 1] = pairs[2 * (15 - LANE)];
  barrier(CLK_LOCAL_MEM_FENCE);
  OUT(0) = pairs[(2 * LANE + 3) % 32];
}

TEST(each_under_its_own_condition) {
  local uint flags[2];
  flags[0] = 0, flags[1] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (LANE == in[1]) flags[0] = 1;
  if (LANE == in[3]) flags[1] = 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  OUT(0) = flags[LANE % 2];

  uint pair[4] = {0};
  pair[ID % 4] = 7;
  OUT(1) = pair[1];
  pair[0] = 1;
  if (ID > 30) pair[1] = 2;
  OUT(2) = pair[in[1]];
}
