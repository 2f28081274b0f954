// The right output, from one work-item with plain loops.
kernel void reference(global const uint *in, global uint *bins, uint n) {
  if (get_global_id(0) != 0)
    return;
  for (uint i = 0; i < n; i++)
    bins[in[i]]++;
}
