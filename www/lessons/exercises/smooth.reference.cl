// The right output, from one work-item with plain loops.
kernel void reference(global int *data, global int *out, uint n) {
  if (get_global_id(0) != 0)
    return;
  for (uint i = 0; i < n; i++)
    out[i] = (i ? data[i - 1] : 0) + data[i] + (i + 1 < n ? data[i + 1] : 0);
}
