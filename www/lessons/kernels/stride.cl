#define STRIDE 8

// Picks one field out of each record of STRIDE floats.
kernel void pick(global const float *records, global float *out) {
  uint i = get_global_id(0);
  out[i] = records[i * STRIDE];
}
