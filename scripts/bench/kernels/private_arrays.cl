// The median of 3 × 3 pixels, each inserted in order as it is read. `in` has a margin of one pixel.
kernel void median(global const float *in, global float *out, int n) {
  int x = get_global_id(0), y = get_global_id(1), count = 0;
  float window[9];
  for (int down = 0; down < 3; down++)
    for (int across = 0; across < 3; across++) {
      float value = in[(y + down) * (n + 2) + x + across];
      int at = count++;
      for (; at > 0 && window[at - 1] > value; at--) window[at] = window[at - 1];
      window[at] = value;
    }
  out[y * n + x] = window[4];
}

// The commonest of 16 shades among 5 × 5 pixels. `in` has a margin of two pixels.
kernel void commonest(global const uchar *in, global int *out, int n) {
  int x = get_global_id(0), y = get_global_id(1), counts[16] = {0}, best = 0;
  for (int down = 0; down < 5; down++)
    for (int across = 0; across < 5; across++) counts[in[(y + down) * (n + 4) + x + across] >> 4]++;
  for (int shade = 1; shade < 16; shade++)
    if (counts[shade] > counts[best]) best = shade;
  out[y * n + x] = best;
}

// The sum of the eight least values of each column.
kernel void least_eight(global const float *in, global float *out, int rows) {
  size_t column = get_global_id(0);
  float least[8], sum = 0;
  for (int i = 0; i < 8; i++) least[i] = INFINITY;
  for (int row = 0; row < rows; row++) {
    float value = in[row * get_global_size(0) + column];
    if (value >= least[7]) continue;
    int at = 7;
    while (at > 0 && least[at - 1] > value) {
      least[at] = least[at - 1];
      at--;
    }
    least[at] = value;
  }
  for (int i = 0; i < 8; i++) sum += least[i];
  out[column] = sum;
}

// Counts the leaves of a binary tree that a query reaches. Near a node's split it takes both ways.
kernel void walk_tree(global const float *splits, global const float *queries, global int *out, int leaves) {
  float query = queries[get_global_id(0)];
  int stack[24], depth = 0, found = 0;
  stack[depth++] = 1;
  while (depth > 0) {
    int node = stack[--depth];
    if (node >= leaves) {
      found++;
      continue;
    }
    float apart = query - splits[node];
    if (apart < 0.1f) stack[depth++] = 2 * node;
    if (apart > -0.1f) stack[depth++] = 2 * node + 1;
  }
  out[get_global_id(0)] = found;
}
