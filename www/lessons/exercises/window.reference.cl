// The right output, from one work-item with plain loops.
kernel void reference(global const int *in, global int *out) {
  if (get_global_id(0) != 0)
    return;
  for (uint i = 0; i < get_global_size(0); i++) {
    out[i] = 0;
    for (uint k = 0; k < 16; k++)
      out[i] += in[i + k];
  }
}
