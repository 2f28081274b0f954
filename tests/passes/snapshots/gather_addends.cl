kernel void k(global uint *p) { *p = (*p * 4 + 5) * 3 >> 2; }
