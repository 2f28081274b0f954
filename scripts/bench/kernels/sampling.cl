constant sampler_t smooth = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

float2 centre_of(int2 pixel) {
  return (convert_float2(pixel) + 0.5f) / (float2)(get_global_size(0), get_global_size(1));
}

kernel void resize(read_only image2d_t in, write_only image2d_t out) {
  int2 pixel = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(out, pixel, read_imagef(in, smooth, centre_of(pixel)));
}

// The mean of eight samples on the way to the middle.
kernel void zoom_blur(read_only image2d_t in, global float4 *out) {
  int2 pixel = (int2)(get_global_id(0), get_global_id(1));
  float2 offset = centre_of(pixel) - 0.5f;
  float4 sum = 0;
  for (int i = 0; i < 8; i++) sum += read_imagef(in, smooth, 0.5f + offset * (1 - 0.002f * i));
  out[pixel.y * get_global_size(0) + pixel.x] = sum / 8;
}

kernel void undistort(read_only image2d_t in, write_only image2d_t out, float bend) {
  int2 pixel = (int2)(get_global_id(0), get_global_id(1));
  float2 offset = centre_of(pixel) - 0.5f;
  write_imagef(out, pixel, read_imagef(in, smooth, 0.5f + offset * (1 + bend * dot(offset, offset))));
}
