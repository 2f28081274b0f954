// Both pictures are stored row by row, and each row has width pixels.
kernel void mirror(global const float *in, global float *out, uint width,
                   uint height) {
  uint x = get_global_id(0);
  uint y = get_global_id(1);
  // Your code goes here.
}
