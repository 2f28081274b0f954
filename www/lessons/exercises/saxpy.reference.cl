// The right output, from one work-item with plain loops.
kernel void reference(global const float *x, global float *y, float a,
                      uint n) {
  if (get_global_id(0) != 0)
    return;
  for (uint i = 0; i < n; i++)
    y[i] += a * x[i];
}
