kernel void k(read_only image2d_t in, global float *p) {
  *p = read_imagef(in, CLK_FILTER_LINEAR | CLK_NORMALIZED_COORDS_TRUE, (float2)(*p)).x;
}
