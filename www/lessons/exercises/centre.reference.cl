// The right output, from one work-item with plain loops.
kernel void reference(global int *data, uint n) {
  if (get_global_id(0) != 0)
    return;
  for (uint i = n; i-- > 0;)
    data[i] -= data[i - i % get_local_size(0)];
}
