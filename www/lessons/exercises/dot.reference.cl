// The right output, from one work-item with plain loops.
kernel void reference(global const int *a, global const int *b,
                      global int *total, uint n) {
  if (get_global_id(0) != 0)
    return;
  for (uint i = 0; i < n; i++)
    total[0] += a[i] * b[i];
}
