kernel void collatz(global const uint *starts, global uint *out) {
  uint x = starts[get_global_id(0)] + 1, steps = 0;
  for (; x != 1; steps++) x = x & 1 ? 3 * x + 1 : x / 2;
  out[get_global_id(0)] = steps;
}

kernel void julia(global int *out, float2 c, int most) {
  int column = get_global_id(0), row = get_global_id(1), n = get_global_size(0), steps = 0;
  float x = 3.0f * column / n - 1.5f, y = 3.0f * row / n - 1.5f;
  while (steps < most && x * x + y * y < 4) {
    float next = x * x - y * y + c.x;
    y = 2 * x * y + c.y;
    x = next;
    steps++;
  }
  out[row * n + column] = steps;
}

kernel void lower_bound(global const uint *sorted, global const uint *keys, global int *out, int n) {
  uint key = keys[get_global_id(0)];
  int low = 0, high = n;
  while (low < high) {
    int middle = (low + high) / 2;
    if (sorted[middle] < key) low = middle + 1;
    else high = middle;
  }
  out[get_global_id(0)] = low;
}

kernel void fir(global const float *in, constant float *taps, global float *out, int length) {
  int i = get_global_id(0);
  float sum = 0;
  for (int tap = 0; tap < length; tap++) sum += taps[tap] * in[i + tap];
  out[i] = sum;
}

kernel void box_blur(global const float *in, global float *out, int n, int radius) {
  int x = get_global_id(0), y = get_global_id(1);
  float sum = 0;
  for (int down = -radius; down <= radius; down++)
    for (int across = -radius; across <= radius; across++)
      sum += in[clamp(y + down, 0, n - 1) * n + clamp(x + across, 0, n - 1)];
  out[y * n + x] = sum / ((2 * radius + 1) * (2 * radius + 1));
}

// The squared distance from each point to the nearest centre. Points are stored by axis.
kernel void nearest_centre(global const float *points, global const float *centres, global float *out, int count,
                           int axes) {
  int i = get_global_id(0), n = get_global_size(0);
  float least = INFINITY;
  for (int centre = 0; centre < count; centre++) {
    float sum = 0;
    for (int axis = 0; axis < axes; axis++) {
      float apart = points[axis * n + i] - centres[centre * axes + axis];
      sum += apart * apart;
    }
    least = fmin(least, sum);
  }
  out[i] = least;
}

kernel void plain_product(global const float *a, global const float *b, global float *c, int n) {
  int column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}
