#ifndef STRIDE
#define STRIDE 8 // With 1, the lanes read side by side.
#endif

// Picks one field out of each record of STRIDE floats. Memory arrives
// in whole blocks, so most of what a sub-group fetches is thrown away.
kernel void stride(global const float *records, global float *out) {
  size_t i = get_global_id(0);
  float field = records[i * STRIDE];
  out[i] = 2.0f * field;
}
