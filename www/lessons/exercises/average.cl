// Averages frames of n pixels, which are stored one after another.
kernel void average(global const float *in, global float *out,
                    uint frames, uint n) {
  uint i = get_global_id(0);
  if (i < n) {
    out[i] = 0.0f;
    for (uint f = 0; f < frames; f++) {
      out[i] += in[f * n + i] / (float)frames;
    }
  }
}
