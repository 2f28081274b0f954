// The right output, from one work-item with plain loops.
kernel void reference(global const int *in, global int *total) {
  if (get_global_id(0) != 0)
    return;
  for (uint i = 0; i < 32 * get_global_size(0); i++)
    total[0] += in[i];
}
