kernel void softmax_by_item(global const float *in, global float *out, int columns) {
  in += get_global_id(0) * columns;
  out += get_global_id(0) * columns;
  float most = -INFINITY, sum = 0;
  for (int i = 0; i < columns; i++) most = fmax(most, in[i]);
  for (int i = 0; i < columns; i++) sum += exp(in[i] - most);
  for (int i = 0; i < columns; i++) out[i] = exp(in[i] - most) / sum;
}

kernel void softmax_by_group(global const float *in, global float *out, int columns) {
  local float partial[256];
  int lid = get_local_id(0), size = get_local_size(0), start = get_group_id(0) * columns;
  float most = -INFINITY, sum = 0;
  for (int i = lid; i < columns; i += size) most = fmax(most, in[start + i]);
  partial[lid] = most;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = size / 2; step > 0; step >>= 1) {
    if (lid < step) partial[lid] = fmax(partial[lid], partial[lid + step]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  most = partial[0];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = lid; i < columns; i += size) sum += exp(in[start + i] - most);
  partial[lid] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = size / 2; step > 0; step >>= 1) {
    if (lid < step) partial[lid] += partial[lid + step];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int i = lid; i < columns; i += size) out[start + i] = exp(in[start + i] - most) / partial[0];
}

kernel void gamma(global const float4 *in, global float4 *out, float exponent) {
  float4 pixel = in[get_global_id(0)];
  out[get_global_id(0)] = (float4)(pow(pixel.xyz, exponent), pixel.w);
}

kernel void minkowski(global const float *a, global const float *b, global float *out, float order) {
  size_t i = get_global_id(0);
  out[i] = pow(pow(a[i], order) + pow(b[i], order), 1 / order);
}

kernel void waves(global const float *in, global float *out) {
  float x = in[get_global_id(0)], sum = 0;
  for (int i = 1; i <= 4; i++) sum += sin(x * i) * cos(x + i) * log(x + i);
  out[get_global_id(0)] = tanh(sum);
}
