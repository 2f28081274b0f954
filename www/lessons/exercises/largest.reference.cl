// The right output, from one work-item with plain loops.
kernel void reference(global const int *in, global int *out, uint n) {
  if (get_global_id(0) != 0)
    return;
  uint size = get_local_size(0);
  for (uint i = 0; i < n; i++)
    if (i % size == 0 || in[i] > out[i / size])
      out[i / size] = in[i];
}
