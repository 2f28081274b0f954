// Image processing and stencils.
kernel void grey(global const uchar* rgb, global uchar* out) {
  int i = get_global_id(0);
  out[i] = 0.299f * rgb[3 * i] + 0.587f * rgb[3 * i + 1] + 0.114f * rgb[3 * i + 2];
}

kernel void gamma(global const uchar4* in, global uchar4* out, float power) {
  int i = get_global_id(0);
  out[i] = convert_uchar4_sat(255.0f * pow(convert_float4(in[i]) / 255.0f, (float4)power));
}

kernel void sobel(global const uchar* in, global uchar* out, int w, int h) {
  int x = get_global_id(0), y = get_global_id(1), i = y * w + x;
  if (x < 1 || y < 1 || x >= w - 1 || y >= h - 1) return;
  float dx = in[i - w + 1] + 2 * in[i + 1] + in[i + w + 1] - in[i - w - 1] - 2 * in[i - 1] - in[i + w - 1];
  float dy = in[i + w - 1] + 2 * in[i + w] + in[i + w + 1] - in[i - w - 1] - 2 * in[i - w] - in[i - w + 1];
  out[i] = min(sqrt(dx * dx + dy * dy), 255.0f);
}

kernel void convolve(global const float* in, constant float* filter, global float* out, int w, int h, int radius) {
  int x = get_global_id(0), y = get_global_id(1), tap = 0;
  float sum = 0;
  for (int j = -radius; j <= radius; j++)
    for (int i = -radius; i <= radius; i++)
      sum += in[clamp(y + j, 0, h - 1) * w + clamp(x + i, 0, w - 1)] * filter[tap++];
  out[y * w + x] = sum;
}

kernel void blur_columns(global const float* in, global float* out, int w, int h) {
  int x = get_global_id(0), y = get_global_id(1);
  float sum = 0;
  for (int j = -8; j <= 8; j++)
    if (y + j >= 0 && y + j < h) sum += in[(y + j) * w + x];
  out[y * w + x] = sum / 17;
}

kernel void bilateral(global const float* in, global float* out, int w, int h, float spread) {
  int x = get_global_id(0), y = get_global_id(1);
  float centre = in[y * w + x], sum = 0, total = 0;
  for (int j = -3; j <= 3; j++)
    for (int i = -3; i <= 3; i++) {
      float value = in[clamp(y + j, 0, h - 1) * w + clamp(x + i, 0, w - 1)], d = value - centre;
      float weight = exp(-(i * i + j * j) / 18.0f - d * d * spread);
      sum += weight * value;
      total += weight;
    }
  out[y * w + x] = sum / total;
}

kernel void median3(global const float* in, global float* out, int w) {
  int x = get_global_id(0), y = get_global_id(1);
  float v[9];
  for (int k = 0; k < 9; k++) v[k] = in[(y + k / 3) * (w + 2) + x + k % 3];
  for (int a = 0; a < 5; a++)
    for (int b = a + 1; b < 9; b++) { float low = fmin(v[a], v[b]); v[b] = fmax(v[a], v[b]); v[a] = low; }
  out[y * w + x] = v[4];
}

kernel void turn(global const float* in, global float* out, int n, float c, float s) {
  int x = get_global_id(0), y = get_global_id(1);
  float u = c * (x - n / 2) - s * (y - n / 2) + n / 2, v = s * (x - n / 2) + c * (y - n / 2) + n / 2, value = 0;
  if (u >= 0 && v >= 0 && u < n - 1 && v < n - 1) {
    int i = (int)v * n + (int)u;
    float a = u - floor(u), b = v - floor(v);
    value = mix(mix(in[i], in[i + 1], a), mix(in[i + n], in[i + n + 1], a), b);
  }
  out[y * n + x] = value;
}

kernel void life(global const uchar* in, global uchar* out, int n) {
  int x = get_global_id(0), y = get_global_id(1), count = 0;
  for (int j = -1; j <= 1; j++)
    for (int i = -1; i <= 1; i++) count += in[(y + j + n) % n * n + (x + i + n) % n];
  out[y * n + x] = count == 3 || (count == 4 && in[y * n + x]);
}

kernel void heat_flat(global const float* in, global float* out, int w, int h) {
  int i = get_global_id(0), x = i % w, y = i / w;
  if (x > 0 && y > 0 && x < w - 1 && y < h - 1) out[i] = 0.25f * (in[i - 1] + in[i + 1] + in[i - w] + in[i + w]);
}

kernel void laplace3d(global const double* in, global double* out, int n) {
  int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2), i = (z * n + y) * n + x;
  if (x == 0 || y == 0 || z == 0 || x == n - 1 || y == n - 1 || z == n - 1) return;
  out[i] = in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n] - 6 * in[i];
}

kernel void block_match(global const uchar* a, global const uchar* b, global int* out, int w) {
  int x = get_global_id(0), y = get_global_id(1), best = INT_MAX;
  for (int shift = 0; shift < 32; shift++) {
    int sum = 0;
    for (int j = 0; j < 5; j++)
      for (int i = 0; i < 5; i++) sum += abs(a[(y + j) * w + x + i] - b[(y + j) * w + x + i + shift]);
    best = min(best, sum * 32 + shift);
  }
  out[y * w + x] = best;
}

kernel void dct8(global const float* in, global float* out, int w) {
  local float block[8][8];
  int u = get_local_id(0), v = get_local_id(1), i = get_global_id(1) * w + get_global_id(0);
  block[v][u] = in[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  float sum = 0;
  for (int y = 0; y < 8; y++)
    for (int x = 0; x < 8; x++)
      sum += block[y][x] * native_cos((2 * x + 1) * u * M_PI_F / 16) * native_cos((2 * y + 1) * v * M_PI_F / 16);
  out[i] = sum;
}

kernel void fir(global const float* in, global const float* taps, global float* out, int count) {
  int i = get_global_id(0);
  float sum = 0;
  for (int k = 0; k < count; k++) sum += taps[k] * in[i + k];
  out[i] = sum;
}

constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
constant sampler_t linear = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

kernel void image_box(read_only image2d_t in, write_only image2d_t out) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  float4 sum = 0;
  for (int j = -2; j <= 2; j++)
    for (int i = -2; i <= 2; i++) sum += read_imagef(in, nearest, at + (int2)(i, j));
  write_imagef(out, at, sum / 25);
}

kernel void image_resize(read_only image2d_t in, write_only image2d_t out, float scale) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(out, at, read_imagef(in, linear, convert_float2(at) * scale));
}

kernel void image_tone(read_only image2d_t in, write_only image2d_t out) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  float4 colour = read_imagef(in, nearest, at);
  write_imagef(out, at, log(1 + colour) / (colour + 0.5f));
}
