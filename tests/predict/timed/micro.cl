// The microbenchmarks for which OpenCL's driver may differ from CUDA's.
kernel void empty(global float* out, int n) { if (n < 0) out[0] = 1; }
kernel void copy(global const float* in, global float* out) { out[get_global_id(0)] = in[get_global_id(0)]; }

#ifdef ARITHMETIC
kernel void arithmetic(global const TYPE* in, global TYPE* out, int n) {
  TYPE y = in[get_local_id(0)], values[4];
  for (int j = 0; j < 4; j++) values[j] = in[get_local_id(0) + j + 1];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < ARITHMETIC; j++) { TYPE x = values[j]; values[j] = FORMULA; }
  out[get_global_id(0)] = values[0] + values[1] + values[2] + values[3];
}
#endif

#ifdef FILTER
kernel void sample(read_only image2d_t in, global float* out, int n) {
  const sampler_t sampler = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | FILTER;
  float4 sum = 0;
  for (int i = 0; i < n; i++) sum += read_imagef(in, sampler, (float2)(get_global_id(0) + (i & 7), get_global_id(1)));
  out[get_global_id(1) * get_global_size(0) + get_global_id(0)] = sum.x + sum.y + sum.z + sum.w;
}
#endif
