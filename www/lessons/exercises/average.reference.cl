// The right output. It suits any range, and is not meant to be fast.
kernel void reference(global const float *in, global float *out,
                      uint frames, uint n) {
  for (uint i = get_global_id(0); i < n; i += get_global_size(0)) {
    out[i] = 0.0f;
    for (uint k = i; k < frames * n; k += n)
      out[i] += in[k] / frames;
  }
}
