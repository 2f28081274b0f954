// The right output. It suits any range, and is not meant to be fast.
kernel void reference(global float *data) {
  uint size = get_local_size(0), i = get_global_id(0);
  if (i % size != 0)
    return;
  float first = data[i];
  for (uint k = 0; k < size; k++)
    data[i + k] = (k + 1 < size ? data[i + k + 1] : first) - data[i + k];
}
