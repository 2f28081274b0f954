// Counts the odd numbers among the first n.
kernel void count_odd(global const uint *in, global uint *count, uint n) {
  uint i = get_global_id(0);
  if (i < n && in[i] % 2 == 1) {
    count[0] += 1;
  }
}
