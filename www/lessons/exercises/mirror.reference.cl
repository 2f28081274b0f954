// The right output, from one work-item with plain loops.
kernel void reference(global const float *in, global float *out,
                      uint width, uint height) {
  if (get_global_id(0) != 0 || get_global_id(1) != 0)
    return;
  for (uint i = 0; i < width * height; i++)
    out[i] = in[i + width - 1 - 2 * (i % width)];
}
