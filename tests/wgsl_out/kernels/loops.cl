// Counted loops, which are unrolled. Work-items make from 0 to 15 trips, so that every remainder occurs.
#include "prelude.h"

#define MIX(slot, x) OUT(slot) = OUT(slot) * 31 + (uint)(x) + in[(uint)(x) % 1024]

TEST(each_comparison) {
  int n = LANE, i;
  for (i = -2; i < n; i++) MIX(0, i);
  OUT(1) = i;
  for (i = 0; i <= n; i += 3) MIX(2, i);
  OUT(3) = i;
  for (i = n; i > 0; i--) MIX(4, i);
  for (i = n; i >= -1; i -= 2) MIX(5, i);
  for (uint u = 0; u != LANE; u++) MIX(6, u);
  for (uint u = LANE; u--;) MIX(7, u);
  for (i = -5; i != n - 5; i++) MIX(8, i);
  for (i = 0;; i++) {
    if (i >= n) break;
    MIX(9, i);
  }
  for (i = 0;; i++) {
    if (i > n) break;
    MIX(10, i);
  }
}

TEST(at_the_ends_of_the_range) {
  int n = LANE;
  for (int i = INT_MIN; i < INT_MIN + n; i++) MIX(0, i);
  for (int i = INT_MIN; i <= INT_MIN + n; i++) MIX(1, i);
  for (int i = INT_MAX - n; i < INT_MAX; i++) MIX(2, i);
  for (int i = INT_MAX; i > INT_MAX - n; i--) MIX(3, i);
  for (int i = INT_MAX; i >= INT_MAX - n; i--) MIX(4, i);
  for (int i = INT_MIN + n; i > INT_MIN; i--) MIX(5, i);
  for (uint u = 0; u <= LANE; u++) MIX(6, u);
  for (uint u = UINT_MAX; u > UINT_MAX - LANE; u--) MIX(7, u);
  for (uint u = UINT_MAX; u >= UINT_MAX - LANE; u--) MIX(8, u);
  // These end by wrapping round.
  for (uint u = LANE; u < 16; u--) MIX(9, u);
  for (uint u = -LANE; u != 3; u++) MIX(10, u);
}

TEST(bounds_in_memory) {
  for (uint i = 0; i < RANDOM(0) % 16; i++) MIX(0, i);
  OUT(1) = LANE;
  for (uint i = 0; i < OUT(1); i++) OUT(1) -= i & 1;
  uint n = LANE;
  for (uint i = 0; i < n; i++) n -= i & 1;
  OUT(2) = n;
  for (uint i = 0; OUT(3)++, i < LANE; i++) MIX(4, i);
}

TEST(other_ways_on_and_out) {
  uint a = 1, b = 2;
  for (uint i = 0; i < LANE; i++) {
    if (RANDOM(i) & 1) continue;
    uint sum = a + b;
    a = b;
    b = sum;
  }
  OUT(0) = a;
  for (uint i = 0; i < LANE; i++) {
    if (RANDOM(i) % 5 == 0) break;
    MIX(1, i);
  }
  for (uint i = 0; i < LANE; i++) {
    MIX(2, i);
    i += RANDOM(i) & 1;
  }
#pragma unroll 3
  for (uint i = 0; i < LANE; i++) MIX(3, i);
  for (global const uint *p = in + 8; p < in + 8 + LANE; p++) MIX(4, *p);
  for (uint i = 0; i < 203; i++) MIX(5, i);
  for (uint i = 0; i < LANE; i++) {
    if (RANDOM(i) % 7 == 0) return;
    MIX(6, i);
  }
}
