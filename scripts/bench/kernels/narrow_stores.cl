kernel void grey(global const uchar *rgb, global uchar *out, uint n) {
  uint i = get_global_id(0);
  if (i < n) out[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
}

kernel void sobel(global const uchar *in, global uchar *out, int n) {
  int x = get_global_id(0), y = get_global_id(1), i = y * n + x;
  if (x == 0 || y == 0 || x == n - 1 || y == n - 1) return;
  int across = in[i - n + 1] + 2 * in[i + 1] + in[i + n + 1] - in[i - n - 1] - 2 * in[i - 1] - in[i + n - 1];
  int down = in[i + n - 1] + 2 * in[i + n] + in[i + n + 1] - in[i - n - 1] - 2 * in[i - n] - in[i - n + 1];
  out[i] = min(abs(across) + abs(down), 255u);
}

kernel void threshold(global const float *in, global uchar *out, float level) {
  size_t i = get_global_id(0);
  out[i] = in[i] > level ? 255 : 0;
}

kernel void to_half(global const float *in, global half *out, float scale) {
  size_t i = get_global_id(0);
  vstore_half(in[i] * scale, i, out);
}

kernel void add_halves(global const half *a, global const half *b, global half *out) {
  size_t i = get_global_id(0);
  vstore_half(vload_half(i, a) + vload_half(i, b), i, out);
}
