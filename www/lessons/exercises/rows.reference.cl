// The right output, from one work-item with plain loops.
kernel void reference(global const int *in, global int *out) {
  if (get_global_id(0) != 0)
    return;
  for (uint row = 0; row < get_global_size(0); row++) {
    out[row] = 0;
    for (uint i = 0; i < 32; i++)
      out[row] += in[row * 32 + i];
  }
}
