// More everyday kernels. They were written after translation had been tuned for those of `everyday.cl`.

kernel void demosaic(global const ushort *raw, global uchar *rgb, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;
  global const ushort *p = raw + y * width + x;
  int across = (p[-1] + p[1]) / 2, down = (p[-width] + p[width]) / 2;
  int corners = (p[-width - 1] + p[-width + 1] + p[width - 1] + p[width + 1]) / 4;
  int3 colour;
  switch (y % 2 * 2 + x % 2) {
    case 0: colour = (int3)(*p, (across + down) / 2, corners); break;
    case 1: colour = (int3)(across, *p, down); break;
    case 2: colour = (int3)(down, *p, across); break;
    default: colour = (int3)(corners, (across + down) / 2, *p);
  }
  vstore3(convert_uchar3(colour >> 3 & 255), y * width + x, rgb);
}

kernel void radix_counts(global const uint *keys, global uint *counts, int shift, int each) {
  uint mine[16] = {0};
  for (int i = 0; i < each; i++) mine[keys[i * get_global_size(0) + get_global_id(0)] >> shift & 15]++;
  for (int digit = 0; digit < 16; digit++) counts[digit * get_global_size(0) + get_global_id(0)] = mine[digit];
}

kernel void blelloch(global const int *in, global int *out, local int *sums) {
  int id = get_local_id(0), n = 2 * get_local_size(0), first = get_group_id(0) * n, stride = 1;
  sums[2 * id] = in[first + 2 * id], sums[2 * id + 1] = in[first + 2 * id + 1];
  for (int active = n >> 1; active > 0; active >>= 1, stride *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < active) sums[stride * (2 * id + 2) - 1] += sums[stride * (2 * id + 1) - 1];
  }
  if (id == 0) sums[n - 1] = 0;
  for (int active = 1; active < n; active *= 2) {
    stride >>= 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < active) {
      int left = stride * (2 * id + 1) - 1, right = left + stride, kept = sums[left];
      sums[left] = sums[right];
      sums[right] += kept;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  out[first + 2 * id] = sums[2 * id], out[first + 2 * id + 1] = sums[2 * id + 1];
}

kernel void disparity(global const uchar *left, global const uchar *right, global uchar *out, int width) {
  int x = get_global_id(0), y = get_global_id(1), best = 0;
  uint least = UINT_MAX;
  for (int shift = 0; shift < 16; shift++) {
    uint cost = 0;
    for (int j = 0; j < 3; j++)
      for (int i = 0; i < 3; i++) cost += abs_diff(left[(y + j) * width + x + i], right[(y + j) * width + x + i + shift]);
    if (cost < least) least = cost, best = shift;
  }
  out[y * width + x] = best;
}

kernel void lattice(global const float *in, global float *out, float rate) {
  const int dx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, dy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
  int x = get_global_id(0), y = get_global_id(1), n = get_global_size(0);
  float f[9], density = 0, u = 0, v = 0;
  for (int k = 0; k < 9; k++) {
    f[k] = in[(k * n + (y - dy[k] + n) % n) * n + (x - dx[k] + n) % n];
    density += f[k], u += dx[k] * f[k], v += dy[k] * f[k];
  }
  u /= density, v /= density;
  for (int k = 0; k < 9; k++) {
    float weight = k == 0 ? 4 / 9.f : k < 5 ? 1 / 9.f : 1 / 36.f, along = 3 * (dx[k] * u + dy[k] * v);
    out[(k * n + y) * n + x] = mix(f[k], weight * density * (1 + along + along * along / 2 - 1.5f * (u * u + v * v)), rate);
  }
}

kernel void find_text(global const char *text, constant char *word, int length, global uint *count) {
  size_t at = get_global_id(0);
  int matched = 0;
  while (matched < length && (text[at + matched] & 7) == (word[matched] & 7)) matched++;
  if (matched == length) atomic_inc(count);
}

kernel void tone_map(global const float4 *in, global uchar4 *out, float exposure) {
  float3 colour = in[get_global_id(0)].xyz * exposure;
  float luma = dot(colour, (float3)(0.2126f, 0.7152f, 0.0722f));
  colour *= log(1 + luma) / luma;
  out[get_global_id(0)] = (uchar4)(convert_uchar3_sat(255 * pow(colour, 1 / 2.2f) + 0.5f), 255);
}

kernel void chacha(global uint16 *out, uint key) {
  uint4 a = (uint4)(1, 2, 3, 4), b = key, c = ~key, d = (uint4)(get_global_id(0), 0, 0, 0);
  for (int round = 0; round < 20; round++) {
    a += b, d = rotate(d ^ a, (uint4)16), c += d, b = rotate(b ^ c, (uint4)12);
    a += b, d = rotate(d ^ a, (uint4)8), c += d, b = rotate(b ^ c, (uint4)7);
    if (round % 2) b = b.wxyz, c = c.zwxy, d = d.yzwx;
    else b = b.yzwx, c = c.zwxy, d = d.wxyz;
  }
  out[get_global_id(0)] = (uint16)(a, b, c, d);
}
