// The right output, from one work-item with plain loops.
kernel void reference(global int *x) {
  if (get_global_id(0) != 0)
    return;
  for (uint i = 0; i < get_global_size(0); i++)
    x[i] *= x[i];
}
