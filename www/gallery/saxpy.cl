// y = a·x + y, one work-item per element.
kernel void saxpy(float a, global const float *x,
                  global float *y, uint n) {
  size_t i = get_global_id(0);
  // The range is whole work-groups, so it can be longer than the data.
  if (i < n)
    y[i] = a * x[i] + y[i];
}
