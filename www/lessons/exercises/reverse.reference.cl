// The right output, from one work-item with plain loops.
kernel void reference(global const int *in, global int *out) {
  if (get_global_id(0) != 0)
    return;
  uint size = get_local_size(0);
  for (uint i = 0; i < get_global_size(0); i++)
    out[i] = in[i + size - 1 - 2 * (i % size)];
}
